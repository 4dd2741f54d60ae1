package rows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// readAll attaches every row of both sources to the engine, or with schemaOnly none.
func (s *sides) readAll(ctx context.Context, settings compare.Settings, schemaOnly bool) error {
	if err := s.attachBoth(ctx, settings, driver.AttachRequest{SchemaOnly: schemaOnly}); err != nil {
		return err
	}
	return s.retype(ctx, settings)
}

// attachBoth fills in a request for each side.
func (s *sides) attachBoth(ctx context.Context, settings compare.Settings, common driver.AttachRequest) error {
	return s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
		request := common
		request.LooseFiles, request.Progress = settings.LooseFiles, progress
		if len(settings.PrimaryKeys) > 0 {
			request.HasKeys = func(header []string) bool { return settings.FindsKeys(name, header) }
		}
		return s.attach(ctx, name, request)
	})
}

func (s *sides) attach(ctx context.Context, name compare.Side, request driver.AttachRequest) (embedded.Relation, error) {
	rows, err := s.connect(ctx, s.on(name))
	if err != nil {
		return embedded.Relation{}, err
	}
	request.Source = s.on(name).origin
	relation, err := rows.Attach(ctx, s.Engine, request)
	if err != nil {
		return relation, err
	}
	return s.filterFiles(ctx, request.Source, relation)
}

// connect connects to a side, unless that is done.
func (s *sides) connect(ctx context.Context, side *side) (driver.RowSource, error) {
	if side.conn == nil {
		side.conn = s.options.Pool.takeConn(side.origin.Connection)
	}
	if side.conn == nil {
		conn, err := s.options.Connect(ctx, side.origin.Connection)
		if err != nil {
			return nil, err
		}
		side.conn = conn
	}
	rows, ok := side.conn.(driver.RowSource)
	if !ok {
		return nil, fmt.Errorf("driftline cannot read the rows of %s sources", side.origin.Connection.Engine)
	}
	return rows, nil
}

// ReadSchema returns a source's columns as a comparison would see them.
func ReadSchema(ctx context.Context, source model.Source, opts Options) (model.Schema, error) {
	if source.Query != "" {
		return nil, &compare.ConfigError{
			Message: "only running a query would name its columns; name a table or a view instead",
		}
	}
	s, err := openSides(ctx, compare.Config{Source: source}, opts)
	if err != nil {
		return nil, err
	}
	defer s.close()
	err = s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
		if name == compare.Target {
			return embedded.Relation{}, nil
		}
		return s.attach(ctx, name, driver.AttachRequest{SchemaOnly: true, Progress: progress})
	})
	return s.source.Schema(), s.failure(ctx, err)
}

// A Reader attaches one side's rows to an engine.
type Reader func(ctx context.Context, engine *embedded.Engine, progress func(rows int64)) (embedded.Relation, error)

// sourceGrace is how long a failed target waits for the source, whose own fault would be reported first.
const sourceGrace = 250 * time.Millisecond

// load runs read for both sides at once. A failure of either stops the other.
func (s *sides) load(
	ctx context.Context,
	read func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error),
) error {
	s.Begin("reading")
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var faults [2]error
	var readers sync.WaitGroup
	for i, name := range rowsql.BothSides {
		readers.Go(func() {
			err := s.loadSide(ctx, name, read)
			if err != nil && ctx.Err() == nil {
				faults[i] = s.cannotRead(name, err)
				time.AfterFunc(time.Duration(i)*sourceGrace, stop)
			}
		})
	}
	readers.Wait()
	return cmp.Or(faults[0], faults[1], ctx.Err())
}

func (s *sides) loadSide(
	ctx context.Context,
	name compare.Side,
	read func(context.Context, compare.Side, func(int64)) (embedded.Relation, error),
) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the reader gave up on malformed data: %v", cause)
		}
	}()
	side, start := s.on(name), time.Now()
	side.Relation, err = read(ctx, name, func(rows int64) {
		s.Advance(func(p *compare.Progress) {
			if name == compare.Source {
				p.SourceRows += rows
			} else {
				p.TargetRows += rows
			}
		})
	})
	if err == nil {
		s.Log.InfoContext(ctx, fmt.Sprintf("opened %s in %.3f s: %d columns",
			s.label(name), time.Since(start).Seconds(), len(side.Columns)))
	}
	return err
}

// cannotRead reports that a side could not be read.
func (s *sides) cannotRead(name compare.Side, err error) error {
	if config, ok := errors.AsType[*compare.ConfigError](err); ok {
		return config
	}
	fault := s.connectorErrorf("cannot read %s: %w", s.label(name), s.Engine.WithAdvice(err))
	fault.Side = name
	return fault
}
