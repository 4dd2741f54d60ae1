package digest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// A localTable is a snapshot of a table with the integers id and v.
type localTable struct {
	Snapshot
	engine *embedded.Engine
	name   string
}

func (l localTable) Table() Table {
	number := func(name string) Column { return Column{Form: Number, SQL: name + "::VARCHAR", Integer: name} }
	return Table{Dialect: here, From: l.name, Columns: []Column{number("id"), number("v")}}
}

func (l localTable) Each(ctx context.Context, query string, use func(row []string)) error {
	return Embedded{l.engine}.Each(ctx, query, use)
}

// splitOf digests two queries, and gives the split with the tables that it was made of.
func splitOf(t *testing.T, keys []string, source, target string) (Split, Pair, *embedded.Engine) {
	t.Helper()
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	if _, err := engine.DB.Exec("CREATE TABLE s AS " + source + "; CREATE TABLE t AS " + target); err != nil {
		t.Fatal(err)
	}
	integer := model.Type{Kind: model.Int64}
	input := compare.Input{Schema: model.Schema{{Name: "id", Type: integer}, {Name: "v", Type: integer}}}
	plan, err := compare.Resolve(compare.DiffSettings(keys...), input, input)
	if err != nil {
		t.Fatal(err)
	}
	pair := Pair{Snapshots: [2]Snapshot{localTable{engine: engine, name: "s"}, localTable{engine: engine, name: "t"}}}
	if pair.Queries, err = Compile(plan, [2]Table{pair.Snapshots[0].Table(), pair.Snapshots[1].Table()}); err != nil {
		t.Fatal(err)
	}
	var sums [2]*Sums
	for side, query := range pair.Queries {
		if sums[side], err = query.Read(t.Context(), pair.Snapshots[side]); err != nil {
			t.Fatal(err)
		}
	}
	split, err := pair.Narrow(t.Context(), Compare(sums[0], sums[1]))
	if err != nil {
		t.Fatal(err)
	}
	return split, pair, engine
}

func TestWhatIsNotFetchedIsEqual(t *testing.T) {
	const rows = "SELECT 10 * i AS id, i % 7 AS v FROM range(-1000, 199000) r(i)"
	const someChanged = "SELECT id, v + (hash(id) % 100 = 0)::INT AS v FROM s WHERE hash(id) % 1000 <> 1"
	for _, c := range []struct {
		name, target string
		keys         []string
		least, most  float64
	}{
		{"equal", "FROM s", []string{"id"}, 0, 0},
		{"one row in a hundred changed", someChanged, []string{"id"}, 0.01, 0.03},
		{"the same with no key", someChanged, nil, 0.01, 0.08},
		{"a key repeats", "FROM s UNION ALL SELECT 70, 0", []string{"id"}, 1e-5, 1e-4},
		{"every row changed", "SELECT id, v + 1 AS v FROM s", []string{"id"}, 1, 1},
	} {
		split, pair, engine := splitOf(t, c.keys, rows, c.target)
		var fetched [2]int64
		var unequal int64
		err := engine.DB.QueryRow(fmt.Sprintf(`WITH a AS (FROM s WHERE NOT %s), b AS (FROM t WHERE NOT %s)
			SELECT (SELECT count(*) FROM s) - (SELECT count(*) FROM a), (SELECT count(*) FROM t) - (SELECT count(*) FROM b),
			(SELECT count(*) FROM ((FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a)))`,
			pair.Queries[0].Within(split), pair.Queries[1].Within(split))).Scan(&fetched[0], &fetched[1], &unequal)
		if err != nil {
			t.Fatal(err)
		}
		if unequal > 0 || fetched != split.Rows || split.Pairs != 200000-fetched[0] {
			t.Errorf("%s: %d rows that differ were left; %v were fetched, not %v", c.name, unequal, fetched, split.Rows)
		}
		if share := split.FetchedShare(); share < c.least || share > c.most {
			t.Errorf("%s: %g of the rows were fetched", c.name, share)
		}
	}
}

func TestAWrongGuessFetchesTheWholeBucket(t *testing.T) {
	sums, guessed := [2]*Sums{new(Sums), new(Sums)}, [2]*Sums{new(Sums), new(Sums)}
	for bucket, hidden := range []uint64{0, 1} {
		sums[0][bucket].sum, guessed[0][bucket].sum = sum{10, [2]uint64{100, 100}}, sum{2, [2]uint64{30, 30}}
		sums[1][bucket].sum, guessed[1][bucket].sum = sum{11, [2]uint64{150, 150 + hidden}}, sum{3, [2]uint64{80, 80}}
	}
	got := splitApartFrom(sums, guessed)
	if !slices.Equal(got.Whole, []int{1}) || got.Pairs != 8 || got.Rows != [2]int64{12, 14} {
		t.Errorf("got %v whole, %d pairs and %v rows", got.Whole, got.Pairs, got.Rows)
	}
}

func TestLanesDifferOnlyWhereTheirFingerprintsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var source, target uint64
		var want []int
		for lane := range lanes {
			shared := r.Uint64N(50 * fingerprints) // enough to carry into the next lane
			own := [2]uint64{r.Uint64N(2) * r.Uint64N(fingerprints), r.Uint64N(2) * r.Uint64N(fingerprints)}
			source += (shared + own[0]) << (lane * laneBits)
			target += (shared + own[1]) << (lane * laneBits)
			if own[0] != own[1] {
				want = append(want, lane)
			}
		}
		if got := differingLanes(source, target); !slices.Equal(got, want) {
			t.Fatalf("%x and %x: got %v, want %v", source, target, got, want)
		}
	}
}
