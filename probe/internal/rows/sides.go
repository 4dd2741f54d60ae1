package rows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// sides are two datasets, and the workspace in which they are compared.
type sides struct {
	*workspace.Workspace
	source, target side
	options        Options
	// keyChoice says how the key was chosen, if it was inferred.
	keyChoice compare.KeyChoice
	engine    *pooledEngine
	// isReusable is set from when a comparison has run until anything fails, which may leave a connection unfit.
	isReusable atomic.Bool
	closing    sync.Once
}

type side struct {
	embedded.Relation
	origin model.Source
	// name is the source as messages give it. It is empty for Arrow records.
	name string
	conn driver.Conn // open for as long as the engine may read through it
	// structure is nil until readStructures.
	structure *model.Structure
}

// openEngine readies functions at once, since a dialect that defines one has no way to give an error.
func openEngine(ctx context.Context, memoryLimit int64) (*embedded.Engine, error) {
	engine, err := embedded.Open(ctx, embedded.Options{MemoryLimit: memoryLimit})
	if err != nil {
		return nil, err
	}
	if err := engine.ReadyFunctions(); err != nil {
		return nil, errors.Join(err, engine.Close())
	}
	return engine, nil
}

func openSides(ctx context.Context, config compare.Config, opts Options) (*sides, error) {
	engine := opts.Pool.takeEngine(opts.MemoryLimit)
	if engine == nil {
		opened, err := openEngine(ctx, opts.MemoryLimit)
		if err != nil {
			fault := compare.ConnectorErrorf("cannot start the row engine: %w", redact.NoValues(err))
			return nil, cmp.Or[error](ctx.Err(), fault)
		}
		engine = &pooledEngine{Engine: opened, memoryLimit: opts.MemoryLimit}
	}
	return &sides{
		Workspace: workspace.New(engine.Engine, opts.Log, opts.Progress),
		source:    newSide(config.Source),
		target:    newSide(config.Target),
		options:   opts,
		engine:    engine,
	}, nil
}

func newSide(origin model.Source) side {
	if origin.Connection.Engine == "" {
		return side{origin: origin}
	}
	if origin.Query != "" { // so that a driver need filter only tables
		origin.Query, origin.Where = driver.Filtered(origin), ""
	}
	return side{origin: origin, name: origin.String()}
}

func (s *sides) on(name compare.Side) *side {
	if name == compare.Source {
		return &s.source
	}
	return &s.target
}

func (s *sides) close() (err error) {
	s.closing.Do(func() {
		if !s.isReusable.Load() || !s.passEngineOn() {
			err = s.Engine.Close()
		}
		s.hangUp()
	})
	return err
}

// passEngineOn gives the pool an engine that holds only copies of rows, and so no file open.
func (s *sides) passEngineOn() bool {
	for _, name := range rowsql.BothSides {
		connection := s.on(name).origin.Connection
		if !isOnServer(connection) && connection.Engine != model.SQLite {
			return false
		}
	}
	return s.options.Pool.keepEngine(s.engine)
}

func (s *sides) hangUp() {
	for _, name := range rowsql.BothSides {
		side := s.on(name)
		if side.conn == nil {
			continue
		}
		if !s.isReusable.Load() || !s.options.Pool.keepConn(side.origin.Connection, side.conn) {
			_ = side.conn.Close() // nothing was written, so nothing is lost
		}
		side.conn = nil
	}
}

func (s *sides) redact(text string) string {
	return s.source.origin.Redact(s.target.origin.Redact(text))
}

// connectorErrorf is [compare.ConnectorErrorf] with no secret of either side.
func (s *sides) connectorErrorf(format string, args ...any) *compare.ConnectorError {
	fault := compare.ConnectorErrorf(format, args...)
	fault.Message, fault.ValueFree = s.redact(fault.Message), s.redact(fault.ValueFree)
	return fault
}

// label names a side in a message.
func (s *sides) label(name compare.Side) string {
	if source := s.on(name).name; source != "" {
		return fmt.Sprintf("the %s (%s)", name, source)
	}
	return "the " + string(name)
}

// failure gives an error one of the types that a comparison promises, with no secret in it.
func (s *sides) failure(ctx context.Context, err error) error {
	var config *compare.ConfigError
	var integrity *compare.DataIntegrityError
	var connector *compare.ConnectorError
	if err == nil {
		return nil
	}
	s.isReusable.Store(false)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &config), errors.As(err, &integrity), errors.As(err, &connector):
		return err
	}
	return s.connectorErrorf("the comparison could not finish: %w", s.Engine.WithAdvice(err))
}

// resolve plans a comparison of the sides' columns.
func (s *sides) resolve(settings compare.Settings) (compare.Plan, error) {
	return compare.Resolve(settings, s.source.input(), s.target.input())
}

// input is what a plan needs to know of the side.
func (s *side) input() compare.Input {
	input := compare.Input{Schema: s.Schema(), Label: s.name, Untyped: s.Untyped, Digits: map[string]bool{}}
	for _, column := range s.Columns {
		if column.DigitsSQL != "" {
			input.Digits[column.Name] = column.LeadingZeros
		}
	}
	return input
}

// table reads the side's columns as the types that a plan has settled on.
func (s *side) table(plan compare.Plan, name compare.Side) rowsql.Table {
	columns := rowsql.Columns(plan)
	table := rowsql.Table{From: "(FROM " + s.From + ")", Columns: make([]string, max(len(s.Columns), len(columns)))}
	for _, column := range columns {
		switch operand := column.On(name); {
		case operand == nil:
		case s.Untyped:
			table.Columns[operand.Index] = "CAST(NULL AS " + embedded.StorageType(operand.Read) + ")"
		case operand.Read.Kind == model.String && s.Columns[operand.Index].DigitsSQL != "":
			table.Columns[operand.Index] = s.Columns[operand.Index].DigitsSQL
		default:
			table.Columns[operand.Index] = embedded.SortMaps(s.Columns[operand.Index].SQL,
				s.Columns[operand.Index].Type)
		}
	}
	return table
}
