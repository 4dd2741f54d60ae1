package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/digest"
)

func digestDialect() *digest.Dialect {
	d := &digest.Dialect{
		Engine: model.Postgres, Literal: literal, Concat: concat, Constant: constant,
		Hash:  "('x' || encode(sha256(textsend(%[1]s)), 'hex'))::bit(120)",
		Word:  func(hash string, n int) string { return fmt.Sprintf("(%s << %d)::bit(60)::bigint", hash, 60*n) },
		Fence: "OFFSET 0",
	}
	d.Spell = func(value string, t model.Type) digest.Column { return spellScalar(d, value, t) }
	return d
}

func concat(values ...string) string {
	const maxArguments = 100
	var calls []string
	for some := range slices.Chunk(values, maxArguments) {
		calls = append(calls, "concat("+strings.Join(some, ", ")+")")
	}
	return "(" + strings.Join(calls, " || ") + ")"
}

type snapshot struct {
	conn    *conn
	session *session
	found   relation
	types   typeSet
	table   digest.Table
}

// canLock is false of a foreign table and a materialized view, whose refresh every snapshot sees.
const canLock = `SELECT relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'SELECT')
	FROM pg_catalog.pg_class WHERE oid = $1::text::regclass`

func (c *conn) Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error) {
	if source.Query != "" {
		return c.snapshot(ctx, source, snapshotOnce)
	}
	// Most names are of a plain table, which the server finds as we would unless its own catalog has the name.
	if _, _, name := source.Table.Parts(); !strings.HasPrefix(name, "pg_") && c.searchPath == "" {
		if s, err := c.snapshot(ctx, source, snapshotLocking(source.Table)); err == nil {
			return s, nil
		}
	}
	opening := snapshotOnce
	err := c.read(ctx, func(s *session) error {
		table, _, err := s.findTable(ctx, source)
		if err != nil {
			return err
		}
		var can bool
		err = s.db.QueryRow(ctx, canLock, sqldb.Quote(table.Name...)).Scan(&can)
		if can {
			opening = snapshotLocking(table.Name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.snapshot(ctx, source, opening)
}

// snapshotLocking takes the lock that any SELECT does, ahead of the snapshot.
func snapshotLocking(table model.TableName) string {
	return snapshotOnce + "; LOCK " + sqldb.Quote(table...) + " IN ACCESS SHARE MODE"
}

func (c *conn) snapshot(ctx context.Context, source model.Source, opening string) (_ digest.Snapshot, err error) {
	s := &snapshot{conn: c}
	if s.session, err = c.begin(ctx, opening); err == nil {
		err = s.describe(ctx, source)
	}
	if err != nil {
		return nil, c.end(ctx, err)
	}
	return s, nil
}

func (s *snapshot) describe(ctx context.Context, source model.Source) (err error) {
	if encoding := s.conn.db.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return errors.New("postgres stores its text as " + encoding + ", not UTF8")
	}
	s.table.Dialect = digestDialect()
	if source.Query != "" {
		s.table.From = driver.Subquery(source.Query) + " AS q"
		s.found, s.types, err = s.session.describeQuery(ctx, source.Query)
	} else {
		err = s.describeTable(ctx, source)
	}
	if err != nil {
		return err
	}
	// Anything but a table with a primary key may read a foreign table, or call a volatile function.
	s.table.IsLive = len(s.table.UniqueBy) == 0
	for i, ref := range s.found.types {
		s.table.Columns = append(s.table.Columns,
			spell(s.table.Dialect, sqldb.Quote(s.found.Schema[i].Name), s.types[ref].base(), s.session.moneyScale))
	}
	return nil
}

func (s *snapshot) describeTable(ctx context.Context, source model.Source) (err error) {
	if s.found, s.types, err = s.session.findTable(ctx, source); err != nil {
		return err
	}
	s.table.From = sqldb.Quote(s.found.Name...)
	if source.Where != "" {
		s.table.From = "(SELECT * FROM " + s.table.From + driver.Where(source) + ") AS q"
	}
	s.table.UniqueBy, err = s.session.enforcedKey(ctx, s.found)
	return err
}

func (s *snapshot) Table() digest.Table { return s.table }

func (s *snapshot) Each(ctx context.Context, query string, use func(row []string)) error {
	return s.conn.classify(ctx, s.session.each(ctx, query, use))
}

func (s *session) each(ctx context.Context, query string, use func(row []string)) error {
	result := s.db.PgConn().ExecParams(ctx, query, nil, nil, nil, nil)
	for row := make([]string, len(result.FieldDescriptions())); result.NextRow(); use(row) {
		for i, field := range result.Values() {
			row[i] = string(field)
		}
	}
	_, err := result.Close()
	return err
}

// Load checks the columns again, since the table may not have been locked when the catalog was read.
func (s *snapshot) Load(
	ctx context.Context, engine *embedded.Engine, where string, words []string,
) (embedded.Relation, error) {
	query := "SELECT " + strings.Join(append([]string{"*"}, words...), ", ") +
		" FROM " + s.table.From + " WHERE " + where
	result, types, err := s.session.describeQuery(ctx, query)
	if err != nil {
		return embedded.Relation{}, s.conn.classify(ctx, err)
	}
	sameType := func(now, before typeRef) bool { return types[now].base().native == s.types[before].base().native }
	own := len(result.Schema) - len(words)
	if !slices.Equal(result.Schema[:own].Names(), s.found.Schema.Names()) ||
		!slices.EqualFunc(result.types[:own], s.found.types, sameType) {
		return embedded.Relation{}, errors.New("the table's columns changed")
	}
	loaded, err := s.session.load(ctx, engine, query, s.session.columnsOf(result, types),
		driver.AttachRequest{Progress: func(int64) {}})
	return loaded, s.conn.classify(ctx, err)
}

func (s *snapshot) LoadNone(ctx context.Context, engine *embedded.Engine) (embedded.Relation, error) {
	return s.session.load(ctx, engine, "", s.session.columnsOf(s.found, s.types), driver.AttachRequest{SchemaOnly: true})
}

func (s *snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), hangUpAfter)
	defer cancel()
	_ = s.conn.end(ctx, nil) // nothing was written, so nothing is lost
}

// spell writes a column in a form of [digest].
func spell(d *digest.Dialect, name string, t *pgType, moneyScale int) digest.Column {
	f := func(template string) string { return fmt.Sprintf(template, name) }
	switch {
	case t.class == arrayClass:
		if item := t.inner.base(); item.own().Kind == model.Decimal || item.class == arrayClass {
			return digest.Column{Retypes: f("%s IS NOT NULL")}
		}
		return digest.Column{
			Form:    digest.List,
			SQL:     asText(name, t),
			Retypes: f("(array_ndims(%[1]s) > 1 OR array_lower(%[1]s, 1) <> 1)"),
		}
	case t.oid == moneyOID:
		return digest.Column{Form: digest.Number, Scale: moneyScale, SQL: f("%s::numeric::text")}
	}
	column := spellScalar(d, name, t.own())
	if column.Form == digest.Text {
		column.SQL = asText(name, t)
	}
	return column
}

func spellScalar(d *digest.Dialect, name string, own model.Type) digest.Column {
	f := func(template string) string { return fmt.Sprintf(template, name) }
	switch {
	case own.Kind.IsInteger():
		return digest.Column{Form: digest.Number, SQL: f("%s::text"), Bare: name, Integer: f("%s::bigint")}
	case own.Kind == model.Boolean:
		return digest.Column{Form: digest.Number, SQL: f("%s::int::text")}
	case own.Kind == model.Decimal && own.Precision > 0:
		return digest.Column{
			Form:    digest.Number,
			Scale:   max(own.Scale, 0),
			SQL:     f("%s::text"),
			Bare:    name,
			Retypes: f("%s = 'NaN'"),
		}
	case own.Kind == model.Decimal:
		rounded := fmt.Sprintf("round(%s, %d)", name, usualScale)
		return digest.Column{
			Form: digest.Number, Scale: usualScale, SQL: rounded + "::text",
			// NaN is above every number
			Retypes: fmt.Sprintf("(%[1]s <> %[2]s OR abs(%[1]s) >= 1e%[3]d)", name, rounded, usualPrecision-usualScale),
		}
	case own.Kind.IsFloat():
		return d.Float(f("%s::float8"))
	case own.Kind == model.Binary:
		return digest.Column{Form: digest.Binary, SQL: f("encode(sha256(%s), 'hex')")}
	case own.Kind == model.Date:
		return digest.Column{Form: digest.Date, SQL: f("%s::text"), Bare: name}
	case own.Kind == model.Time:
		return digest.Column{Form: digest.Time, SQL: f("%s::text")}
	case own.Kind == model.Timestamp:
		return digest.Column{Form: digest.Timestamp, SQL: f("%s::timestamp::text"), Bare: f("%s::timestamp")}
	}
	return digest.Column{Form: digest.Text, SQL: name}
}
