package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// constraintsQuery gives a row for each constraint of the tables named by $1 and $2, which any role may
// read. It leaves out what is not in force: an invalid index, a disabled trigger or foreign key.
// The kinds "row security" and "heirs" are facts about the whole table.
const constraintsQuery = `
WITH wanted AS (
	SELECT c.oid, w.place
	FROM unnest($1::text[], $2::text[]) WITH ORDINALITY w(namespace, name, place)
	JOIN pg_catalog.pg_namespace n ON n.nspname = w.namespace::name
	JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = w.name::name
), found(place, owner, kind, name, numbers, expression, condition, flag, other, other_numbers, details) AS (
	SELECT w.place, w.oid,
		CASE WHEN i.indisprimary THEN 'primary key' WHEN i.indisunique THEN 'unique key' ELSE 'index' END,
		(SELECT relname::text FROM pg_catalog.pg_class WHERE oid = i.indexrelid),
		(i.indkey::int2[])[0:i.indnkeyatts - 1] || ARRAY(
			SELECT m[1]::int2 FROM regexp_matches(i.indexprs::text, ':varattno (\d+)', 'g') m),
		CASE WHEN i.indexprs IS NOT NULL THEN (
			SELECT string_agg(pg_catalog.pg_get_indexdef(i.indexrelid, k, true), ', ' ORDER BY k)
			FROM generate_series(1, i.indnkeyatts) k) END,
		pg_catalog.pg_get_expr(i.indpred, i.indrelid, true), NOT i.indimmediate, 0::oid, NULL::int2[],
		ARRAY[coalesce(to_jsonb(i) ->> 'indnullsnotdistinct', 'false')]
	FROM wanted w JOIN pg_catalog.pg_index i ON i.indrelid = w.oid AND i.indisvalid
	UNION ALL
	SELECT w.place, w.oid, CASE k.contype WHEN 'f' THEN 'foreign key' ELSE 'check' END, k.conname::text, k.conkey,
		CASE k.contype WHEN 'c' THEN pg_catalog.pg_get_expr(k.conbin, k.conrelid, true)
			WHEN 'x' THEN pg_catalog.pg_get_constraintdef(k.oid, true) END,
		NULL, k.condeferrable, k.confrelid, k.confkey, ARRAY[k.confdeltype::text, k.confupdtype::text]
	FROM wanted w JOIN pg_catalog.pg_constraint k ON k.conrelid = w.oid AND k.contype IN ('f', 'c', 'x')
	WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_constraint p WHERE p.oid = k.conparentid AND p.conrelid = k.conrelid)
		AND NOT EXISTS (
			SELECT FROM pg_catalog.pg_trigger t
			WHERE t.tgconstraint = k.oid AND t.tgrelid = k.conrelid AND t.tgenabled = 'D')
		AND coalesce(to_jsonb(k) ->> 'conenforced', 'true') = 'true'
	UNION ALL
	SELECT w.place, w.oid, 'check', k.conname::text, ARRAY[a.attnum], pg_catalog.pg_get_expr(k.conbin, 0, true),
		NULL, false, 0, NULL, NULL
	FROM wanted w
	JOIN pg_catalog.pg_attribute a ON a.attrelid = w.oid AND NOT a.attisdropped
	JOIN pg_catalog.pg_constraint k ON k.contypid = a.atttypid AND k.contypid <> 0 AND k.contype = 'c'
	UNION ALL
	SELECT w.place, w.oid,
		CASE WHEN a.attgenerated <> '' THEN 'generated column' WHEN s.oid IS NOT NULL THEN 'sequence'
			ELSE 'default' END,
		s.oid::regclass::text, ARRAY[a.attnum], e.text, NULL, a.attidentity = 'a', 0, NULL, NULL
	FROM wanted w
	JOIN pg_catalog.pg_attribute a ON a.attrelid = w.oid AND a.attnum > 0 AND NOT a.attisdropped
	JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
	LEFT JOIN pg_catalog.pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
	CROSS JOIN LATERAL (
		SELECT coalesce(pg_catalog.pg_get_expr(d.adbin, d.adrelid), pg_catalog.pg_get_expr(t.typdefaultbin, 0))
		OFFSET 0) e(text)
	LEFT JOIN LATERAL (
		SELECT objid FROM pg_catalog.pg_depend
		WHERE a.attidentity <> '' AND deptype = 'i' AND classid = 'pg_catalog.pg_class'::regclass
			AND (refclassid, refobjid, refobjsubid) = ('pg_catalog.pg_class'::regclass, a.attrelid, a.attnum)
		UNION ALL
		SELECT refobjid FROM pg_catalog.pg_depend JOIN pg_catalog.pg_sequence ON seqrelid = refobjid
		WHERE e.text ~ '^nextval\(''.*''::regclass\)$'
			AND (classid, objid) = ('pg_catalog.pg_attrdef'::regclass, d.oid)
		LIMIT 1) s(oid) ON true
	WHERE e.text IS NOT NULL OR s.oid IS NOT NULL
	UNION ALL
	SELECT w.place, w.oid, 'trigger', t.tgname::text, NULL, NULL, NULL, false, 0, NULL, array_remove(ARRAY[
		CASE WHEN t.tgtype & 2 > 0 THEN 'before' WHEN t.tgtype & 64 > 0 THEN 'instead of' ELSE 'after' END,
		CASE WHEN t.tgtype & 4 > 0 THEN 'insert' END, CASE WHEN t.tgtype & 16 > 0 THEN 'update' END,
		CASE WHEN t.tgtype & 8 > 0 THEN 'delete' END], NULL)
	FROM wanted w JOIN pg_catalog.pg_trigger t ON t.tgrelid = w.oid AND NOT t.tgisinternal AND t.tgenabled IN ('O', 'A')
	WHERE t.tgtype & 28 > 0
	UNION ALL
	SELECT w.place, w.oid, 'row security', NULL, NULL, NULL, NULL, false, 0, NULL, NULL
	FROM wanted w WHERE pg_catalog.row_security_active(w.oid)
	UNION ALL
	SELECT w.place, w.oid, 'heirs', NULL, NULL, NULL, NULL, false, 0, NULL, NULL
	FROM wanted w WHERE EXISTS (
		SELECT FROM pg_catalog.pg_inherits h JOIN pg_catalog.pg_class c ON c.oid = h.inhrelid
		WHERE h.inhparent = w.oid AND NOT c.relispartition)
)
SELECT place - 1, kind, coalesce(name, ''),
	ARRAY(SELECT attname::text FROM unnest(numbers) WITH ORDINALITY u(number, n)
		JOIN pg_catalog.pg_attribute ON (attrelid, attnum) = (owner, number) GROUP BY attname ORDER BY min(n)),
	coalesce(expression, ''), coalesce(condition, ''), flag,
	(SELECT ARRAY[nspname::text, relname::text] FROM pg_catalog.pg_class c
		JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = other),
	ARRAY(SELECT attname::text FROM unnest(other_numbers) WITH ORDINALITY u(number, n)
		JOIN pg_catalog.pg_attribute ON (attrelid, attnum) = (other, number) ORDER BY n),
	details
FROM found`

