package probe_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/digesttest"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

func keyedByID(source, target model.Source, rules ...compare.Rule) compare.Config {
	config := compare.Config{Settings: compare.DefaultSettings(), Source: source, Target: target}
	config.PrimaryKeys, config.Rules = []string{"id"}, rules
	return config
}

// Each story has one row that careless digests would take for a match or overlook, among three that do match.
func TestDigestsMissNothing(t *testing.T) {
	pg, my := testdb.Postgres(t), testdb.MySQL(t)
	for i, c := range []struct {
		story, columns, source, target string
		rule                           compare.Rule
		want                           string
	}{
		{"text moves between columns", "a text, b text", "(1, 'no', 'table')", "(1, 'not', 'able')", compare.Rule{},
			"1 differ; digests proved"},
		{"NULL moves between columns",
			"a int, b int", "(1, 5, NULL)", "(1, NULL, 5)", compare.Rule{}, "1 differ; digests proved"},
		{"NULL against empty text", "a text", "(1, NULL)", "(1, '')", compare.Rule{}, "1 differ; digests proved"},
		{"values swap within a bucket", "a int", "(1, 5), (16382, 6)", "(1, 6), (16382, 5)", compare.Rule{},
			"2 differ; digests proved"},
		{"a NULL key", "a int", "(NULL, 5)", "(NULL, 5)", compare.Rule{}, "2 differ; digests proved"},
		{"NULLs that do not match", "a int DEFAULT 0", "(1, NULL)", "(1, NULL)",
			compare.Rule{TreatNullAsEqual: new(false)}, "1 differ; digests proved"},
		{"a key repeats on both sides", "a int", "(1, 5), (1, 5)", "(1, 5), (1, 5)", compare.Rule{}, "not unique"},
		{"the source alone is mapped", "a text", "(1, 'É')", "(1, 'É')", compare.Rule{
			CaseInsensitive: new(true),
			ValueMap:        []compare.Replacement{{From: "é", To: "e"}},
		}, "1 differ; digests proved"},
		{"rules make rows equal", "a text", "(1, ' M'), (2, 'N/A')", "(1, 'MALE  '), (2, NULL)", compare.Rule{
			NullValues: []any{"N/A"}, WhitespaceMode: compare.TrimBoth, CaseInsensitive: new(true),
			ValueMap: []compare.Replacement{{From: "m", To: "male"}},
		}, "0 differ; digests proved 5 rows"},
		{"the sign of zero shows", "a double precision", "(1, '-0')", "(1, 0)",
			compare.Rule{CastTo: compare.CastString}, "1 differ; every row"},
		{"a cast fails on both sides", "a text", "(1, 'x')", "(1, 'x')", compare.Rule{CastTo: compare.CastInt64},
			"cannot make int64"},
		{"a zero date", "a date", "(1, NULL)", "(1, '0000-00-00')", compare.Rule{},
			`"a" of the target holds a value that changes its type`},
		{"most buckets differ", "a int", "(1, 1), (2, 1), (3, 1), (4, 1)", "(1, 2)", compare.Rule{},
			"4 differ; every row is read, without digests, because 4 of 7 buckets differ"},
	} {
		name := fmt.Sprint("t", i)
		for db, rows := range map[*testdb.Database]string{pg: c.source, my: c.target} {
			db.Exec(t, fmt.Sprintf("CREATE TABLE %s (id int, %s); INSERT INTO %[1]s VALUES %[3]s; "+
				"INSERT INTO %[1]s (id) VALUES (7), (8), (9)", name, c.columns, rows))
		}
		c.rule.ColumnNames = []string{"a"}
		result, note := digesttest.Check(t, keyedByID(pg.Table(name), my.Table(name), c.rule))
		if got := fmt.Sprintf("%s%d differ; %s",
			result.Fault, result.Summary.TotalMismatches(), note); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.story, got, c.want)
		}
	}
}

