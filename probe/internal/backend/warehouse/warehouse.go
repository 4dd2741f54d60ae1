// Package warehouse is the one mechanism behind the drivers of servers that
// speak SQL over HTTP. Each of them supplies a [Server].
package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// A Server is what differs from one warehouse to the next.
type Server interface {
	Client
	// Describe finds each table, in order.
	Describe(ctx context.Context, sources []model.Source) []Found
	// DescribeQuery finds the columns of a SELECT without reading its rows.
	DescribeQuery(ctx context.Context, query string) (model.Schema, error)
	// List finds every table outside the system schemas.
	List(ctx context.Context) ([]model.Table, error)
	// Xorq is the type that xorq would give a column.
	Xorq(column model.Column) model.Type

	// Quote spells a name, or a dotted path of names.
	Quote(segments ...string) string
	// Exact is SQL for a value in a form that the client hands over without
	// loss, and that [decoderOf] reads.
	Exact(value string, t model.Type) string
	// Subquery is SQL that may follow FROM and calls a query q, with the names
	// that the query's columns then have.
	Subquery(query string, schema model.Schema) (from string, columns []string)
}

// A Client runs statements.
type Client interface {
	// Query hands each row to yield, which may keep it, until yield fails.
	// Cancelling ctx stops the statement on the server.
	Query(ctx context.Context, statement string, yield func(row []any) error) error
	// Classify gives the class and hint of an error that the server gave, or returns nil.
	Classify(err error) *driver.Error
	io.Closer
}

// Found is a table, or why there is none.
type Found struct {
	model.Table
	// Pseudo lists columns that only xorq counts.
	Pseudo model.Schema
	// Stored is what the catalog remembers of a view, where xorq takes that for its columns.
	Stored model.Schema
	Err    error
}

// A Conn makes a driver of a [Server].
type Conn struct {
	server Server
	link   *Link
}

// Connect returns once greet has had an answer from the server. It gives up at
// the first address that refuses, where a client would go on trying.
func Connect(ctx context.Context, server Server, link *Link, greet func(context.Context) error) (driver.Conn, error) {
	c := &Conn{server, link}
	greeting, giveUp := context.WithCancel(driver.WithoutDeadline(ctx))
	defer giveUp()
	link.onRefusal(giveUp)
	defer link.onRefusal(nil)
	if err := await(greeting, func() error { return greet(greeting) }); err != nil {
		err = c.classify(ctx, err)
		link.Close()
		go server.Close()
		return nil, err
	}
	driver.Heard(ctx)
	if comparer, ok := server.(Comparer); ok {
		return pushdown{c, comparer}, nil
	}
	return c, nil
}

// Close ends the session, without waiting long for a server that has gone.
func (c *Conn) Close() error {
	defer c.link.Close()
	expired, cancel := context.WithCancel(context.Background())
	cancel()
	return await(expired, c.server.Close)
}

func (c *Conn) classify(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil && !driver.IsProof(err):
		return ctx.Err()
	}
	return c.link.withoutSecrets(c.causeOf(err))
}

func (c *Conn) causeOf(err error) error {
	if classified, ok := errors.AsType[*driver.Error](err); ok {
		if _, viaClient := errors.AsType[*url.Error](err); viaClient && !errors.As(classified, new(*url.Error)) {
			return classified // from our own transport, without the client's prefixes
		}
		return err
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && c.server.Classify(err) == nil &&
		refusal.Response.StatusCode < http.StatusTooManyRequests {
		return NotSignedIn(fmt.Errorf("%s gave no token: %s", c.link.engine,
			cmp.Or(strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription), refusal.Response.Status)))
	}
	if classified := c.server.Classify(err); classified != nil {
		return classified
	}
	return c.link.classify(err)
}

// Schemas implements [driver.Conn].
func (c *Conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	sources := make([]model.Source, len(reqs))
	for i, req := range reqs {
		sources[i] = req.Source
	}
	answers := make([]driver.Answer, len(reqs))
	for i, found := range c.describe(ctx, sources...) {
		if reqs[i].Reading == model.XorqReading {
			if found.Stored != nil {
				found.Schema, found.Err = found.Stored, nil
			}
			for j, column := range found.Schema {
				found.Schema[j].Type = c.server.Xorq(column)
			}
			found.Schema = append(found.Schema, found.Pseudo...)
		}
		answers[i] = sqldb.AnswerOf(found.Table, found.Err)
	}
	return answers
}

func (c *Conn) describe(ctx context.Context, sources ...model.Source) []Found {
	ctx = driver.WithoutDeadline(ctx)
	found, err := awaitValue(ctx, func() ([]Found, error) {
		var tables []model.Source
		for _, source := range sources {
			if source.Query == "" {
				tables = append(tables, source)
			}
		}
		all, described := make([]Found, len(sources)), c.server.Describe(ctx, tables)
		for i, source := range sources {
			if source.Query == "" {
				all[i], described = described[0], described[1:]
				continue
			}
			schema, err := c.server.DescribeQuery(ctx, queryOf(source))
			driver.Heard(ctx)
			all[i] = Found{Table: model.Table{Schema: schema.WithDistinctNames()}, Err: err}
		}
		return all, nil
	})
	if err != nil {
		found = make([]Found, len(sources))
	}
	for i := range found {
		switch {
		case err != nil:
			found[i].Err = err
		case found[i].Err == nil && len(found[i].Schema) == 0: // which would look like every column dropped
			found[i].Err = fmt.Errorf("the server described no columns of %s", sources[i].Name())
		}
		found[i].Err = c.classify(ctx, found[i].Err)
	}
	return found
}

// queryOf leaves off the semicolon that people end a query with.
func queryOf(source model.Source) string { return strings.TrimRight(source.Query, "; \t\r\n") }

// Tables implements [driver.Lister].
func (c *Conn) Tables(ctx context.Context) ([]model.Table, error) {
	ctx = driver.WithoutDeadline(ctx)
	tables, err := awaitValue(ctx, func() ([]model.Table, error) { return c.server.List(ctx) })
	sqldb.SortTables(tables)
	for _, table := range tables {
		if fault := table.Fault; fault != nil {
			fault.Message, fault.ValueFree = c.link.redact(fault.Message), c.link.redact(fault.ValueFree)
		}
	}
	return tables, c.classify(ctx, err)
}

// TablesIn is [Conn.Tables], but that the tables of other schemas may have only their names.
func (c *Conn) TablesIn(ctx context.Context, schema string) ([]model.Table, error) {
	return c.Tables(driver.OnlyColumnsOf(ctx, func(table model.Table) bool { return table.IsUnder(schema) }))
}