var referentialActions = map[string]string{
	"a": "no action", "r": "restrict", "c": "cascade", "n": "set null", "d": "set default",
}

// Structures takes three queries, and a few more for the counters.
func (c *conn) Structures(ctx context.Context, req driver.StructureRequest) []driver.StructureAnswer {
	answers := make([]driver.StructureAnswer, len(req.Sources))
	err := c.read(ctx, func(s *session) error {
		tables, err := s.readCatalog(ctx, tableNames(req.Sources...))
		if err != nil {
			return err
		}
		for i, source := range req.Sources {
			found, err := tables.find(source, model.OwnReading)
			table := found.typed(tables.types, model.OwnReading)
			table.PrimaryKey = nil // it comes with the indexes, which say whether it is deferrable
			answers[i] = driver.StructureAnswer{Structure: sqldb.StructureOf(table), Err: err}
		}
		return s.readConstraints(ctx, answers)
	})
	if err != nil {
		return driver.FailStructures(req, err)
	}
	if req.Counters {
		c.checkCounters(ctx, answers)
	}
	return answers
}

func (s *session) readConstraints(ctx context.Context, answers []driver.StructureAnswer) error {
	schemas, names := make([]string, len(answers)), make([]string, len(answers))
	for i, answer := range answers {
		_, schemas[i], names[i] = answer.Table.Parts()
	}
	// With no search path, the names in an expression are spelled alike for every role.
	// A backslash in a literal then also means itself, here and in what the server prints.
	const settings = "SET LOCAL search_path = ''; SET LOCAL standard_conforming_strings = on"
	if _, err := s.db.Exec(ctx, settings); err != nil {
		return err
	}
	var (
		place                        int
		row                          model.Constraint
		flag                         bool
		table, otherColumns, details []string
	)
	rows, _ := s.db.Query(ctx, constraintsQuery, schemas, names) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{
		&place, &row.Kind, &row.Name, &row.Columns, &row.Expression, &row.Where, &flag, &table, &otherColumns, &details,
	}, func() error {
		constraint := row
		constraint.Columns = slices.Clone(row.Columns)
		switch row.Kind {
		case "row security":
			answers[place].HidesRows = true
			return nil
		case "heirs":
			answers[place].IsInherited = true
			return nil
		case model.PrimaryKey, model.UniqueKey:
			constraint.Deferrable, constraint.NullsNotDistinct = flag, details[0] == "true"
		case model.ForeignKey:
			constraint.Deferrable = flag
			constraint.References = &model.Reference{
				Table: slices.Clone(table), Columns: slices.Clone(otherColumns),
				OnDelete: referentialActions[details[0]], OnUpdate: referentialActions[details[1]],
			}
		case model.Sequence:
			constraint.Expression, constraint.Counter = "", &model.Counter{Always: flag}
		case model.Trigger:
			constraint.Timing, constraint.Events = details[0], slices.Clone(details[1:])
		case model.Default:
			if strings.HasPrefix(row.Expression, "NULL::") {
				return nil
			}
		}
		answers[place].Constraints = append(answers[place].Constraints, constraint)
		return nil
	})
	return err
}
