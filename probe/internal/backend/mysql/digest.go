package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/digest"
)

func digestDialect() *digest.Dialect {
	d := &digest.Dialect{
		Engine:  model.MySQL,
		Literal: func(text string) (string, bool) { return hexLiteral(text), true },
		Concat:  func(values ...string) string { return "concat_ws('', " + strings.Join(values, ", ") + ")" },
		Bytes:   "CAST(%[1]s AS BINARY)",
		Hash:    "CAST(left(sha2(%[1]s, 256), 30) AS BINARY(30))",
		Word: func(hash string, n int) string {
			return fmt.Sprintf("CAST(conv(substr(%s, %d, 15), 16, 10) AS UNSIGNED)", hash, 15*n+1)
		},
		Fence:    "LIMIT 18446744073709551615",
		Constant: constant,
		Integer:  "CAST(%[1]s AS SIGNED)",
	}
	d.Spell = func(value string, t model.Type) digest.Column { return spell(d, value, t) }
	return d
}

func hexLiteral(text string) string { return fmt.Sprintf("_utf8mb4 x'%x'", text) }

// constant spells a value for a trial. It has no float32, which old servers cannot cast to, but the float64 of one.
func constant(text string, t model.Type) (string, bool) {
	cast := func(to string) string { return fmt.Sprintf("CAST('%s' AS %s)", text, to) }
	switch kind := t.Kind; {
	case kind.IsInteger():
		return cast("SIGNED"), true
	case kind == model.Decimal:
		return cast(fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale)), true
	case kind.IsFloat():
		number, _ := strconv.ParseFloat(text, map[bool]int{true: 64, false: 32}[kind == model.Float64])
		return fmt.Sprintf("(%.16e)", number), math.Abs(number) <= math.MaxFloat64
	case kind == model.Binary:
		return "x'" + text + "'", true
	case kind == model.Date:
		return cast("DATE"), true
	case kind == model.Time:
		return cast("TIME(6)"), true
	case kind == model.Timestamp && t.Zone == "":
		return cast("DATETIME(6)"), true
	case kind == model.Timestamp: // as the server shows a timestamp column
		at := len(text) - len("+05:30")
		return fmt.Sprintf("convert_tz(CAST('%s' AS DATETIME(6)), '%s', @@time_zone)", text[:at], text[at:]), true
	}
	return hexLiteral(text), t.Kind == model.String
}

// enforcingEngines keep a primary key unique, as MERGE and the federated ones do not.
var enforcingEngines = []string{"InnoDB", "MyISAM", "Aria"}

type snapshot struct {
	conn  *conn
	found relation
	// from is the table, or a subquery of its filter or of a query.
	from string
}

func (c *conn) Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error) {
	var mode string
	if err := c.each(ctx, "SELECT @@sql_mode", nil, func(row []string) { mode = row[0] }); err != nil {
		return nil, c.classify(ctx, err)
	}
	if strings.Contains(mode, "ORACLE") || strings.Contains(mode, "EMPTY_STRING_IS_NULL") {
		return nil, errors.New("mysql's sql_mode takes empty text for NULL")
	}
	s := &snapshot{conn: c}
	if err := s.describe(ctx, source); err != nil {
		return nil, err
	}
	var err error
	if s.from, err = c.keepUnmapped(ctx, s.found.Schema, s.from); err != nil {
		return nil, c.classify(ctx, err)
	}
	if err := c.exec(ctx, "START TRANSACTION WITH CONSISTENT SNAPSHOT"); err != nil {
		return nil, c.classify(ctx, err)
	}
	return s, nil
}

func (s *snapshot) describe(ctx context.Context, source model.Source) (err error) {
	if source.Query != "" {
		s.from = driver.Subquery(source.Query) + " AS q"
		s.found.Schema, err = s.conn.describeQuery(ctx, source.Query)
		return s.conn.classify(ctx, err)
	}
	if s.found, err = s.conn.findTable(ctx, source); err != nil {
		return err
	}
	s.from = s.found.filtered(source)
	return nil
}

