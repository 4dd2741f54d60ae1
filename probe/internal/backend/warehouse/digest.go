package warehouse

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/digest"
)

// A Digester is a [Server] that can digest a table's rows.
type Digester interface {
	Digests() *digest.Dialect
}

// A liveTable is the nearest that a warehouse has to a snapshot: each statement sees the table as it is by then.
type liveTable struct {
	conn   *Conn
	schema model.Schema
	// values has the SQL of each column.
	values []string
	table  digest.Table
}

// Snapshot implements [driver.Digester].
func (c *Conn) Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error) {
	found := c.describe(ctx, source)[0]
	if found.Err != nil {
		return nil, found.Err
	}
	from, values := c.columnsOf(source, found.Schema)
	if source.Where != "" { // the columns are listed, since ClickHouse's * leaves some out
		from = fmt.Sprintf("(SELECT %s FROM %s) AS %s", strings.Join(values, ", "), from, c.server.Quote("q"))
	}
	table := digest.Table{Dialect: c.server.(Digester).Digests(), From: from, IsLive: true, IsUnlocked: true}
	for i, column := range found.Schema {
		table.Columns = append(table.Columns, table.Spell(values[i], column.Type))
	}
	return &liveTable{c, found.Schema, values, table}, nil
}

func (t *liveTable) Table() digest.Table { return t.table }

func (t *liveTable) Each(ctx context.Context, query string, use func(row []string)) error {
	asSent := func(fields []any) (row []sqldriver.Value, _ error) {
		for _, field := range fields {
			row = append(row, field)
		}
		return row, nil
	}
	var texts []string
	for fields, err := range t.conn.stream(ctx, query, asSent) {
		if err != nil {
			return unlessRefused(err)
		}
		texts = texts[:0]
		for _, field := range fields {
			text, _ := field.(string) // the dialect selects only text
			texts = append(texts, text)
		}
		use(texts)
	}
	if texts == nil { // a blank reply would match a table that is empty
		return unlessRefused(t.conn.confirmEmpty(ctx, Enclosed(query)+" AS "+t.conn.server.Quote("answer")))
	}
	return nil
}

// unlessRefused keeps the faults that a plain read would meet too. A server that only refuses
// our statement, as for its length or for a function that the user may not call, is read in full.
func unlessRefused(err error) error {
	if fault, ok := errors.AsType[*driver.Error](err); ok && (fault.Class == "" || fault.Class == "PermissionError") {
		return fault.Err
	}
	return err
}

func (t *liveTable) Load(
	ctx context.Context, engine *embedded.Engine, where string, words []string,
) (embedded.Relation, error) {
	schema := slices.Clone(t.schema)
	for range words {
		schema = append(schema, model.Column{Type: model.Type{Kind: model.Int64}})
	}
	loaded, err := t.conn.load(ctx, engine, schema, slices.Concat(t.values, words), t.table.From+" WHERE "+where,
		func(int64) {})
	return loaded, unlessRefused(err)
}

func (t *liveTable) LoadNone(ctx context.Context, engine *embedded.Engine) (embedded.Relation, error) {
	return engine.Load(ctx, t.schema, nil, nil)
}

func (*liveTable) Close() {}

// Forms is how a warehouse spells the values that no standard SQL does, in the forms of [digest].
type Forms struct {
	// Text gives the text that a full read does, or "" for a type whose text only the client knows.
	Text func(value string, t model.Type) string
	// Decimal gives every digit of the type's scale.
	Decimal func(value string, t model.Type) string
	// Clock spells a date, a time, or a timestamp in UTC.
	Clock func(value string, t model.Type) string
	// Year gives that of a date, or of a timestamp in UTC.
	Year func(value string, t model.Type) string
	// Double turns a float into a float64, and Binary gives the SHA-256 of bytes, in lower-case hexadecimal.
	Double, Binary string
}

// Digests finishes a warehouse's dialect.
func (f Forms) Digests(d *digest.Dialect) *digest.Dialect {
	d.Concat = concat
	d.Spell = func(value string, t model.Type) digest.Column { return f.spell(d, value, t) }
	return d
}

func (f Forms) spell(d *digest.Dialect, value string, t model.Type) digest.Column {
	switch kind := t.Kind; {
	case kind.IsInteger():
		return digest.Column{Form: digest.Number, SQL: fmt.Sprintf(d.Digits, value), Integer: value}
	case kind == model.Boolean:
		return digest.Column{
			Form: digest.Number, SQL: fmt.Sprintf("CASE WHEN %[1]s THEN '1' WHEN NOT %[1]s THEN '0' END", value),
		}
	case kind == model.Decimal:
		return digest.Column{Form: digest.Number, Scale: t.Scale, SQL: f.Decimal(value, t)}
	case kind.IsFloat():
		return d.Float(fmt.Sprintf(f.Double, value))
	case kind == model.Binary:
		return digest.Column{Form: digest.Binary, SQL: fmt.Sprintf(f.Binary, value)}
	case kind == model.Date || kind == model.Time || kind == model.Timestamp:
		return f.spellClock(value, t)
	case embedded.StorageType(t) != "VARCHAR" || kind == model.Null || f.Text(value, t) == "":
		return digest.Column{}
	}
	return digest.Column{Form: digest.Text, SQL: f.Text(value, t)}
}

func (f Forms) spellClock(value string, t model.Type) digest.Column {
	column := digest.Column{Form: digest.Form(t.Kind), SQL: f.Clock(value, t)}
	switch {
	case t.Scale > 9: // which a full read may refuse
		return digest.Column{}
	case t.Kind == model.Timestamp && t.Scale > 6: // see [stage]
		column.Retypes = fmt.Sprintf("%s NOT BETWEEN %d AND %d", f.Year(value, t), firstNanoYear, lastNanoYear)
	case t.Kind != model.Time:
		column.Unsure = f.Year(value, t) + " NOT BETWEEN 1 AND 9999"
	}
	return column
}

// concat nests its calls, since Trino takes about a hundred arguments.
func concat(values ...string) string {
	const mostArguments = 60
	var calls []string
	for some := range slices.Chunk(values, mostArguments) {
		calls = append(calls, "concat("+Joined(some, ", ", orEmpty)+", '')")
	}
	if len(calls) == 1 {
		return calls[0]
	}
	return concat(calls...)
}

func orEmpty(text string) string {
	if strings.HasPrefix(text, "'") && strings.Count(text, "'") == 2 && strings.HasSuffix(text, "'") {
		return text
	}
	return "coalesce(" + text + ", '')"
}

// MostSlices keeps a statement within the million characters that Trino, BigQuery and Snowflake take.
const MostSlices = 80_000

// HexWord is the digits of a hexadecimal hash that make its nth word.
func HexWord(hash string, n int) string { return fmt.Sprintf("substring(%s, %d, 15)", hash, 15*n+1) }

// Cast is a constant for a trial, given its text as a literal, and the names of a server's types.
// A name may hold %[1]d for the precision and %[2]d for the scale. An instant's is that of the kind "instant".
func Cast(literal string, t model.Type, names map[model.Kind]string) (sql string, ok bool) {
	kind := t.Kind
	if kind.IsInteger() {
		kind = model.Int64
	} else if kind == model.Timestamp && t.Zone != "" {
		kind = "instant"
	}
	name, ok := names[kind]
	if strings.Contains(name, "%") {
		name = fmt.Sprintf(name, t.Precision, t.Scale)
	}
	return "CAST(" + literal + " AS " + name + ")", ok
}
