package probe_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

func pushedDown(db *testdb.Database, source, target string, rules ...compare.Rule) compare.Config {
	config := compare.Config{
		Source:   db.Table(source),
		Target:   db.Table(target),
		Settings: compare.DefaultSettings("id"),
	}
	config.Source.Pushdown, config.Target.Pushdown, config.Rules = true, true, rules
	return config
}

func mismatches(ctx context.Context, config compare.Config) (counts string, err error) {
	comparison, err := probe.New(probe.Options{}).Compare(ctx, config, probe.CompareOptions{})
	if err != nil {
		return "", err
	}
	defer comparison.Close()
	for _, column := range comparison.Summary().Columns {
		counts += fmt.Sprintf("%s=%d ", column.Name, column.Mismatches)
	}
	return counts, nil
}

// In each column but "same", the server's own "=" or cast to text would find the two values equal, or would not exist.
func TestPushdownIsNotMisledByPostgresTypes(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
		CREATE TYPE mood AS ENUM ('ok');
		CREATE TABLE "a'; b" (id uuid, "fold""ed" text COLLATE loose, padded char(4), span interval, doc json, area box, words text[] COLLATE loose, codes char(4)[], same mood, cash money, term interval);
		CREATE TABLE "A.b" (id uuid, "fold""ed" text COLLATE loose, padded varchar, span interval, doc json, area box, words text[] COLLATE loose, codes varchar[], same text, cash numeric, term text);
		INSERT INTO "a'; b" VALUES (md5('')::uuid, 'ant', 'K9', '1 day', '{"a":1}', '(0,0),(1,4)', '{ant}', '{K9}', 'ok', 1.5, '1 month');
		INSERT INTO "A.b" VALUES (md5('')::uuid, 'ANT', 'K9', '24 hours', '{"a":2}', '(0,0),(2,2)', '{ANT}', '{K9}', 'ok', 1.501, '1 mon')`)
	config := pushedDown(db, "a'; b", "A.b")
	for _, pushed := range []bool{true, false} {
		config.Source.Pushdown, config.Target.Pushdown = pushed, pushed
		got, err := mismatches(t.Context(), config)
		if want := `fold"ed=1 padded=1 span=1 doc=1 area=1 words=1 codes=1 same=0 cash=1 term=1 `; got != want {
			t.Errorf("with pushdown %t: got %q, %v; want %q", pushed, got, err, want)
		}
	}
}

// TRUNCATE hides a table's rows, old and new, from a snapshot that is older than its commit.
func TestTablesThatAreBeingReloadedAreNotTakenForEmpty(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE a (id int PRIMARY KEY, v int); CREATE TABLE b (LIKE a INCLUDING ALL)")
	streamed := compare.Config{Source: db.Table("a"), Target: db.Table("b"), Settings: compare.DefaultSettings("id")}
	digested := streamed
	digested.Target = db.Through(testnet.Proxy(t, db.Address).Address).Table("b")
	for way, c := range map[string]struct {
		config  compare.Config
		readers int
	}{"pushdown": {pushedDown(db, "a", "b"), 1}, "streaming": {streamed, 2}, "digests": {digested, 2}} {
		reload, err := db.DB.Begin()
		if err == nil {
			_, err = reload.Exec("TRUNCATE a, b; INSERT INTO a VALUES (1, 1), (2, 2), (3, 3); " +
				"INSERT INTO b VALUES (1, 1), (2, 2), (3, 0)")
		}
		if err != nil {
			t.Fatal(err)
		}
		result := make(chan string, 1)
		go func() { result <- fmt.Sprint(mismatches(t.Context(), c.config)) }()
		db.Await(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "+
			"wait_event_type = 'Lock'", c.readers)
		if err := reload.Commit(); err != nil {
			t.Fatal(err)
		}
		if got := <-result; got != "v=1 <nil>" {
			t.Errorf("by %s: got %s, want one mismatch", way, got)
		}
	}
}

// onLog calls a function with each line of a log.
type onLog func(line string)

func (f onLog) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func TestPushdownNoticesAKeyRepeatedAfterItsCheck(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE TABLE a AS SELECT 1 AS id; CREATE TABLE b AS SELECT generate_series(1, 2) AS id")
	log := slog.New(slog.NewTextHandler(onLog(func(line string) {
		// then each side has two rows, and there are two pairs
		if strings.Contains(line, "checking the keys of the target") {
			db.Exec(t, "INSERT INTO a VALUES (1)")
		}
	}), nil))
	comparison, err := probe.New(probe.Options{}).Compare(t.Context(), pushedDown(db, "a", "b"),
		probe.CompareOptions{Log: log})
	if err == nil {
		defer comparison.Close()
		t.Fatalf("got %+v", comparison.Summary())
	}
	if !strings.Contains(err.Error(), "the tables changed") {
		t.Error(err)
	}
}

