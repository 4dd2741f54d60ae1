package probe

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// sides are two datasets, attached to a local engine. Any number of settings can be run on them.
type sides struct {
	engine         *embedded.Engine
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
	embedded.Relation
	origin model.Source
	label  string
	conn   driver.Conn // open for as long as the engine may read through it
}

func openSides(ctx context.Context, opts CompareOptions) (*sides, error) {
	engine, err := embedded.Open(ctx, embedded.Options{MemoryLimit: opts.MemoryLimit})
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(),
			&compare.ConnectorError{Message: "cannot start the row engine: " + err.Error()})
	}
	return &sides{
		engine:   engine,
		dialect:  rowsql.NewEmbedded(engine),
		siftFrom: worthSifting,
		noDigest: opts.NoDigest,
		report:   opts.Progress,
		log:      cmp.Or(opts.Log, slog.New(slog.DiscardHandler)),
	}, nil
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
	change(&s.progress)
	if s.report != nil {
		s.report(s.progress)
	}
}

func (s *sides) begin(stage string) { s.advance(func(p *compare.Progress) { p.Stage = stage }) }

func (s *sides) name(config compare.Config) {
	s.source.origin, s.target.origin = config.Source, config.Target
	s.source.label, s.target.label = config.Source.String(), config.Target.String()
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
