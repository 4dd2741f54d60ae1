package rows

import (
	"context"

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
	inputs, ok := l.Dialect.HashInputs(rest.query)
	if !ok || l.target.Rows < l.siftFrom {
		return nil
	}
	source, target := *inputs[compare.Source], *inputs[compare.Target]
	return withSifter(ctx, l, rest.query, compare.Source, source, newSieve, func(sv *sieve.Sieve) error {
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

// siftWholeRows narrows the remainder to the rows that may have no equal on the other side.
func (l *local) siftWholeRows(ctx context.Context, plan compare.Plan, rest *remainder) error {
	inputs, ok := l.Dialect.WholeRows(rest.query)
	if !ok || l.target.Rows < l.siftFrom {
		return nil
	}
	source, target := *inputs[compare.Source], *inputs[compare.Target]
	return withSifter(ctx, l, rest.query, compare.Source, source, newBag, func(bag *sieve.Bag) error {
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
	predicate, err := l.Engine.DefinePredicate("driftline_sift", sifter.SiftTarget)
	if err != nil {
		return nil, err
	}
	keptTarget, err := keep(compare.Target, target.Call(predicate))
	if err != nil {
		return nil, err
	}
	condition := "false" // which spares reading the source
	if unpaired, some := sifter.SourceSifter(); some {
		if predicate, err = l.Engine.DefinePredicate("driftline_sift", unpaired); err != nil {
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
func (l *local) surelyUnique(ctx context.Context, query *rowsql.Query, name compare.Side) (unique bool, err error) {
	err = withSifter(ctx, l, query, name, query.KeyHashInput(name), newSieve, func(sv *sieve.Sieve) error {
		unique = sv.KeysAreUnique()
		return nil
	})
	return unique, err
}

func newSieve(rows int64, input rowsql.HashInput) (*sieve.Sieve, error) {
	return sieve.New(rows, widths(input.Keys), widths(input.Values))
}

func newBag(rows int64, input rowsql.HashInput) (*sieve.Bag, error) {
	return sieve.NewBag(rows, widths(input.Keys))
}

// withSifter calls use with a sifter that remembers a side, unless the side is too small to need one or too
// large for memory.
func withSifter[S sifter](
	ctx context.Context, l *local, query *rowsql.Query, name compare.Side, input rowsql.HashInput,
	create func(int64, rowsql.HashInput) (S, error), use func(S) error,
) error {
	rows := l.on(name).Rows
	if rows < l.siftFrom {
		return nil
	}
	release, ok := l.Engine.Reserve(ctx, sieve.Size(rows))
	if !ok {
		return nil
	}
	defer release()
	sifter, err := create(rows, input)
	if err != nil {
		return compare.ConnectorErrorf("cannot allocate memory: %w; set a lower --memory-limit", redact.NoValues(err))
	}
	defer sifter.Close()
	err = l.pass(ctx, "hashing the "+string(name), query.Side(name), input, sifter.Remember)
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
	predicate, err := l.Engine.DefinePredicate("driftline_hash", fn)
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
