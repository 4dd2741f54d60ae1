package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// reach makes the sides ready to be compared, wherever that is to happen.
func (p *Prober) reach(ctx context.Context, s *sides, config compare.Config, schemaOnly bool) (err error) {
	if s.pushdown, err = pushdownReason(config); err != nil {
		return err
	}
	if runsOnServer(config, s.pushdown) {
		return p.connect(ctx, s, config)
	}
	if digestible(config) && !s.noDigest {
		return p.attachByDigests(ctx, s, config, schemaOnly)
	}
	return p.attach(ctx, s, config, schemaOnly)
}

// attach reads both sources at once.
func (p *Prober) attach(ctx context.Context, s *sides, config compare.Config, schemaOnly bool) error {
	s.name(config)
	err := s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
		request := driver.AttachRequest{SchemaOnly: schemaOnly, Progress: progress}
		if len(config.PrimaryKeys) > 0 {
			request.HasKeys = func(header []string) bool { return config.FindsKeys(name, header) }
		}
		return p.attachSide(ctx, s, name, request)
	})
	if err != nil {
		return err
	}
	return s.keepDigits(ctx, config.Settings)
}

func (p *Prober) attachSide(
	ctx context.Context, s *sides, name compare.Side, request driver.AttachRequest,
) (embedded.Relation, error) {
	rows, err := p.openRows(ctx, s.on(name))
	if err != nil {
		return embedded.Relation{}, err
	}
	request.Source = s.on(name).origin
	return rows.Attach(ctx, s.engine, request)
}

// openRows connects to a side, unless that is done. Only connecting has a deadline.
func (p *Prober) openRows(ctx context.Context, side *side) (_ driver.RowSource, err error) {
	if side.conn == nil {
		side.conn, err = withDeadline(ctx, p.timeout, func(ctx context.Context) (driver.Conn, error) {
			return p.open(ctx, side.origin.Connection)
		})
		if err != nil {
			side.conn = nil
			return nil, err
		}
	}
	rows, ok := side.conn.(driver.RowSource)
	if !ok {
		return nil, fmt.Errorf("driftline cannot read the rows of %s sources", side.origin.Connection.Engine)
	}
	return rows, nil
}

// blameGrace is how long a failed target waits for the source, whose own fault would be reported first.
const blameGrace = 250 * time.Millisecond

// load runs read for both sides at once. A failure of either stops the other.
func (s *sides) load(
	ctx context.Context,
	read func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error),
) error {
	s.begin("reading")
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var faults [2]error
	var readers sync.WaitGroup
	for i, name := range rowsql.BothSides {
		readers.Go(func() {
			err := s.loadSide(ctx, name, read)
			if err != nil && ctx.Err() == nil {
				faults[i] = s.blame(name, err)
				time.AfterFunc(time.Duration(i)*blameGrace, stop)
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
		s.advance(func(p *compare.Progress) {
			if name == compare.Source {
				p.SourceRows += rows
			} else {
				p.TargetRows += rows
			}
		})
	})
	if err == nil {
		s.log.InfoContext(ctx, fmt.Sprintf("opened %s in %.3f s: %d columns",
			s.describe(name), time.Since(start).Seconds(), len(side.Columns)))
	}
	return err
}

// blame reports that a side could not be read.
func (s *sides) blame(name compare.Side, err error) error {
	if config, ok := errors.AsType[*compare.ConfigError](err); ok {
		return config
	}
	return &compare.ConnectorError{
		Side:    name,
		Message: s.redact(fmt.Sprintf("cannot read %s: %s", s.describe(name), s.engine.Explain(err))),
	}
}
