package rowsql

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// Stored is a comparison's table of differing rows, in the embedded engine.
type Stored struct {
	Layout
	Table string
	// IsSample is set under pushdown, where only the rows of the sample have values that may be shown.
	IsSample bool
}

// sampled is the column that marks the rows of a sample.
const sampled = "sampled"

// Create stores a query's rows as a table.
func Create(table, query string) string { return "CREATE OR REPLACE TABLE " + table + " AS " + query }

// Insert adds a query's rows to a table.
func Insert(table, query string) string { return "INSERT INTO " + table + " " + query }

// CreateEmpty creates the table as [Query.Differences] would, if no row differed.
func (s Stored) CreateEmpty() string {
	columns := []string{"kind TINYINT"}
	declare := func(v Value) { columns = append(columns, v.SQL+" "+embedded.StorageType(v.Type)) }
	for i, column := range s.Columns {
		if i < len(s.Plan.Keys) {
			declare(s.Key(i))
		} else if column.Source != nil && column.Target != nil {
			declare(Value{s.Differs(i), model.Type{Kind: model.Boolean}})
		}
		for _, side := range BothSides {
			operand := column.On(side)
			if operand != nil {
				declare(s.held(side, i))
			}
			if operand != nil && len(operand.Steps) > 0 {
				declare(s.Compared(side, i))
			}
		}
		if s.mayEcho(i) {
			declare(s.echoes(i))
		}
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", s.Table, list(columns))
}

// Drop discards a table.
func Drop(table string) string { return "DROP TABLE IF EXISTS " + table }

// Count counts the rows of what may follow FROM.
func Count(from string) string { return "SELECT count(*) FROM " + from }

// AsCounts gives a query's columns as 64-bit integers.
func AsCounts(query string) string { return "SELECT COLUMNS(*)::BIGINT FROM (" + query + ")" }

// SelectAll selects a relation's columns, in order.
func SelectAll(relation embedded.Relation) string {
	columns := make([]string, len(relation.Columns))
	for i, column := range relation.Columns {
		columns[i] = column.SQL
	}
	return fmt.Sprintf("SELECT %s FROM %s", list(columns), relation.From)
}

// Shown is true of the rows whose values a reader may see.
func (s Stored) Shown() string {
	if s.IsSample {
		return sampled
	}
	return "true"
}

// Where may follow FROM, and has the rows that meet a condition in the order of their keys.
func (s Stored) Where(condition string) string {
	return fmt.Sprintf("%s WHERE %s ORDER BY %s, rowid", s.Table, condition, s.KeyOrder())
}

// MarkSample makes the same rows the sample as [Query.Sample] selects.
func (s Stored) MarkSample(limit int) string {
	candidates := IsKind(compare.Changed)
	if len(s.Plan.Keys) == 0 {
		candidates = "true"
	}
	return fmt.Sprintf("ALTER TABLE %[1]s ADD %[2]s BOOLEAN DEFAULT false;\n"+
		"UPDATE %[1]s SET %[2]s = true WHERE rowid IN (SELECT rowid FROM %[3]s LIMIT %[4]d)",
		s.Table, sampled, s.Where(candidates), limit)
}

// FromServer fills the table from a server's answers to [Query.Sample] or its like, one for each
// of [Query.Parts]. With no answer the table is empty.
func (s Stored) FromServer(answers []embedded.Relation) string {
	flag := model.Type{Kind: model.Boolean}
	values := []Value{{"kind", model.Type{Kind: model.Int8}}, {sampled, flag}}
	for i := range s.Columns {
		if i < len(s.Plan.Keys) {
			values = append(values, s.Key(i))
		} else {
			values = append(values, Value{s.Differs(i), flag}, s.held(compare.Source, i), s.held(compare.Target, i))
		}
	}
	from, read := "range(0)", slices.Repeat([]string{"NULL"}, len(values))
	if len(answers) > 0 {
		from, read = joinAnswers(answers, 2+len(s.Plan.Keys))
	}
	columns := make([]string, len(values))
	for i, value := range values {
		columns[i] = tryCast(read[i], value.Type) + " AS " + value.SQL
	}
	for i := range s.Columns {
		if s.mayEcho(i) {
			columns = append(columns, "false AS "+s.echoes(i).SQL)
		}
	}
	return Create(s.Table, fmt.Sprintf("SELECT %s FROM %s", list(columns), from))
}

// joinAnswers puts answers side by side. Their first columns are the same, and are given once.
func joinAnswers(answers []embedded.Relation, shared int) (from string, columns []string) {
	for n, answer := range answers {
		names := numbered(fmt.Sprintf("a%d_#", n), 0, len(answer.Columns))
		rows := fmt.Sprintf("(%s) a%d(%s)", SelectAll(answer), n, list(names))
		if n == 0 {
			from, columns = rows, names
			continue
		}
		same := numbered(fmt.Sprintf("a0_# IS NOT DISTINCT FROM a%d_#", n), 0, shared)
		from += fmt.Sprintf(" JOIN %s ON %s", rows, strings.Join(same, " AND "))
		columns = append(columns, names[shared:]...)
	}
	return from, columns
}

// Aggregate computes aggregates over the table.
func (s Stored) Aggregate(aggregates []string) string {
	return fmt.Sprintf("SELECT %s FROM %s", list(aggregates), s.Table)
}

// CountWhere is the aggregate that counts the rows that meet a condition.
func CountWhere(condition string) string { return countIf(condition) }

// CountByColumn selects the position among the compared columns of each that has mismatches, and how many.
func (s Stored) CountByColumn() string {
	return fmt.Sprintf("SELECT n, count(*) FROM (SELECT unnest(list_where(range(%d), %s)) AS n FROM %s WHERE %s) "+
		"GROUP BY n", len(s.Plan.Compared), s.flags(), s.Table, IsKind(compare.Changed))
}

// flags is the list of whether each compared column differs.
func (s Stored) flags() string {
	return "[" + list(numbered("d#", len(s.Plan.Keys), len(s.Plan.Compared))) + "]::BOOLEAN[]"
}

// Narrow selects what [Stored.Mismatches] and [Stored.Cleared] need for some columns. A statement
// over so few costs the engine far less than one over a wide table.
func (s Stored) Narrow(columns []int) string {
	selected := append(numbered("k#", 0, len(s.Plan.Keys)), "kind")
	var differs []string
	for _, i := range columns {
		differs = append(differs, s.Differs(i))
		if s.mayEcho(i) {
			selected = append(selected, s.held(compare.Source, i).SQL, s.held(compare.Target, i).SQL, s.echoes(i).SQL)
		} else {
			selected = append(selected, s.Compared(compare.Source, i).SQL, s.Compared(compare.Target, i).SQL)
		}
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s", list(selected, differs), s.Table, anyOf(differs))
}

// LargestGap is the aggregate of the greatest finite distance between the mismatches of a column of numbers.
func (s Stored) LargestGap(dialect *Embedded, i int) string {
	gap := dialect.Gap(s.Compared(compare.Source, i), s.Compared(compare.Target, i))
	return fmt.Sprintf("coalesce(max(CASE WHEN %s THEN nullif(%s, 'inf') END), 0)", s.Differs(i), gap)
}

// DiffersAsAWhole is the aggregate of whether the removed and the added rows hold other values in
// the nth compared column, whichever row has which.
func (s Stored) DiffersAsAWhole(dialect *Embedded, n int) (string, error) {
	i := len(s.Plan.Keys) + n
	forms, err := dialect.Forms(s.Plan.Compared[n].Match, s.Compared(compare.Source, i), s.Compared(compare.Target, i))
	return fmt.Sprintf("sum(CASE WHEN %s THEN hash(%s) END) <> sum(CASE WHEN %s THEN hash(%s) END)",
		IsKind(compare.Removed), forms.Source.SQL, IsKind(compare.Added), forms.Target.SQL), err
}

// DeleteMatching removes the pairs that match, once their flags are counted.
func (s Stored) DeleteMatching() string {
	return fmt.Sprintf("DELETE FROM %s WHERE kind = %d", s.Table, matching)
}

// Passes is true of the rows that pass a filter.
func (s Stored) Passes(dialect *Embedded, filter compare.RowFilter) string {
	conditions := []string{s.Shown()}
	if filter.Kind != "" {
		conditions = append(conditions, IsKind(filter.Kind))
	}
	if filter.Column != "" {
		n := slices.IndexFunc(s.Plan.Compared, func(column compare.Column) bool { return column.Name == filter.Column })
		if n < 0 {
			return "false"
		}
		conditions = append(conditions, s.Differs(len(s.Plan.Keys)+n))
	}
	if filter.Text != "" {
		conditions = append(conditions, fmt.Sprintf("contains(lower(concat_ws(chr(0), %s)), lower(%s)) <> %t",
			list(s.texts(dialect)), embedded.Literal(filter.Text), filter.WithoutText))
	}
	return strings.Join(conditions, " AND ")
}

// Index lists the rows that meet a condition in key order, so that any [Stored.Page] costs the same.
func (s Stored) Index(condition string) string {
	return Create(s.Table+"_index", "SELECT rowid AS id FROM "+s.Where(condition))
}

// Page selects the ids of some rows of the index.
func (s Stored) Page(offset, limit int64) string {
	return fmt.Sprintf("SELECT id FROM %s_index WHERE rowid BETWEEN %d AND %d", s.Table, offset, offset+limit-1)
}

// Lowest selects, for each condition, the ids of the rows with the lowest keys that meet it.
func (s Stored) Lowest(limit int64, conditions ...string) string {
	selects := make([]string, len(conditions))
	for i, condition := range conditions {
		selects[i] = fmt.Sprintf("(SELECT rowid FROM %s LIMIT %d)", s.Where(condition), limit)
	}
	return strings.Join(selects, " UNION ALL ")
}

// Values lists every value of a row: the key's parts, then each side of each other column, as read and as compared.
func (s Stored) Values() (values []Value) {
	for i, column := range s.Columns {
		if i < len(s.Plan.Keys) {
			values = append(values, s.Key(i))
			continue
		}
		for _, side := range BothSides {
			operand := column.On(side)
			if operand == nil {
				continue
			}
			values = append(values, s.Read(side, i))
			if len(operand.Steps) > 0 {
				values = append(values, s.Compared(side, i))
			}
		}
	}
	return values
}

func (s Stored) texts(dialect *Embedded) (texts []string) {
	for _, value := range s.Values() {
		texts = append(texts, dialect.Text(value))
	}
	return texts
}

// Spell selects rows by id, in key order: the kind, a list of whether each compared column differs, and lists
// of texts. Each list is of one type, so that a wide table takes few expressions, and has those of
// [Stored.Values] whose positions are given for it.
func (s Stored) Spell(dialect *Embedded, ids []string) (query string, positions [][]int) {
	var types []model.Type
	var names [][]string
	for i, value := range s.Values() {
		n := slices.IndexFunc(types, func(t model.Type) bool { return reflect.DeepEqual(t, value.Type) })
		if n < 0 {
			n = len(types)
			types, names, positions = append(types, value.Type), append(names, nil), append(positions, nil)
		}
		names[n], positions[n] = append(names[n], value.SQL), append(positions[n], i)
	}
	selected := []string{"kind", s.flags()}
	for n, t := range types {
		selected = append(selected,
			fmt.Sprintf("list_transform([%s], lambda cell: %s)", list(names[n]), dialect.Text(Value{"cell", t})))
	}
	return fmt.Sprintf("SELECT %s FROM %s", list(selected), s.Where("rowid IN ("+list(ids)+")")), positions
}

// ForRepair selects rows in key order. For each column that the target has, and then for some of the
// source's that were left out, it has the source's value as read and as compared, the target's
// as read, and whether they differ. Values are in the engine's spelling.
func (s Stored) ForRepair(leftOut []Value) string {
	var columns []string
	for i, column := range s.Columns {
		if column.Target == nil {
			continue
		}
		read, compared, differs := "NULL", "NULL", "false"
		if column.Source != nil {
			read, compared = stored(s.Read(compare.Source, i)), stored(s.Compared(compare.Source, i))
		}
		if column.Source != nil && i >= len(s.Plan.Keys) {
			differs = s.Differs(i)
		}
		columns = append(columns, read, compared, stored(s.Read(compare.Target, i)), differs)
	}
	for _, value := range leftOut {
		columns = append(columns, stored(value), "NULL", "NULL", "false")
	}
	return fmt.Sprintf("SELECT %s FROM %s", list(columns), s.Where("true"))
}
