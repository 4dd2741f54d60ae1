package probe_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

// A route is a way of comparing two tables of one Postgres database, which takes them to one of the three sites.
type route func(source, target string, settings compare.Settings) compare.Config

func everyRoute(t *testing.T, db *testdb.Database) map[string]route {
	other := db.Through(testnet.Proxy(t, db.Address).Address)
	between := func(from, to *testdb.Database, pushdown bool) route {
		return func(source, target string, settings compare.Settings) compare.Config {
			config := compare.Config{Source: from.Table(source), Target: to.Table(target), Settings: settings}
			config.Source.Pushdown = pushdown
			return config
		}
	}
	return map[string]route{
		"here":     between(db, db, false),
		"pushdown": between(db, db, true),
		"digests":  between(db, other, false),
	}
}

func compared(t *testing.T, config compare.Config) *probe.Comparison {
	t.Helper()
	c, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func counts(s compare.Summary) string {
	return fmt.Sprintf("+%d -%d ~%d", s.Added, s.Removed, s.Changed)
}

func keyless() compare.Settings {
	settings := compare.DiffSettings()
	settings.InferKeys = false
	return settings
}

// randomRows draws from so few values that keys and whole rows repeat. Key 0 stands for NULL.
func randomRows(r *rand.Rand) (rows [][2]int, values string) {
	tuples := []string{}
	for range 1 + r.IntN(12) {
		row := [2]int{r.IntN(6), r.IntN(3)}
		rows = append(rows, row)
		tuples = append(tuples, fmt.Sprintf("(nullif(%d, 0), nullif(%d, 0))", row[0], row[1]))
	}
	return rows, strings.Join(tuples, ", ")
}

// byHand cancels equal rows, and then pairs the keys that have one row left on each side.
func byHand(source, target [][2]int, keyed bool) (want compare.Summary) {
	surplus := map[[2]int]int64{}
	var left, copies [2][6]int64
	for side, rows := range [][][2]int{source, target} {
		for _, row := range rows {
			surplus[row] += int64(1 - 2*side)
			copies[side][row[0]]++
		}
	}
	for row, n := range surplus {
		left[0][row[0]] += max(n, 0)
		left[1][row[0]] += max(-n, 0)
	}
	for key := range left[0] {
		if keyed && key > 0 && left[0][key] == 1 && left[1][key] == 1 {
			want.Changed++
		} else {
			want.Removed += left[0][key]
			want.Added += left[1][key]
		}
		if keyed && key > 0 {
			want.RepeatedKeys.Source += min(1, copies[0][key]/2)
			want.RepeatedKeys.Target += min(1, copies[1][key]/2)
		}
	}
	return want
}

func TestEverySiteCancelsEqualRows(t *testing.T) {
	db := testdb.Postgres(t)
	routes := everyRoute(t, db)
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 7))
		source, sourceValues := randomRows(r)
		target, targetValues := randomRows(r)
		// Enough rows match for digests to be worth it.
		const create = "CREATE TABLE %s (id int, v int); INSERT INTO %[1]s VALUES %s; " +
			"INSERT INTO %[1]s SELECT n, n FROM generate_series(10, 60) n"
		from, to := fmt.Sprint("s", seed), fmt.Sprint("t", seed)
		db.Exec(t, fmt.Sprintf(create, from, sourceValues), fmt.Sprintf(create, to, targetValues))
		for name, route := range routes {
			for _, settings := range []compare.Settings{compare.DiffSettings("id"), keyless()} {
				settings.PushdownSampleRows = 50
				got := compared(t, route(from, to, settings)).Summary()
				want := byHand(source, target, len(settings.PrimaryKeys) > 0)
				if counts(got) != counts(want) || got.RepeatedKeys != want.RepeatedKeys {
					t.Errorf("seed %d, %s, key %q: got %s %v, want %s %v", seed, name, settings.PrimaryKeys,
						counts(got), got.RepeatedKeys, counts(want), want.RepeatedKeys)
				}
				if len(got.Keys) == 0 && len(got.Examples) != int(min(3, got.Added)+min(3, got.Removed)) {
					t.Errorf("seed %d, %s: %s gave %d examples", seed, name, counts(got), len(got.Examples))
				}
			}
		}
	}
}