func TestPushdownReadsTextAsTheLocalEngineDoes(t *testing.T) {
	db := testdb.Postgres(t)
	for i, c := range []struct {
		rule               compare.Rule
		targetType, values string
		refused            bool
	}{
		{compare.Rule{DatetimeFormat: "%d/%m/%Y"}, "timestamp", "('5/1/2031', '2031-01-05'), ('29/02/2000', " +
			"'2000-02-29'), ('29/02/2100', NULL), ('31/04/2031', NULL), ('n/a', NULL), ('5/1/2031 ', NULL)", false},
		{compare.Rule{DatetimeFormat: "%Y%m%d %T.%f%z"}, "timestamptz", "('20310105 8:15:00.25+0200', " +
			"'2031-01-05 06:15:00.25Z'), ('20310105 08:15:00-01:30', '2031-01-05 09:45Z'), " +
			"('20310105 08:15:00Z', NULL)", false},
		{compare.Rule{DatetimeFormat: "%F %T"}, "timestamp", "('2031-01-05 08:15:60', '2031-01-05 08:16')", true},
		{compare.Rule{DatetimeFormat: "%d %b %Y"}, "timestamp", "('5 Jan 2031', '2031-01-05')", true},
		{compare.Rule{CastTo: compare.CastDate}, "date", "('0001-1-1', '0001-01-01')", false},
		{compare.Rule{CastTo: compare.CastInt64}, "numeric", "('+007', 7.9), ('-9223372036854775808', " +
			"-9223372036854775808.5)", false},
		{compare.Rule{CastTo: compare.CastFloat64}, "float8", "('.1', 0.1), ('-1E5', -100000)", false},
		{compare.Rule{CaseInsensitive: new(true), WhitespaceMode: compare.TrimBoth}, "text",
			`(E'\u00a0ΟΔΟΣ\t', 'οδος'), ('İ', E'i\u0307')`, false},
		{compare.Rule{RegexReplace: []compare.Replacement{{From: `(?P<n>\d+)-(\d)`, To: `$2\$n$$`}}}, "text",
			`('a12-٣', 'a٣\12$')`, false},
		{compare.Rule{RegexReplace: []compare.Replacement{{From: `a?(ab)?c?`, To: ""}}}, "text", "('ab', 'b')", true},
		{compare.Rule{PadZeros: new(4)}, "bigint", "('-012', -12), ('', 0), ('12345', 12345)", false},
	} {
		source, target := fmt.Sprint("s", i), fmt.Sprint("t", i)
		db.Exec(t, fmt.Sprintf(`CREATE TEMP TABLE pairs (a text, b %s, id serial); INSERT INTO pairs VALUES %s;
			CREATE TABLE %s AS SELECT id, a AS v FROM pairs; CREATE TABLE %s AS SELECT id, b AS v FROM pairs; DROP TABLE pairs`, c.targetType, c.values, source, target))
		c.rule.ColumnNames = []string{"v"}
		config := pushedDown(db, source, target, c.rule)
		got, err := mismatches(t.Context(), config)
		if _, refused := errors.AsType[*compare.ConfigError](err); refused != c.refused || !refused && got != "v=0 " {
			t.Errorf("%s: got %q, %v", c.values, got, err)
		}
		config.Source.Pushdown, config.Target.Pushdown = false, false
		if got, err := mismatches(t.Context(), config); got != "v=0 " {
			t.Errorf("%s, locally: got %q, %v", c.values, got, err)
		}
	}
}

func TestPushdownDoesNotTrustAKeyThatInheritanceCanRepeat(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, `CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE child () INHERITS (a); CREATE TABLE b (id int PRIMARY KEY);
		INSERT INTO a VALUES (7654321); INSERT INTO child VALUES (7654321); INSERT INTO b VALUES (7654321), (2)`)
	_, err := mismatches(t.Context(), pushedDown(db, "a", "b"))
	if fault, ok := errors.AsType[*compare.DataIntegrityError](err); !ok || strings.Contains(fault.Message, "7654321") {
		t.Errorf("want a repeated key, and no value from the server; got %v", err)
	}
}

func TestPushdownNeedsOnlySelect(t *testing.T) {
	db := testdb.Postgres(t)
	role := db.Name + "_reader"
	db.Exec(t, fmt.Sprintf(`CREATE TABLE a AS SELECT 1 AS id, 1 AS v; CREATE TABLE b AS SELECT 1 AS id, 2 AS v;
		CREATE ROLE %[1]s LOGIN PASSWORD 'reads-only'; REVOKE TEMP ON DATABASE %s FROM PUBLIC; GRANT SELECT ON a, b TO %[1]s`, role, db.Name))
	defer db.Exec(t, fmt.Sprintf("DROP OWNED BY %[1]s; DROP ROLE %[1]s", role))
	config := pushedDown(db.With("user", role, "password", "reads-only"), "a", "b")
	config.PushdownSampleRows = 1
	if got, err := mismatches(t.Context(), config); got != "v=1 " {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCancellingPushdownStopsTheServer(t *testing.T) {
	db := testdb.Postgres(t)
	db.Exec(t, "CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(300); CREATE TABLE b AS SELECT 1 AS id")
	awaitSleepers := func(want int) {
		for sleepers, deadline := -1, time.Now().Add(time.Minute); sleepers != want; time.Sleep(10 * time.Millisecond) {
			err := db.DB.QueryRow("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND " +
				"wait_event = 'PgSleep'").Scan(&sleepers)
			if err != nil || time.Now().After(deadline) {
				t.Errorf("%d statements are running, want %d: %v", sleepers, want, err)
				return
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		awaitSleepers(1)
		cancel()
	}()
	if _, err := mismatches(ctx, pushedDown(db, "slow", "b")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	awaitSleepers(0)
}
