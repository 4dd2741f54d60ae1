package rows

import (
	"context"
	"fmt"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/sieve"
)

// worthSifting is the number of rows from which a sieve saves more than its extra statements cost.
const worthSifting = 50000

// A remainder is what is left to join once the equal pairs are set aside.
type remainder struct {
	query  *rowsql.Query
	tables []string
}

// sift narrows a query to the rows that may differ. Where that does not help, it leaves them all.
func (l *local) sift(ctx context.Context, plan compare.Plan, whole *rowsql.Query) (rest remainder, err error) {
	rest.query = whole
	likenesses, ok := l.Dialect.Likenesses(whole)
	if !ok || l.target.Rows < l.siftFrom {
		return rest, nil
	}
	source, target := *likenesses[compare.Source], *likenesses[compare.Target]
	err = l.withSieve(ctx, whole, compare.Source, source, func(sv *sieve.Sieve) error {
		var kept [2]rowsql.Table
		keep := func(
			name compare.Side, likeness rowsql.Likeness, pass embedded.Predicate, passesSome bool,
		) (rowsql.Table, error) {
			predicate, err := l.Engine.DefinePredicate("driftline_sift", pass)
			if err != nil {
				return rowsql.Table{}, err
			}
			condition := likeness.Call(predicate)
			if !passesSome {
				condition = "false" // which spares reading the side
			}
			rows, table := whole.Keep(name, condition, l.Engine.NewName("kept"))
			rest.tables = append(rest.tables, table.From)
			return table, l.ExecOnce(ctx, "sifting the "+string(name), rowsql.Create(table.From, rows))
		}
		if kept[1], err = keep(compare.Target, target, sv.SiftTarget, true); err != nil {
			return err
		}
		unpaired, some := sv.SourceSifter()
		if kept[0], err = keep(compare.Source, rowsql.Likeness{Doubt: "false", Keys: source.Keys}, unpaired,
			some); err != nil {
			return err
		}
		narrowed, err := rowsql.Compile(plan, l.Dialect, kept[0], kept[1])
		if err != nil {
			return err
		}
		err = l.pass(ctx, "proving the equal rows", narrowed.Side(compare.Source), source, sv.Deduct)
		if err == nil && sv.Proven() {
			rest.query = narrowed
		}
		return err
	})
	return rest, err
}

// surelyUnique is a quick test of a large side's keys. False is not certain.
func (l *local) surelyUnique(ctx context.Context, query *rowsql.Query, name compare.Side) (unique bool, err error) {
	err = l.withSieve(ctx, query, name, rowsql.Likeness{Doubt: "false", Keys: query.KeyBytes(name)}, func(
		sv *sieve.Sieve,
	) error {
		unique = sv.KeysAreUnique()
		return nil
	})
	return unique, err
}

// withSieve calls use with a sieve that remembers a side, unless the side is too small to need one or too
// large for memory.
func (l *local) withSieve(
	ctx context.Context, query *rowsql.Query, name compare.Side, likeness rowsql.Likeness, use func(*sieve.Sieve) error,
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
	sv, err := sieve.New(rows, widths(likeness.Keys), widths(likeness.Values))
	if err != nil {
		return fmt.Errorf("cannot allocate memory: %w; set a lower --memory-limit", err)
	}
	defer sv.Close()
	if err = l.pass(ctx, "hashing the "+string(name), query.Side(name), likeness, sv.Remember); err == nil {
		err = use(sv)
	}
	if sv.GaveUp() || embedded.OutOfMemory(err) {
		return ctx.Err()
	}
	return err
}

// pass shows a predicate every row of a subquery.
func (l *local) pass(ctx context.Context, purpose, rows string, likeness rowsql.Likeness, fn embedded.Predicate) error {
	predicate, err := l.Engine.DefinePredicate("driftline_hash", fn)
	if err != nil {
		return err
	}
	return l.ExecOnce(ctx, purpose, likeness.Visit(rows, predicate))
}

func widths(values []rowsql.Value) []int {
	all := make([]int, len(values))
	for i, value := range values {
		all[i] = embedded.Width(value.Type)
	}
	return all
}
