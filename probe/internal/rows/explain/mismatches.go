package explain

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// mismatches are the pairs that differ in one column.
type mismatches struct {
	*Result
	rowsql.Mismatches
	column compare.Column
	// position is the column's in the comparison's layout.
	position int
	// stored has at least the column's mismatches.
	stored rowsql.Stored
	// sample has enough of the pairs to choose a cause or a rule by, which is then counted on all.
	sample []pair
}

// A pair is two values that are not NULL, as text.
type pair struct{ source, target string }

const sampleSize = 2000

// mostNearCells bounds the differing cells among which rows with no key are paired, since all are held at once.
const mostNearCells = 5_000_000

// withMismatches calls use with the mismatches of each column that has some. With no key no row is changed,
// so a removed and an added row that differ in one column only stand for a mismatch.
func (r *Result) withMismatches(ctx context.Context, use func([]mismatches) error) error {
	counts := make([]int64, len(r.Plan.Compared))
	for n, column := range r.Summary.Columns {
		counts[n] = column.Mismatches
	}
	near := ""
	cells := (r.Summary.Removed + r.Summary.Added) * int64(len(counts))
	if len(r.Plan.Keys) == 0 && r.Summary.Removed > 0 && r.Summary.Added > 0 && cells > 0 && cells <= mostNearCells {
		near = r.Engine.NewName("near")
		defer r.Drop(ctx, near)
		if err := r.pairNearRows(ctx, near, counts); err != nil {
			return err
		}
	}
	var columns []mismatches
	for n, count := range counts {
		if count > 0 {
			m := mismatches{Result: r, column: r.Plan.Compared[n], position: len(r.Plan.Keys) + n, stored: r.Rows}
			m.Count = count
			columns = append(columns, m)
		}
	}
	if near == "" && len(r.Plan.Compared) > 2*narrowColumns {
		tables, err := r.narrow(ctx, columns)
		defer r.Drop(ctx, tables...)
		if err != nil {
			return err
		}
	}
	for i := range columns {
		m := &columns[i]
		if near == "" {
			m.Mismatches = m.stored.Mismatches(r.Dialect, m.position, m.Count)
		} else {
			m.Mismatches = m.stored.NearMismatches(r.Dialect, near, m.position, m.Count)
		}
	}
	if err := together(ctx, len(columns), func(ctx context.Context, i int) error {
		return columns[i].takeSample(ctx)
	}); err != nil {
		return err
	}
	return use(columns)
}

// together does the jobs of several columns at once, since the engine runs a small statement on one core.
func together(ctx context.Context, jobs int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i := range jobs {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

const narrowColumns = 32

// narrow copies the mismatches of a wide table into tables of a few columns each.
func (r *Result) narrow(ctx context.Context, columns []mismatches) (tables []string, _ error) {
	for some := range slices.Chunk(columns, narrowColumns) {
		table := r.Engine.NewName("narrow")
		tables = append(tables, table)
		var positions []int
		for i := range some {
			some[i].stored.Table = table
			positions = append(positions, some[i].position)
		}
		if err := r.Exec(ctx, "setting mismatches apart", rowsql.Create(table, r.Rows.Narrow(positions))); err != nil {
			return tables, err
		}
	}
	return tables, nil
}

// pairNearRows creates the table of near pairs, and counts each column's.
func (r *Result) pairNearRows(ctx context.Context, table string, counts []int64) error {
	query, err := r.Rows.NearPairs(r.Dialect)
	if err != nil {
		return err
	}
	if err := r.Exec(ctx, "pairing rows that differ in one column", rowsql.Create(table, query)); err != nil {
		return err
	}
	var n, count int64
	return r.Engine.Each(ctx, rowsql.CountNearPairs(table), []any{&n, &count}, func() { counts[n] = count })
}

func (m *mismatches) takeSample(ctx context.Context) error {
	if !m.both(isSpelled) {
		return nil
	}
	var p pair
	err := m.Engine.Each(ctx, m.Sample(sampleSize), []any{&p.source, &p.target}, func() {
		m.sample = append(m.sample, p)
	})
	slices.SortFunc(m.sample, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.target, b.target))
	})
	return err
}

