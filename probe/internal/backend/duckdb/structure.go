package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	duck "github.com/duckdb/duckdb-go/v2"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// constraintsQuery gives each constraint's schema, table, kind, name, columns and SQL, and what it refers to.
const constraintsQuery = `
	SELECT schema_name, table_name,
		CASE constraint_type WHEN 'UNIQUE' THEN 'unique key' WHEN 'CHECK' THEN 'check' ELSE 'foreign key' END,
		constraint_name, constraint_column_names, coalesce(expression, ''),
		coalesce(referenced_table, ''), referenced_column_names
	FROM system.main.duckdb_constraints()
	WHERE database_name = %[1]s AND constraint_type IN ('UNIQUE', 'CHECK', 'FOREIGN KEY')
	UNION ALL
	SELECT schema_name, table_name, CASE WHEN is_generated THEN 'generated column' ELSE 'default' END,
		'', [column_name], column_default, '', []
	FROM system.main.duckdb_columns() WHERE database_name = %[1]s AND column_default <> 'NULL'
	UNION ALL
	SELECT schema_name, table_name, 'index', index_name, [], sql, '', []
	FROM system.main.duckdb_indexes() WHERE database_name = %[1]s AND sql IS NOT NULL
	UNION ALL
	SELECT schema_name, table_name, 'trigger', trigger_name, [], sql, '', []
	FROM system.main.duckdb_triggers() WHERE database_name = %[1]s`

// A file keeps a sequence as one that starts at its next value, and its log the values given since.
const sequencesQuery = `SELECT schema_name, sequence_name, increment_by,
	CAST(CASE WHEN increment_by > 0 THEN greatest(start_value, last_value::HUGEINT + increment_by)
		ELSE least(start_value, last_value::HUGEINT + increment_by) END AS VARCHAR)
	FROM system.main.duckdb_sequences() WHERE database_name = %s AND NOT cycle`

var nextValue = regexp.MustCompile(`(?s)^nextval\(('.*')\)$`)

// Structures takes three queries, and two more for the counters.
func (c *conn) Structures(ctx context.Context, req driver.StructureRequest) []driver.StructureAnswer {
	answers := make([]driver.StructureAnswer, len(req.Sources))
	err := c.read(ctx, func(s *session) error {
		tables, err := s.readCatalog(ctx)
		if err != nil {
			return err
		}
		constraints, err := s.readConstraints(ctx, tables)
		if err != nil {
			return err
		}
		for i, source := range req.Sources {
			table, _, err := s.describe(ctx, tables, model.Source{Connection: source.Connection, Table: source.Table})
			answers[i] = driver.StructureAnswer{Structure: sqldb.StructureOf(table), Err: err}
			if err == nil {
				own := constraints[keyOf(table.Name[0], table.Name[1])]
				answers[i].Constraints = append(answers[i].Constraints, own...)
			}
		}
		if req.Counters {
			_ = s.checkCounters(ctx, answers) // a counter that cannot be read stays unchecked, which a report says
		}
		return nil
	})
	if err != nil {
		return driver.FailStructures(req, err)
	}
	return answers
}

func (s *session) readConstraints(ctx context.Context, tables catalog) (map[[2]string][]model.Constraint, error) {
	constraints := map[[2]string][]model.Constraint{}
	var (
		schema, table, kind, name, text, parent string
		columns, parentColumns                  duck.Composite[[]string]
	)
	query := fmt.Sprintf(constraintsQuery, embedded.Literal(s.database))
	fields := []any{&schema, &table, &kind, &name, &columns, &text, &parent, &parentColumns}
	return constraints, s.each(ctx, query, fields, func() {
		constraint := model.Constraint{
			Kind: model.ConstraintKind(kind), Name: name, Columns: columns.Get(), Expression: text,
		}
		if constraint.Kind == model.ForeignKey { // which cannot leave its schema
			constraint.References = tables.reference(schema, parent, parentColumns.Get())
		}
		columns, parentColumns = duck.Composite[[]string]{}, duck.Composite[[]string]{}
		key := keyOf(schema, table)
		if owner := tables[key]; owner != nil {
			constraints[key] = append(constraints[key], interpret(constraint, owner.Schema))
		}
	})
}

func (tables catalog) reference(schema, table string, columns []string) *model.Reference {
	reference := &model.Reference{
		Table: model.TableName{schema, table}, Columns: columns, OnDelete: "no action", OnUpdate: "no action",
	}
	if parent := tables[keyOf(schema, table)]; parent != nil {
		reference.Table = parent.Name
		for i, column := range columns {
			columns[i], _ = sqldb.FindColumn(parent.Schema, column)
		}
	}
	return reference
}

// interpret reads what the catalog gives only as SQL, and spells columns as their table does.
func interpret(listed model.Constraint, schema model.Schema) model.Constraint {
	statement := sqldb.Tokenize(model.DuckDB, listed.Expression)
	for i, column := range listed.Columns {
		listed.Columns[i], _ = sqldb.FindColumn(schema, column)
	}
	switch listed.Kind {
	case model.Index:
		return sqldb.IndexOf(statement, listed.Name, statement.Find("unique") == 1, schema)
	case model.Trigger:
		return sqldb.TriggerOf(statement, listed.Name)
	case model.Check:
		listed.Columns = statement.Columns(schema)
	case model.Default:
		if call := nextValue.FindStringSubmatch(listed.Expression); call != nil {
			name := sqldb.Token{Text: call[1]}.Name()
			return model.Constraint{Kind: model.Sequence, Name: name, Columns: listed.Columns, Counter: &model.Counter{}}
		}
	}
	return listed
}

// checkCounters finds the sequences that are behind.
func (s *session) checkCounters(ctx context.Context, answers []driver.StructureAnswer) error {
	type position struct {
		step int64
		next string
	}
	positions := map[[2]string]position{}
	var schema, name string
	var at position
	err := s.each(ctx, fmt.Sprintf(sequencesQuery, embedded.Literal(s.database)),
		[]any{&schema, &name, &at.step, &at.next}, func() { positions[keyOf(schema, name)] = at })
	if err != nil {
		return err
	}
	var counters []*model.Counter
	var queries []string
	for _, answer := range answers {
		for _, sequence := range answer.Of(model.Sequence) {
			sequenceName, _ := model.ParseTableName(sequence.Name)
			_, schema, name := sequenceName.Parts()
			at := cmp.Or(positions[keyOf(cmp.Or(schema, answer.Table[0]), name)], positions[keyOf("main", name)])
			column := sequence.Columns[0]
			if at.step == 0 || !answer.Schema[answer.Schema.Index(column)].Type.Kind.IsNumeric() {
				continue
			}
			furthest, reaches := "max", ">="
			if at.step < 0 {
				furthest, reaches = "min", "<="
			}
			queries = append(queries, fmt.Sprintf(
				"SELECT %d, CASE WHEN system.main.%[4]s(%[5]s) %[3]s %[2]s THEN '%[2]s' ELSE '' END FROM %[6]s",
				len(counters), at.next, reaches, furthest, sqldb.Quote(column),
				sqldb.Quote(s.database, answer.Table[0], answer.Table[1])))
			counters = append(counters, sequence.Counter)
		}
	}
	if len(queries) == 0 {
		return nil
	}
	var place int
	var next string
	return s.each(ctx, strings.Join(queries, " UNION ALL "), []any{&place, &next}, func() {
		counters[place].Checked, counters[place].Next = true, next
	})
}
