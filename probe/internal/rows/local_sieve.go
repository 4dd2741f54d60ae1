package rows

import (
	"context"
	"math"

	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/sieve"
)

// worthSifting is the number of rows from which a sieve saves more than its extra statements cost.
const worthSifting = 50000

// A remainder is what is left to join once the equal pairs are set aside.
type remainder struct {
	query *rowsql.Query
	// isWhole is set while no sieve has narrowed the query.
	isWhole bool
	tables  []string
}

// A sifter is a [sieve.Sieve] or a [sieve.Bag].
type sifter interface {
	Remember(columns []embedded.Vector, passes []bool) error
	SiftTarget(columns []embedded.Vector, passes []bool) error
	SourceSifter() (_ embedded.Predicate, some bool)
	GaveUp() bool
	Proven() bool
	Close()
}

// siftByKey narrows the remainder to the rows that may differ or share a key. Where that does not help,
// it leaves them all.
func (l *local) siftByKey(ctx context.Context, plan compare.Plan, rest *remainder) error {
	if l.sparesSieve {
		l.sparesSieve = false
		return nil
	}
	inputs, ok := l.Dialect.HashInputs(rest.query)
	if !ok || min(l.source.Rows, l.target.Rows) < l.siftFrom || l.tryFirstRows(ctx, plan, rest.query).mostDiffer {
		return nil
	}
	source, target := *inputs[compare.Source], *inputs[compare.Target]
	return withSifter(ctx, l, l.rowsOf(rest.query, compare.Source), source, newSieve, func(sv *sieve.Sieve) error {
		keysOnly := rowsql.HashInput{Unprovable: "false", Keys: source.Keys}
		narrowed, err := l.keepUnsifted(ctx, plan, rest, sv, keysOnly, target)
		if err != nil {
			return err
		}
		err = l.pass(ctx, "proving the equal rows", narrowed.Side(compare.Source), source, sv.Deduct)
		if err == nil && sv.Proven() {
			rest.query, rest.isWhole = narrowed, false
		}
		return err
	})
}

// A foretaste is a quick guess from the first rows of large sides. It changes no result.
type foretaste struct {
	// mostDiffer is set if sifting would be wasted.
	mostDiffer bool
	// ordersDiffer is set if few of those rows pair.
	ordersDiffer bool
}

// tryFirstRows takes enough rows that about a hundred pair, even if the sides are in different orders.
func (l *local) tryFirstRows(ctx context.Context, plan compare.Plan, query *rowsql.Query) foretaste {
	const worthATrial, widest, expectedPairs, mostPairs = 1_000_000, 100, 100, 1000
	rows := max(l.source.Rows, l.target.Rows)
	if rows < worthATrial || len(plan.Keys) == 0 || len(plan.Compared) > widest {
		return foretaste{}
	}
	// Sides that a walk could still line up must show the most pairs.
	first := max(int64(math.Sqrt(float64(rows*expectedPairs))), sieve.LongestReach+4*mostPairs)
	statement, err := query.CountFirstPairs(first, mostPairs)
	var pairs, differing int64
	if err != nil || l.Scan(ctx, "trying the first rows", statement, &pairs, &differing) != nil {
		return foretaste{} // the comparison meets any fault again
	}
	return foretaste{mostDiffer: pairs >= expectedPairs/4 && differing > pairs*3/4, ordersDiffer: pairs < mostPairs}
}

// siftWholeRows narrows the remainder to the rows that may have no equal on the other side.
func (l *local) siftWholeRows(ctx context.Context, plan compare.Plan, rest *remainder) error {
	inputs, ok := l.Dialect.WholeRows(rest.query)
	if !ok || min(l.source.Rows, l.target.Rows) < l.siftFrom {
		return nil
	}
	source, target := *inputs[compare.Source], *inputs[compare.Target]
	return withSifter(ctx, l, l.rowsOf(rest.query, compare.Source), source, newBag, func(bag *sieve.Bag) error {
		narrowed, err := l.keepUnsifted(ctx, plan, rest, bag, source, target)
		if err == nil && bag.Proven() {
			rest.query, rest.isWhole = narrowed, false
		}
		return err
	})
}

