// Package probe observes what is there now: live schemas, a database's tables,
// and the rows that differ between two sources. It only reads.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows"
)

// The defaults of [Options].
const (
	DefaultTimeout = 15 * time.Second
	DefaultJobs    = 16
)

// Options bound a prober's work. The zero value takes the defaults.
type Options struct {
	// Timeout is the time that one probe of schemas may take, connecting included.
	Timeout time.Duration
	// Jobs is how many probes of servers run at once, and how many of local files.
	Jobs int
	// Witness, if set, is told all that a sweep saw, before the sweep's channel closes.
	Witness func(context.Context, []model.Request, []model.Observation)
}

// A Prober reads sources through the built-in drivers. It holds no connection
// between calls, unless [Prober.Share] made it, and is safe for concurrent use.
type Prober struct {
	timeout time.Duration
	jobs    int
	witness func(context.Context, []model.Request, []model.Observation)
	drivers map[model.Engine]driver.Opener
	pool    *rows.Pool
}

// New returns a prober with every built-in driver.
func New(opts Options) *Prober {
	return &Prober{
		timeout: cmp.Or(max(opts.Timeout, 0), DefaultTimeout),
		jobs:    cmp.Or(max(opts.Jobs, 0), DefaultJobs),
		witness: opts.Witness,
		drivers: builtinDrivers(),
	}
}

// Share returns a prober whose comparisons pass their connections on to each other, which
// makes many small ones quick. Calling release closes those that are idle.
func (p *Prober) Share() (shared *Prober, release func()) {
	shared = new(*p)
	shared.pool = &rows.Pool{}
	return shared, shared.pool.Close
}

// Tables lists a database's relations with their columns. An error is a [*model.Fault].
func (p *Prober) Tables(ctx context.Context, connection model.Connection) ([]model.Table, error) {
	return p.TablesIn(ctx, connection, "")
}

// TablesIn is [Prober.Tables] for a caller that needs only one schema. It may list the others too.
func (p *Prober) TablesIn(ctx context.Context, connection model.Connection, schema string) ([]model.Table, error) {
	tables, err := withDeadline(ctx, p.timeout, func(ctx context.Context) ([]model.Table, error) {
		conn, err := p.open(ctx, connection)
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		lister, ok := conn.(driver.Lister)
		if !ok {
			return nil, fmt.Errorf("%s sources have no tables to list", connection.Engine)
		}
		return driver.TablesIn(ctx, lister, schema)
	})
	if err != nil {
		return nil, driver.FaultOf(err, model.Source{Connection: connection})
	}
	return tables, nil
}

func (p *Prober) open(ctx context.Context, connection model.Connection) (_ driver.Conn, err error) {
	defer func() { err = redact.NoValues(err) }() // no row has been read yet
	if p.drivers[connection.Engine] == nil {
		return nil, &driver.Error{
			Class: "UnsupportedError",
			Err:   fmt.Errorf("driftline has no driver for %s", connection.Engine),
		}
	}
	return p.drivers[connection.Engine](ctx, connection)
}
