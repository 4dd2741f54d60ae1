// Package driver says what a back end implements. Conn is required; the other
// interfaces are extras that probe finds by type assertion.
package driver

import (
	"context"
	"io"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// An Opener connects to one kind of source, which it never creates or changes. It returns
// only once a server has answered, so that a sweep can tell a dead server from a slow query.
type Opener func(ctx context.Context, conn model.Connection) (Conn, error)

// A Conn serves every source on one server, database file or store, to one
// goroutine at a time.
type Conn interface {
	// Schemas answers each request, in order, in as few round trips as it can.
	Schemas(ctx context.Context, reqs []model.Request) []Answer
	io.Closer
}

// A Session is a Conn that holds one link to its database, which a timeout or a fault can break.
type Session interface {
	// IsIdle reports whether the link is whole, and holds no transaction or lock.
	IsIdle() bool
}

// An Answer holds a schema, or why there is none.
type Answer struct {
	Schema     model.Schema
	PrimaryKey []string
	Kind       model.TableKind // empty for files and queries
	// Declarations are added by the sweep, not by a driver.
	Declarations model.Declarations
	Err          error
}

// AnswerAll gives the same error to n requests.
func AnswerAll(n int, err error) []Answer {
	answers := make([]Answer, n)
	for i := range answers {
		answers[i].Err = err
	}
	return answers
}

// A Lister is a Conn to a database.
type Lister interface {
	// Tables lists every relation outside the system schemas with its columns
	// under [model.OwnReading], sorted by name, in a fixed number of queries.
	Tables(ctx context.Context) ([]model.Table, error)
}

// A RowSource is a Conn that can feed a row comparison.
type RowSource interface {
	// Attach makes a source visible to the local engine: a file as a view that
	// DuckDB scans itself, a server's rows through [embedded.Engine.Load]. The two
	// sides of a comparison attach concurrently, each on its own Conn.
	Attach(ctx context.Context, engine *embedded.Engine, req AttachRequest) (embedded.Relation, error)
}

// An AttachRequest asks for the rows of a source.
type AttachRequest struct {
	Source model.Source
	// HasKeys reports whether a header holds the comparison's key columns. A
	// reader may look for another separator or a title only if it does not.
	// It is nil when no key is known.
	HasKeys func(header []string) bool
	// LooseFiles is that of the comparison's settings.
	LooseFiles bool
	// SchemaOnly asks for an empty relation, typed from the catalog or a sample.
	SchemaOnly bool
	// Peek, if positive, asks for only so many of a table's first rows. The rest are not read.
	Peek int64
	// MayBeStored lets files come with an [embedded.Stored]. Of text, only the first Head rows are then parsed.
	// If Head is 0, text is read as usual.
	MayBeStored bool
	Head        int64
	// Progress is told how many more rows were read. It is never nil.
	Progress func(rows int64)
}

// Limit is the clause that ends the SELECT of a peek, or "".
func (r AttachRequest) Limit() string {
	if r.Peek <= 0 {
		return ""
	}
	return " LIMIT " + strconv.FormatInt(r.Peek, 10)
}

// ServerOf identifies the server that c leads to, or is empty for a file. It keeps apart the
// servers that share a name: on the default ports of two engines, or behind two bastions.
func ServerOf(c model.Connection) string {
	if c.Server() == "" {
		return ""
	}
	return strings.Join([]string{string(c.Engine), c.Params["ssh_host"], c.Params["ssh_port"], c.Server()}, " ")
}