func TestEverySiteChoosesTheSameKey(t *testing.T) {
	db := testdb.Postgres(t)
	routes := everyRoute(t, db)
	for i, c := range []struct{ columns, row, change, want string }{
		{"a int, b int, PRIMARY KEY (b, a)", "n, 1", "", "[b a] primary_key"},
		{"a int, b int UNIQUE", "n, n", "", "[b] unique_key"},
		{"a int, order_id text", "n, n", "", "[order_id] unique_column"},
		{"a float8, b int", "n, n", "", "[b] unique_column"},
		{"id int, b int", "n, n", "UPDATE %s SET id = 1 WHERE b = 12000", "[b] unique_column"}, // past the sample
		{"id int, b int", "n, n", "UPDATE %s SET id = NULL WHERE b = 5", "[b] unique_column"},
		{"a int, b int", "n / 2, n % 2", "", "[] none"},
	} {
		from, to := fmt.Sprint("s", i), fmt.Sprint("t", i)
		for _, name := range []string{from, to} {
			db.Exec(t, fmt.Sprintf("CREATE TABLE %s (%s); INSERT INTO %[1]s SELECT %[3]s FROM generate_series(1, 12000) n",
				name, c.columns, c.row))
		}
		if c.change != "" {
			db.Exec(t, fmt.Sprintf(c.change, to))
		}
		for name, route := range routes {
			got := compared(t, route(from, to, compare.DiffSettings())).Summary()
			if key := fmt.Sprint(got.Keys, " ", got.KeyChoice); key != c.want || got.IsMatch() != (c.change == "") {
				t.Errorf("%s, %s: got %s and %s, want %s", c.columns, name, key, counts(got), c.want)
			}
		}
	}
}

func TestEverySiteCountsWhatARuleForgave(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE s AS SELECT n AS id, 'oslo' AS city, 1.0 AS fee FROM generate_series(1, 20) n;
		CREATE TABLE t AS TABLE s;
		UPDATE t SET city = 'OSLO' WHERE id <= 3; UPDATE t SET city = 'Lima' WHERE id = 4;
		UPDATE t SET fee = 1.001 WHERE id IN (4, 5)`)
	settings := compare.DiffSettings("id")
	settings.Rules = []compare.Rule{
		{ColumnNames: []string{"city"}, CaseInsensitive: new(true)},
		{ColumnNames: []string{"fee"}, AbsoluteTolerance: new(0.01)},
	}
	for name, route := range everyRoute(t, db) {
		summary := compared(t, route("s", "t", settings)).Summary()
		got := counts(summary)
		for _, rule := range summary.Forgiven {
			if rule.Cells != nil {
				got += fmt.Sprint(" ", rule.Settings, *rule.Cells)
			}
		}
		if want := "+0 -0 ~1 [case_insensitive] 3 [absolute_tolerance] 2"; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestRowsThatMatchOnlyByARuleAreCountedWithNoKey(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE s AS SELECT 'oslo' || n / 2 AS city FROM generate_series(1, 20) n;
		CREATE TABLE t AS SELECT CASE city WHEN 'oslo3' THEN 'OSLO3' ELSE city END AS city FROM s`)
	settings := keyless()
	settings.Rules = []compare.Rule{{ColumnNames: []string{"city"}, CaseInsensitive: new(true)}}
	for name, route := range everyRoute(t, db) {
		c := compared(t, route("s", "t", settings))
		got := c.Summary()
		rows, _, err := c.Rows(t.Context(), compare.RowFilter{Text: "oslo"}, 0, 10)
		if !got.IsMatch() || *got.Forgiven[0].Cells != 2 || len(rows) > 0 || err != nil {
			t.Errorf("%s: got %s, %d forgiven, %d rows and %v", name, counts(got), *got.Forgiven[0].Cells, len(rows), err)
		}
	}
}