func (s *snapshot) Table() digest.Table {
	// Only InnoDB keeps a snapshot, and a view or a query may read any engine's tables.
	table := digest.Table{Dialect: digestDialect(), From: s.from, IsLive: s.found.engine != "InnoDB"}
	if slices.Contains(enforcingEngines, s.found.engine) {
		table.UniqueBy = s.found.PrimaryKey
	}
	for _, column := range s.found.Schema {
		table.Columns = append(table.Columns, table.Spell(quote(column.Name), column.Type))
	}
	return table
}

func (s *snapshot) Each(ctx context.Context, query string, use func(row []string)) error {
	return s.conn.classify(ctx, s.conn.each(ctx, query, nil, use))
}

func (s *snapshot) Load(
	ctx context.Context, engine *embedded.Engine, where string, words []string,
) (embedded.Relation, error) {
	var selected []string
	for _, name := range s.found.Schema.Names() {
		selected = append(selected, quote(name))
	}
	schema := slices.Clone(s.found.Schema)
	for range words {
		schema = append(schema, model.Column{Type: model.Type{Kind: model.Uint64}})
	}
	query := "SELECT " + strings.Join(append(selected, words...), ", ") + " FROM " + s.from + " WHERE " + where
	loaded, err := s.conn.load(ctx, engine, query, schema, func(int64) {})
	if err == nil && !loaded.Schema().Equal(schema) {
		err = errors.New("the rows do not have the types that mysql lists")
	}
	return loaded, err
}

func (s *snapshot) LoadNone(ctx context.Context, engine *embedded.Engine) (embedded.Relation, error) {
	return engine.Load(ctx, s.found.Schema, nil, nil)
}

func (s *snapshot) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), hangUpAfter)
	defer cancel()
	_ = s.conn.exec(ctx, "ROLLBACK") // nothing was written, so nothing is lost
}

// spell writes a column in a form of [digest]. Adding 0 sheds ZEROFILL and a fixed number of decimals.
func spell(d *digest.Dialect, value string, t model.Type) digest.Column {
	f := func(template string) string { return fmt.Sprintf(template, value) }
	clock := f("concat(%s)")
	if t.Scale > 0 {
		clock = d.WithoutZeros(value)
	}
	noDate := f("CASE WHEN year(%[1]s) > 0 AND day(%[1]s) BETWEEN 1 AND day(last_day(%[1]s)) THEN FALSE ELSE " +
		"length(%[1]s) > 0 END")
	switch kind := t.Kind; {
	case kind.IsInteger():
		return digest.Column{Form: digest.Number, SQL: f("concat(%s + 0)"), Bare: f("(%s + 0)"), Integer: f("(%s + 0)")}
	case kind == model.Decimal:
		return digest.Column{
			Form:  digest.Number,
			Scale: t.Scale,
			SQL:   f("concat(%s + 0)"),
			Bare:  f("(%s + 0)"),
		}
	case kind.IsFloat():
		return d.Float(f("(%s + 0e0)"))
	case kind == model.Binary:
		return digest.Column{Form: digest.Binary, SQL: f("sha2(%s, 256)")}
	case kind == model.Date:
		return digest.Column{Form: digest.Date, SQL: clock, Retypes: noDate}
	case kind == model.Timestamp:
		return digest.Column{Form: digest.Timestamp, SQL: clock, Retypes: noDate}
	case kind == model.Time:
		return digest.Column{
			Form:    digest.Time,
			SQL:     clock,
			Retypes: f("(time_to_sec(%[1]s) >= 86400 OR left(%[1]s, 1) = '-')"),
		}
	case kind == model.Unknown:
		return digest.Column{}
	}
	return digest.Column{Form: digest.Text, SQL: f("CONVERT(%s USING utf8mb4)")}
}
