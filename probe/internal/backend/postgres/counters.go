package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// countersAtOnce keeps one transaction's locks well inside what a server allows by default.
const countersAtOnce = 400

// readableQuery gives the step of each sequence that the role may read, along with every row of its table.
const readableQuery = `
SELECT w.place - 1, q.seqincrement
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[]) WITH ORDINALITY w(sequence, namespace, name, field, place)
JOIN pg_catalog.pg_sequence q ON q.seqrelid::regclass::text = w.sequence
JOIN pg_catalog.pg_class s ON s.oid = q.seqrelid
JOIN pg_catalog.pg_namespace n ON n.nspname = w.namespace::name
JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = w.name::name
WHERE NOT q.seqcycle
	AND has_schema_privilege(s.relnamespace, 'USAGE') AND has_sequence_privilege(q.seqrelid, 'SELECT')
	AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, w.field, 'SELECT')
	AND NOT row_security_active(c.oid)`

// positionQuery reads the column before the sequence, so that a row inserted meanwhile cannot look ahead of it.
const positionQuery = `SELECT %[1]d, next::text, coalesce(sign(reached - next) <> -sign(%[2]d), false)
FROM (SELECT %[3]s(%[4]s)::numeric FROM %[5]s) t(reached),
LATERAL (SELECT last_value::numeric + CASE WHEN is_called THEN %[2]d ELSE 0 END FROM %[6]s WHERE reached IS NOT NULL
	UNION ALL SELECT NULL WHERE reached IS NULL) s(next)`

// A counted is a column that a sequence numbers.
type counted struct {
	model.Constraint
	table model.TableName
}

// checkCounters finds the sequences that are behind. One that cannot be read stays unchecked, which a report says.
func (c *conn) checkCounters(ctx context.Context, answers []driver.StructureAnswer) {
	var columns []counted
	for _, answer := range answers {
		for _, sequence := range answer.Of(model.Sequence) {
			if answer.Schema[answer.Schema.Index(sequence.Columns[0])].Type.Kind.IsNumeric() {
				columns = append(columns, counted{sequence, answer.Table})
			}
		}
	}
	for some := range slices.Chunk(columns, countersAtOnce) {
		_ = c.read(ctx, func(s *session) error { return s.readCounters(ctx, some) })
	}
}

func (s *session) readCounters(ctx context.Context, columns []counted) error {
	if _, err := s.db.Exec(ctx, "SET LOCAL search_path = ''"); err != nil { // as when the sequences were named
		return err
	}
	var sequences, schemas, tables, fields, queries []string
	for _, column := range columns {
		sequences = append(sequences, column.Name)
		schemas = append(schemas, column.table[0])
		tables = append(tables, column.table[1])
		fields = append(fields, column.Columns[0])
	}
	var place, step int64
	rows, _ := s.db.Query(ctx, readableQuery, sequences, schemas, tables, fields) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&place, &step}, func() error {
		column, furthest := columns[place], "max"
		if step < 0 {
			furthest = "min"
		}
		queries = append(queries, fmt.Sprintf(positionQuery,
			place, step, furthest, sqldb.Quote(column.Columns[0]), sqldb.Quote(column.table...), column.Name))
		return nil
	})
	if err != nil || len(queries) == 0 {
		return err
	}
	var next *string
	var isBehind bool
	rows, _ = s.db.Query(ctx, strings.Join(queries, "\nUNION ALL "))
	_, err = pgx.ForEachRow(rows, []any{&place, &next, &isBehind}, func() error {
		counter := columns[place].Counter
		counter.Checked = true
		if isBehind {
			counter.Next = *next
		}
		return nil
	})
	return err
}