func TestABaselineAcceptsOneCopyForEachEntry(t *testing.T) {
	for _, settings := range []compare.Settings{compare.DiffSettings("id"), keyless()} {
		db := anydb.New(t, "sqlite")
		db.Exec(t, "CREATE TABLE s (id int, v text); INSERT INTO s VALUES (1, 'a'); "+
			"CREATE TABLE t AS SELECT * FROM s; INSERT INTO t VALUES (1, 'a')")
		config := compare.Config{Source: db.Table("s"), Target: db.Table("t"), Settings: settings}
		baseline, err := compared(t, config).Baseline(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		db.Exec(t, "INSERT INTO t VALUES (1, 'a')")
		later := compared(t, config)
		if err := later.Accept(t.Context(), baseline); err != nil {
			t.Fatal(err)
		}
		if got := later.Summary(); counts(got) != "+1 -0 ~0" || got.Accepted != 1 {
			t.Errorf("key %q: got %s, and %d accepted", settings.PrimaryKeys, counts(got), got.Accepted)
		}
	}
}

func TestAPinnedNullDoesNotAcceptOtherValuesAtAnySite(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE s AS SELECT n AS id, nullif(n, 1) AS v FROM generate_series(1, 9) n; CREATE TABLE t AS TABLE s")
	settings := compare.DefaultSettings("id")
	settings.DefaultTreatNullAsEqual = false
	routes := everyRoute(t, db)
	baseline, err := compared(t, routes["here"]("s", "t", settings)).Baseline(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"+0 -0 ~0", "+0 -0 ~1"} {
		for name, route := range routes {
			c := compared(t, route("s", "t", settings))
			if err := c.Accept(t.Context(), baseline); err != nil || counts(c.Summary()) != want {
				t.Errorf("%s: got %s, %v; want %s", name, counts(c.Summary()), err, want)
			}
		}
		db.Exec(t, "UPDATE t SET v = 5 WHERE id = 1")
	}
}

func TestPushdownComparesTheWidestTable(t *testing.T) {
	db := testdb.Postgres(t)
	var columns strings.Builder
	for i := range 1599 {
		fmt.Fprintf(&columns, ", c%d int", i)
	}
	db.Exec(t, "CREATE TABLE s (id int PRIMARY KEY"+columns.String()+`);
		INSERT INTO s (id, c0, c1598) SELECT n, n, n FROM generate_series(1, 5) n;
		CREATE TABLE t (LIKE s INCLUDING ALL); INSERT INTO t SELECT * FROM s WHERE id < 5;
		UPDATE t SET c0 = 0 WHERE id IN (1, 2); UPDATE t SET c1598 = 0 WHERE id IN (2, 3)`)
	config := everyRoute(t, db)["pushdown"]("s", "t", compare.DefaultSettings("id"))
	config.PushdownSampleRows = 1
	c := compared(t, config)
	got := c.Summary()
	if counts(got) != "+0 -1 ~3" || got.Columns[0].Mismatches != 2 || got.Columns[1598].Mismatches != 2 {
		t.Fatalf("got %s", counts(got))
	}
	if cells := got.Examples[0].Cells; !cells[0].Differs || cells[1598].Differs || cells[1598].Target.Text != "1" {
		t.Errorf("the sample has %+v and %+v", cells[0], cells[1598])
	}
	if written, err := c.WriteDiscrepancies(t.Context(), t.TempDir(), model.FormatCSV); err != nil || len(written) != 3 {
		t.Errorf("wrote %q: %v", written, err)
	}

	config.Settings = keyless()
	_, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
	if fault, ok := errors.AsType[*compare.ConfigError](err); !ok || !strings.Contains(fault.Message, "1600 columns") {
		t.Errorf("with no key: got %v", err)
	}
}

func TestWithNoKeyANoteNamesTheColumnsThatDiffer(t *testing.T) {
	db := anydb.New(t, "sqlite")
	db.Exec(t, "CREATE TABLE s (a int, b text, c int); INSERT INTO s VALUES (1, 'x', 5), (1, 'y', NULL), (2, 'x', 5); "+
		"CREATE TABLE t AS SELECT a, upper(b) AS b, c FROM s")
	got := compared(t, compare.Config{Source: db.Table("s"), Target: db.Table("t"), Settings: keyless()}).Summary()
	if len(got.Notes) != 1 || !strings.HasSuffix(got.Notes[0], `except in "b"`) {
		t.Errorf("got %q", got.Notes)
	}
}

func TestLargeCellsAreComparedInLittleMemory(t *testing.T) {
	db := anydb.New(t, "duckdb")
	db.Exec(t, `CREATE TABLE s AS SELECT n AS id, n || repeat('x', 400000) AS v FROM range(120) r(n);
		CREATE TABLE t AS SELECT id, v || CASE WHEN id % 40 = 0 THEN '!' ELSE '' END AS v FROM s WHERE id > 0`)
	for want, settings := range map[string]compare.Settings{
		"+0 -1 ~2": compare.DiffSettings("id"),
		"+2 -3 ~0": keyless(),
	} {
		config := compare.Config{Source: db.Table("s"), Target: db.Table("t"), Settings: settings}
		c, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{MemoryLimit: 200 << 20})
		if err != nil {
			t.Fatal(err)
		}
		if got := counts(c.Summary()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		_ = c.Close()
	}
}

func TestEverySitePairsKeysOfTwoFloatTypes(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE s AS SELECT (n / 4.0)::real AS id, n FROM generate_series(1, 9) n;
		CREATE TABLE t AS SELECT id::float8, least(n, 8) AS n FROM s`)
	for name, route := range everyRoute(t, db) {
		config := route("s", "t", compare.DiffSettings("id"))
		config.PushdownSampleRows = 1
		if got := compared(t, config).Summary(); counts(got) != "+0 -0 ~1" || got.Examples[0].Key[0].Text != "2.25" {
			t.Errorf("%s: got %s, such as %v", name, counts(got), got.Examples)
		}
	}
}