// keepUnsifted stores the rows of each side that a sifter passes, and returns the query over those.
func (l *local) keepUnsifted(
	ctx context.Context, plan compare.Plan, rest *remainder, sifter sifter, source, target rowsql.HashInput,
) (*rowsql.Query, error) {
	keep := func(name compare.Side, condition string) (rowsql.Table, error) {
		rows, table := rest.query.Keep(name, condition, l.Engine.NewName("kept"))
		rest.tables = append(rest.tables, table.From)
		return table, l.ExecOnce(ctx, "sifting the "+string(name), rowsql.Create(table.From, rows))
	}
	predicate, err := l.Engine.Define("driftline_sift", embedded.Predicate(sifter.SiftTarget))
	if err != nil {
		return nil, err
	}
	keptTarget, err := keep(compare.Target, target.Call(predicate))
	if err != nil {
		return nil, err
	}
	condition := "false" // which spares reading the source
	if unpaired, some := sifter.SourceSifter(); some {
		if predicate, err = l.Engine.Define("driftline_sift", unpaired); err != nil {
			return nil, err
		}
		condition = source.Call(predicate)
	}
	keptSource, err := keep(compare.Source, condition)
	if err != nil {
		return nil, err
	}
	return rowsql.Compile(plan, l.Dialect, keptSource, keptTarget)
}

// surelyUnique is a quick test that a large side's keys neither repeat nor hold NULL. False is not certain.
func (l *local) surelyUnique(ctx context.Context, query *rowsql.Query, name compare.Side) (bool, error) {
	if l.on(name).Rows < l.siftFrom {
		return false, nil
	}
	return l.surelyUniqueIn(ctx, l.rowsOf(query, name), query.KeyHashInput(name))
}

func (l *local) surelyUniqueIn(ctx context.Context, rows hashedRows, keys rowsql.HashInput) (unique bool, err error) {
	if unique, err = l.areDense(ctx, rows, keys); unique || err != nil {
		return unique, err
	}
	err = withSifter(ctx, l, rows, keys, newSieve, func(sv *sieve.Sieve) error {
		unique = sv.KeysAreUnique()
		return nil
	})
	return unique, err
}

// areDense reports whether the keys are unique numbers that lie close together.
func (l *local) areDense(ctx context.Context, rows hashedRows, keys rowsql.HashInput) (bool, error) {
	release, ok := l.Engine.Reserve(ctx, sieve.DenseSize(rows.count))
	if !ok {
		return false, nil
	}
	defer release()
	dense := sieve.NewDense(rows.count, widths(keys.Keys))
	if dense == nil {
		return false, nil
	}
	err := l.pass(ctx, rows.purpose, rows.SQL, keys, dense.Remember)
	if dense.GaveUp() || embedded.OutOfMemory(err) {
		return false, ctx.Err()
	}
	return err == nil, err
}

func newSieve(rows int64, input rowsql.HashInput) (*sieve.Sieve, error) {
	return sieve.New(rows, widths(input.Keys), widths(input.Values))
}

func newBag(rows int64, input rowsql.HashInput) (*sieve.Bag, error) {
	return sieve.NewBag(rows, widths(input.Keys))
}

// hashedRows are a subquery of at most count rows.
type hashedRows struct {
	SQL, purpose string
	count        int64
}

func (l *local) rowsOf(query *rowsql.Query, name compare.Side) hashedRows {
	return hashedRows{query.Side(name), "hashing the " + string(name), l.on(name).Rows}
}

// withSifter calls use with a sifter that remembers some rows, unless they are too many for memory.
func withSifter[S sifter](
	ctx context.Context, l *local, rows hashedRows, input rowsql.HashInput,
	create func(int64, rowsql.HashInput) (S, error), use func(S) error,
) error {
	release, ok := l.Engine.Reserve(ctx, sieve.Size(rows.count))
	if !ok {
		return nil
	}
	defer release()
	sifter, err := create(rows.count, input)
	if err != nil {
		return compare.ConnectorErrorf("cannot allocate memory: %w; set a lower --memory-limit", redact.NoValues(err))
	}
	defer sifter.Close()
	err = l.pass(ctx, rows.purpose, rows.SQL, input, sifter.Remember)
	if err == nil {
		err = use(sifter)
	}
	if sifter.GaveUp() || embedded.OutOfMemory(err) {
		return ctx.Err()
	}
	return err
}

// pass shows a predicate every row of a subquery.
func (l *local) pass(ctx context.Context, purpose, rows string, input rowsql.HashInput, fn embedded.Predicate) error {
	predicate, err := l.Engine.Define("driftline_hash", fn)
	if err != nil {
		return err
	}
	return l.ExecOnce(ctx, purpose, input.Visit(rows, predicate))
}

func widths(values []rowsql.Value) []int {
	all := make([]int, len(values))
	for i, value := range values {
		all[i] = embedded.Width(value.Type)
	}
	return all
}
