package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/local"
	"driftline/probe/internal/rowsql"
)

// sides are two datasets, attached to a local engine. Any number of settings can be run on them.
type sides struct {
	engine         *local.Engine
	dialect        *rowsql.Embedded
	source, target side
	log            *slog.Logger
	// pushdown says why the rows must stay in their database, if they must. Then
	// server, unless that database is DuckDB, runs the statements, and neither side has rows.
	pushdown string
	server   *server
	// noDigest has every row read; otherwise digests may leave matching rows on their servers.
	noDigest bool
	digests  digestRun
	// siftFrom is how many rows a side needs for a sieve to be used.
	siftFrom int64

	mu       sync.Mutex
	progress compare.Progress
	report   func(compare.Progress)
}

type side struct {
	local.Relation
	origin model.Source
	label  string
	conn   driver.Conn // open for as long as the engine may read through it
}

func openSides(ctx context.Context, opts CompareOptions) (*sides, error) {
	engine, err := local.Open(ctx, local.Options{MemoryLimit: opts.MemoryLimit})
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), &compare.ConnectorError{Message: "cannot start the row engine: " + err.Error()})
	}
	return &sides{engine: engine, dialect: rowsql.NewEmbedded(engine), siftFrom: worthSifting, noDigest: opts.NoDigest, report: opts.Progress, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler))}, nil
}

func (s *sides) on(name compare.Side) *side {
	if name == compare.Source {
		return &s.source
	}
	return &s.target
}

func (s *sides) close() error {
	err := s.engine.Close()
	s.hangUp()
	return err
}

func (s *sides) hangUp() {
	for _, name := range rowsql.BothSides {
		if side := s.on(name); side.conn != nil {
			_ = side.conn.Close() // nothing was written, so nothing is lost
			side.conn = nil
		}
	}
}

func (s *sides) redact(text string) string {
	return s.source.origin.Redact(s.target.origin.Redact(text))
}

// describe names a side in a message.
func (s *sides) describe(name compare.Side) string {
	if label := s.on(name).label; label != "" {
		return fmt.Sprintf("the %s (%s)", name, label)
	}
	return "the " + string(name)
}

// advance changes the progress and reports it.
func (s *sides) advance(change func(*compare.Progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(&s.progress); s.report != nil {
		s.report(s.progress)
	}
}

func (s *sides) begin(stage string) { s.advance(func(p *compare.Progress) { p.Stage = stage }) }

func (s *sides) name(config compare.Config) {
	s.source.origin, s.target.origin = config.Source, config.Target
	s.source.label, s.target.label = config.Source.String(), config.Target.String()
}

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
	return s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (local.Relation, error) {
		request := driver.AttachRequest{SchemaOnly: schemaOnly, Progress: progress}
		if len(config.PrimaryKeys) > 0 {
			request.HasKeys = func(header []string) bool { return config.FindsKeys(name, header) }
		}
		return p.attachSide(ctx, s, name, request)
	})
}

func (p *Prober) attachSide(ctx context.Context, s *sides, name compare.Side, request driver.AttachRequest) (local.Relation, error) {
	rows, err := p.openRows(ctx, s.on(name))
	if err != nil {
		return local.Relation{}, err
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
func (s *sides) load(ctx context.Context, read func(ctx context.Context, name compare.Side, progress func(int64)) (local.Relation, error)) error {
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

func (s *sides) loadSide(ctx context.Context, name compare.Side, read func(context.Context, compare.Side, func(int64)) (local.Relation, error)) (err error) {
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
		s.log.InfoContext(ctx, fmt.Sprintf("opened %s in %.3f s: %d columns", s.describe(name), time.Since(start).Seconds(), len(side.Columns)))
	}
	return err
}

// blame reports that a side could not be read.
func (s *sides) blame(name compare.Side, err error) error {
	if config, ok := errors.AsType[*compare.ConfigError](err); ok {
		return config
	}
	return &compare.ConnectorError{Side: name, Message: s.redact(fmt.Sprintf("cannot read %s: %s", s.describe(name), s.engine.Explain(err)))}
}

// input is what a plan needs to know of the side.
func (s *side) input() compare.Input {
	input := compare.Input{Schema: s.Schema(), Label: s.label, Untyped: s.Untyped, Digits: map[string]bool{}}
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
			table.Columns[operand.Index] = "CAST(NULL AS " + local.StorageType(operand.Read) + ")"
		case operand.Read.Kind == model.String && s.Columns[operand.Index].DigitsSQL != "":
			table.Columns[operand.Index] = s.Columns[operand.Index].DigitsSQL
		default:
			table.Columns[operand.Index] = s.Columns[operand.Index].SQL
		}
	}
	return table
}