func (m mismatches) isAllSampled() bool { return int64(len(m.sample)) == m.Count }

func (m mismatches) both(is func(model.Kind) bool) bool {
	return is(m.Source.Type.Kind) && is(m.Target.Type.Kind)
}

func (m mismatches) either(is func(model.Kind) bool) bool {
	return is(m.Source.Type.Kind) || is(m.Target.Type.Kind)
}

// textFacing lists the sample with the text as each source, if text faces a type of some kind.
func (m mismatches) textFacing(is func(model.Kind) bool) []pair {
	switch source, target := m.Source.Type.Kind, m.Target.Type.Kind; {
	case isText(source) && is(target):
		return m.sample
	case isText(target) && is(source):
		return swapped(m.sample)
	}
	return nil
}

func swapped(pairs []pair) []pair {
	turned := make([]pair, len(pairs))
	for i, p := range pairs {
		turned[i] = pair{p.target, p.source}
	}
	return turned
}

func isText(kind model.Kind) bool    { return kind == model.String }
func isBoolean(kind model.Kind) bool { return kind == model.Boolean }
func isInstant(kind model.Kind) bool { return kind == model.Date || kind == model.Timestamp }

// Text may hold numbers and times, as in a CSV file.

func mayBeNumber(kind model.Kind) bool { return kind.IsNumeric() || isText(kind) }
func mayBeTime(kind model.Kind) bool   { return isInstant(kind) || kind == model.Time || isText(kind) }

// isSpelled reports whether a value's text says enough to explain it by.
func isSpelled(kind model.Kind) bool { return mayBeNumber(kind) || mayBeTime(kind) || isBoolean(kind) }

// A test picks out some pairs.
type test func(pair) bool

// countIn counts the pairs that pass.
func (t test) countIn(pairs []pair) (count int) {
	for _, p := range pairs {
		if t(p) {
			count++
		}
	}
	return count
}

// A tally counts some pairs, and measures their targets.
type tally struct {
	count             int64
	characters, bytes span
}

func (t *tally) add(target string) {
	t.count++
	t.characters.include(int64(utf8.RuneCountInString(target)), t.count == 1)
	t.bytes.include(int64(len(target)), t.count == 1)
}

type span struct{ least, most int64 }

func (s *span) include(n int64, isFirst bool) {
	if isFirst {
		s.least = n
	}
	s.least, s.most = min(s.least, n), max(s.most, n)
}

// tally counts every pair under the first test that it passes. One more tally is of empty text that faces NULL.
func (m mismatches) tally(ctx context.Context, tests ...test) ([]tally, error) {
	emptyAgainstNull, others := len(tests), len(tests)+1
	classify := func(p pair) int {
		if i := slices.IndexFunc(tests, func(passes test) bool { return passes(p) }); i >= 0 {
			return i
		}
		return others
	}
	tallies := make([]tally, others+1)
	if m.isAllSampled() { // which spares a wide table a statement for each column
		for _, p := range m.sample {
			tallies[classify(p)].add(p.target)
		}
		return tallies[:others], nil
	}
	function, err := m.Engine.Define("driftline_classify", embedded.IntegerFunction(func(args []string) (int64, bool) {
		return int64(classify(pair{args[0], args[1]})), true
	}))
	if err != nil {
		return nil, err
	}
	var i int
	var one tally
	fields := []any{&i, &one.count, &one.characters.least, &one.characters.most, &one.bytes.least, &one.bytes.most}
	query := m.Classify(function, emptyAgainstNull, others)
	return tallies[:others], m.Engine.Each(ctx, query, fields, func() { tallies[i] = one })
}
