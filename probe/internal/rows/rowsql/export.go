package rowsql

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// Spool copies values to a Parquet file. From is all of a query after its FROM.
func Spool(values []string, from, path string) string {
	selected := make([]string, len(values))
	for i, value := range values {
		selected[i] = fmt.Sprintf("%s AS column%d", value, i)
	}
	return fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet)", list(selected), from, embedded.Literal(path))
}

// CSVRecord spells values as a line of CSV. Quotes tell empty text from NULL.
func (e *Embedded) CSVRecord(values []Value) string {
	fields := make([]string, len(values))
	for i, value := range values {
		fields[i] = e.Text(value)
		if kind := value.Type.Kind; kind == model.String || kind == model.Binary || isNested(value.Type) {
			fields[i] = fmt.Sprintf(`CASE WHEN regexp_matches(%s, '^$|[",\r\n]') `+
				`THEN '"' || replace(%[1]s, '"', '""') || '"' ELSE %[1]s END`, fields[i])
		}
	}
	return "concat(" + strings.Join(fields, ", ',', ") + ")"
}

// CountMatching counts the texts in a row that start with one pattern, and do not wholly match another.
func CountMatching(values []Value, start, except string) string {
	var texts []string
	for _, value := range values {
		if value.Type.Kind == model.String {
			texts = append(texts, value.SQL)
		}
	}
	return fmt.Sprintf("len(list_filter(CAST([%s] AS VARCHAR[]), "+
		"lambda text: regexp_matches(text, %s) AND NOT regexp_full_match(text, %s)))",
		list(texts), embedded.Literal("^(?:"+start+")"), embedded.Literal(except))
}

// AsArrow selects a value in the memory layout of its Arrow type. A number of more than 38 digits is text.
func AsArrow(v Value) string { return fmt.Sprintf("CAST(%s AS %s)", v.SQL, arrowLayout(v.Type)) }

func arrowLayout(t model.Type) string {
	switch {
	case t.Kind == model.Timestamp && t.Scale == 3:
		return "TIMESTAMP_MS"
	case t.Kind == model.Array:
		return arrowLayout(*t.Elem) + "[]"
	case t.Kind == model.Struct:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = fmt.Sprintf("f%d %s", i, arrowLayout(field.Type))
		}
		return "STRUCT(" + list(fields) + ")"
	case t.Kind == model.Int128:
		return "VARCHAR"
	}
	return embedded.StorageType(t)
}

// Matches is true where column i is no mismatch.
func (l Layout) Matches(i int) Value {
	return Value{"(NOT " + l.Differs(i) + ")", model.Type{Kind: model.Boolean}}
}

// LeftOut is the nth of the values that [Stored.WithLeftOut] adds for a side.
func LeftOut(side compare.Side, n int, t model.Type) Value {
	return Value{fmt.Sprintf("%cx%d", side[0], n), t}
}

// OfKind has only the rows of one kind.
func (s Stored) OfKind(kind compare.RowKind) Stored {
	s.Table = fmt.Sprintf("(SELECT *, rowid AS rowid FROM %s WHERE %s)", s.Table, IsKind(kind))
	return s
}

// WithLeftOut gives the rows of [Stored.OfKind] more values from a side's table, which the comparison left out.
// A row is found again by its key, if that is unique, or else by all that was read of it, copy for copy.
func (s Stored) WithLeftOut(side compare.Side, table Table, values []string, keyIsUnique bool) Stored {
	var inStored, inSide []string
	for i, column := range s.Columns {
		if operand := column.On(side); operand != nil && (i < len(s.Plan.Keys) || !keyIsUnique) {
			inStored = append(inStored, s.Read(side, i).SQL)
			inSide = append(inSide, table.Columns[operand.Index])
		}
	}
	names := numbered(fmt.Sprintf("%cx#", side[0]), 0, len(values))
	selected := make([]string, len(values))
	for n, value := range values {
		selected[n] = value + " AS " + names[n]
	}
	identity := func(parts []string) string { return "row(" + list([]string{"1"}, parts) + ")" }
	wanted := fmt.Sprintf("SELECT %s, %s AS identity FROM %s WHERE hash(identity) IN (SELECT hash(%s) FROM %s)",
		list(selected), identity(inSide), table.From, identity(inStored), s.Table)
	const copies = "SELECT *, row_number() OVER (PARTITION BY identity ORDER BY %s) AS nth FROM (%s)"
	s.Table = fmt.Sprintf("(SELECT d.* EXCLUDE (identity, nth), %s FROM (%s) d LEFT JOIN (%s) x "+
		"ON d.identity IS NOT DISTINCT FROM x.identity AND d.nth = x.nth)", list(names),
		fmt.Sprintf(copies, "rowid", fmt.Sprintf("SELECT *, %s AS identity FROM %s", identity(inStored), s.Table)),
		fmt.Sprintf(copies, "hash("+list(names)+")", wanted))
	return s
}