func TestDigestsBetweenTwoPostgresServers(t *testing.T) {
	db := testdb.Postgres(t)
	other := db.Through(testnet.Proxy(t, db.Address).Address)
	var wide []string // more than a function takes
	for i := range 120 {
		wide = append(wide, fmt.Sprintf("i + %d AS n%[1]d", i))
	}
	db.Exec(t, `CREATE TABLE "a.b" AS SELECT i AS id, ARRAY[i, NULL] AS "it's ""%s""", i::money AS m, point(i, 0.1) AS p, `+strings.Join(wide, ", ")+` FROM generate_series(1, 9) i;
		CREATE TABLE copy AS TABLE "a.b"; UPDATE copy SET n119 = 0 WHERE id = 1; UPDATE copy SET "it's ""%s""" = '{2}' WHERE id = 2;
		CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent); INSERT INTO parent VALUES (1), (2), (3); INSERT INTO child VALUES (1)`)
	if result, note := digesttest.Check(t, keyedByID(db.Table("a.b"), other.Table("copy"))); result.Summary.Changed != 2 ||
		!strings.HasPrefix(note, "digests proved 7 rows") {
		t.Errorf("%d changed; %s%s", result.Summary.Changed, note, result.Fault)
	}
	if result, _ := digesttest.Check(t,
		keyedByID(db.Table("parent"), other.Table("parent"))); !strings.Contains(result.Fault, "not unique") {
		t.Errorf("a key that a child table repeats gave %+v", result)
	}
}

// ordersApart makes a table on each server, reached through proxies, in which five of the statuses differ.
func ordersApart(t *testing.T, rows int) (config compare.Config, proxies []*testnet.Server) {
	pg, my := testdb.Postgres(t), testdb.MySQL(t)
	const table = "CREATE TABLE orders (id int PRIMARY KEY, status text, note text); " +
		"INSERT INTO orders SELECT seq, %s, lpad(concat(seq), 320, 'x') FROM " + testdb.Numbers + " WHERE seq <= %d"
	pg.Exec(t, fmt.Sprintf(table, "'M'", rows))
	my.Exec(t, fmt.Sprintf(table, "IF(seq <= 5, 'Male', 'M')", rows))
	proxies = []*testnet.Server{testnet.Proxy(t, pg.Address), testnet.Proxy(t, my.Address)}
	return keyedByID(pg.Through(proxies[0].Address).Table("orders"),
		my.Through(proxies[1].Address).Table("orders")), proxies
}

func TestDigestsLeaveTheRowsOnTheServers(t *testing.T) {
	config, proxies := ordersApart(t, 50_000)
	var read int64
	c, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{
		Progress: func(progress compare.Progress) { read = progress.SourceRows },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if s := c.Summary(); s.Changed != 5 || s.SourceRows != 50_000 || s.TargetRows != 50_000 {
		t.Errorf("got %+v", s)
	}
	if received := proxies[0].Received.Load() + proxies[1].Received.Load(); received > 3<<20 {
		t.Errorf("%d bytes were received, of 32 MB", received)
	}
	// Among the fetched rows alone, M would often be Male.
	explanation, err := c.Suggest(t.Context(), probe.SuggestOptions{})
	if err != nil || len(explanation.Suggestions) != 0 || read != 50_000 {
		t.Errorf("suggested %+v from %d rows: %v", explanation.Suggestions, read, err)
	}
}

func TestAConnectionLostWhileDigestingIsAnError(t *testing.T) {
	config, proxies := ordersApart(t, 5000)
	for i, side := range []compare.Side{compare.Source, compare.Target} {
		proxies[0].CutAfter(1 << 40)
		proxies[i].CutAfter(100_000)
		_, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		if fault, ok := errors.AsType[*compare.ConnectorError](err); !ok || fault.Side != side ||
			!strings.Contains(fault.Message, "was lost") {
			t.Errorf("losing the %s gave %v", side, err)
		}
	}
}
