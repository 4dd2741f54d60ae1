// Package quality measures the rules of a data contract where the data lives: on its server or, for files
// and for databases in a file, in the embedded engine. A rule that an engine cannot run exactly is refused.
package quality

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/odcs"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/guard"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/workspace"
)

// Options say how a session reaches its sources, and what it may use of this machine.
type Options struct {
	Connect     driver.Opener
	MemoryLimit int64
}

// A Session reads the tables of one contract, for one goroutine. It must be closed.
type Session struct {
	tables    []*odcs.Table
	connect   driver.Opener
	engine    *embedded.Engine
	conns     map[string]connected
	relations map[int]opened
	// isSealed is set once the engine can open no more files.
	isSealed bool
}

type connected struct {
	conn driver.Conn
	err  error
}

type opened struct {
	*relation
	err error
}

// Open starts a session, which connects when it first has to.
func Open(ctx context.Context, tables []*odcs.Table, opts Options) (*Session, error) {
	engine, err := embedded.Open(ctx, embedded.Options{MemoryLimit: opts.MemoryLimit})
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		guard.Protect(ctx, table.Source)
	}
	return &Session{
		tables: tables, connect: opts.Connect, engine: engine,
		conns: map[string]connected{}, relations: map[int]opened{},
	}, nil
}

// Close ends the session.
func (s *Session) Close() error {
	err := s.engine.Abandon()
	for _, c := range s.conns {
		if c.err == nil {
			_ = c.conn.Close() // nothing was written, so nothing is lost
		}
	}
	return err
}

func (s *Session) conn(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	c, known := s.conns[connection.Key()]
	if !known {
		c.conn, c.err = s.connect(ctx, connection)
		s.conns[connection.Key()] = c
	}
	return c.conn, c.err
}

// attach brings a source's rows into the engine, or lets it see them where they are.
func (s *Session) attach(ctx context.Context, source model.Source) (_ embedded.Relation, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the reader gave up on malformed data: %v", cause)
		}
	}()
	conn, err := s.conn(ctx, source.Connection)
	if err != nil {
		return embedded.Relation{}, err
	}
	rows, ok := conn.(driver.RowSource)
	if !ok {
		return embedded.Relation{}, refusal("driftline cannot read the rows of %s sources", source.Connection.Engine)
	}
	return rows.Attach(ctx, s.engine, driver.AttachRequest{Source: source, Progress: func(int64) {}})
}

// relation opens a table, once.
func (s *Session) relation(ctx context.Context, at int) (*relation, error) {
	o, known := s.relations[at]
	if !known {
		switch table := s.tables[at]; {
		case table.Schema == nil:
			o.err = refusal("%s was not read", table.Name)
		case isLocal(table.Source):
			o.relation, o.err = s.openLocal(ctx, table)
		default:
			o.relation, o.err = s.openOnServer(ctx, table)
		}
		s.relations[at] = o
	}
	return o.relation, o.err
}

func isLocal(source model.Source) bool {
	return source.Connection.Engine.OfTables() == model.Files || source.Connection.Engine.Traits().IsFile
}

func (s *Session) openLocal(ctx context.Context, table *odcs.Table) (*relation, error) {
	attached, err := s.attach(ctx, table.Source)
	if retyping := retypingOf(table, attached); len(retyping.Texts)+len(retyping.Decimals) > 0 {
		attached, err = attached.Reread(ctx, retyping)
	}
	if err != nil {
		return nil, err
	}
	r := &relation{
		dialect: localDialect, schema: attached.Schema(), families: table.Families,
		hasEveryKey: table.Source.Format == model.FormatJSON || table.Source.Format == model.FormatNDJSON,
	}
	selected := []string{"1 AS present"} // in case there is no column
	for i, column := range attached.Columns {
		if column.DigitsSQL != "" && table.Families[column.Name] == "string" {
			column.SQL, column.Type = column.DigitsSQL, model.Type{Kind: model.String}
		}
		if attached.Untyped && attached.Rows == 0 && table.Families[column.Name] == "" {
			column.Type = nothing.Type
		}
		if quotesNulls(table, column) {
			column.SQL = fmt.Sprintf("nullif(%s, '')", column.SQL)
		}
		selected = append(selected, fmt.Sprintf("%s AS c%d", column.SQL, i))
		r.columns = append(r.columns, value{fmt.Sprint("x.c", i), column.Type, column.Mixed})
	}
	r.from = "(SELECT " + strings.Join(selected, ", ") + " FROM " + attached.From + ") AS x"
	for _, loss := range attached.Losses {
		r.losses = append(r.losses, strings.TrimPrefix(loss.Column+": "+loss.Reason, ": "))
	}
	return r, nil
}

// quotesNulls reports whether "" stands for NULL in a column, as when a CSV file quotes even its numbers and dates.
func quotesNulls(table *odcs.Table, column embedded.Column) bool {
	family := table.Families[column.Name]
	return column.Typing == embedded.BySpelling && column.Type.Kind == model.String && family != "" && family != "string"
}

// retypingOf names the columns of a text file that the contract takes for other than they look: 1.50
// as text, or as a decimal of which a rule wants an exact multiple.
func retypingOf(table *odcs.Table, attached embedded.Relation) (retyping embedded.Retyping) {
	for _, column := range attached.Columns {
		wantsMultiple := slices.ContainsFunc(table.Rules, func(rule odcs.Rule) bool {
			return len(rule.Limits) == 1 && rule.Limits[0].Keyword == "multipleOf" &&
				strings.EqualFold(rule.Columns[0].String(), column.Name)
		})
		switch {
		case attached.Reread == nil || column.Typing == embedded.Declared:
		case column.Typing == embedded.BySpelling && table.Families[column.Name] == "string":
			if column.Type.Kind != model.String && column.DigitsSQL == "" {
				retyping.Texts = append(retyping.Texts, column.Name)
			}
		case wantsMultiple && column.Type.Kind.IsFloat():
			retyping.Decimals = append(retyping.Decimals, column.Name)
		}
	}
	return retyping
}

func (s *Session) openOnServer(ctx context.Context, table *odcs.Table) (_ *relation, err error) {
	engine := table.Source.Connection.Engine
	r := &relation{dialect: serverDialects[engine], schema: table.Schema}
	r.engine = engine
	conn, err := s.conn(ctx, table.Source.Connection)
	if err != nil {
		return nil, err
	}
	if server, canPushDown := conn.(driver.Pushdown); canPushDown && r.Server == nil {
		if r.Server, err = server.Dialect(ctx); err != nil {
			return nil, err
		}
		found, err := server.Table(ctx, table.Source)
		r.from, r.schema = found.From+" AS x", found.Schema
		for i, column := range found.Columns {
			r.columns = append(r.columns, value{sql: column, Type: found.Schema[i].Type})
		}
		return r, err
	}
	if r.Server == nil {
		return nil, refusal("driftline cannot run rules on %s", engine)
	}
	r.from = r.quote(table.Source.Table...) + " AS x"
	for _, column := range table.Schema {
		v := value{sql: "x." + r.quote(column.Name), Type: column.Type}
		if v.isText() {
			v.sql = fmt.Sprintf(cmp.Or(r.text, "%s"), v.sql)
		}
		r.columns = append(r.columns, v)
	}
	return r, nil
}

// A result is the rows of a statement, as text.
type result struct {
	rows [][]sql.NullString
}

// run runs a statement where a table lives. It selects so many columns, and few rows.
func (s *Session) run(ctx context.Context, at int, statement string, columns int) (result, error) {
	if source := s.tables[at].Source; !isLocal(source) {
		return s.runOn(ctx, source.Connection, statement)
	}
	return s.read(ctx, "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ("+statement+")", columns)
}

// runOn has a driver run a statement, in the way that it runs any query: so that it only reads.
func (s *Session) runOn(ctx context.Context, connection model.Connection, statement string) (result, error) {
	loaded, err := s.attach(ctx, model.Source{Connection: connection, Query: statement})
	if err != nil {
		return result{}, err
	}
	var texts []string
	for _, column := range loaded.Columns {
		texts = append(texts, "CAST("+natural(column.SQL, column.Type, 0)+" AS VARCHAR)")
	}
	return s.read(ctx, "SELECT "+strings.Join(texts, ", ")+" FROM "+loaded.From, len(texts))
}

func (s *Session) read(ctx context.Context, query string, columns int) (read result, err error) {
	row := make([]sql.NullString, columns)
	err = s.engine.Each(ctx, query, workspace.Pointers(row),
		func() { read.rows = append(read.rows, slices.Clone(row)) })
	return read, s.engine.WithAdvice(err)
}
