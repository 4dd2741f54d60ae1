package ui

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

func (s *story) idle() *story { return s.wait(time.Hour).finish() }

func TestNewFilesAppearAndRemovedOnesGo(t *testing.T) {
	p := newProject(t)
	s := p.open()
	p.sql("shop.sqlite", "CREATE TABLE orders (id INTEGER); CREATE TABLE stock (sku TEXT)")
	p.record("orders", "shop.sqlite#orders")
	s.idle().press("1").see("= orders equal", "exit 0")

	// Only what is new is probed, so this drift waits for a recheck.
	p.sql("shop.sqlite", "ALTER TABLE orders ADD note TEXT")
	p.record("stock", "shop.sqlite#stock")
	s.idle().see("= stock equal", "= orders equal")

	p.write("old.csv", "id\n1\n")
	p.write("new.csv", "id\n2\n")
	p.write("sub/veridelta.yaml", "source: {path: ../old.csv}\ntarget: {path: ../new.csv}\nprimary_keys: [id]\n")
	p.write("sqlload.toml", "not toml")
	s.idle().press("3").see("ERROR sqlload.toml")
	s.press("4").see("starts only when you ask").press("enter").see("1 comparison differs", "exit 3")
	p.write("veridelta_more.yaml", "source: {path: old.csv}\ntarget: {path: old.csv}\nprimary_keys: [id]\n")
	s.idle().see("Differing rows").press("esc").see("2 differ", "not run")

	for _, path := range []string{"sub", "sqlload.toml", ".driftline/orders.yaml"} {
		p.must(os.RemoveAll(path))
	}
	s.idle().miss("differ", "problem").press("1").see("= stock", "exit 0").miss("orders")
	p.must(os.RemoveAll(".driftline"))
	s.press("R").miss("stock", "unreadable")
}

func TestANewDBTProjectIsFound(t *testing.T) {
	p := dbtProject(t)
	p.must(os.Rename("dbt_project.yml", "away"))
	s := p.open().miss("app.orders")
	p.must(os.Rename("away", "dbt_project.yml"))
	s.idle().press("1").see("= app.orders").press("3").see("OK revenue")
	p.must(os.Remove("dbt_project.yml"))
	s.idle().miss("revenue").press("1").miss("app.orders")
}

// heard returns what the terminal was sent since it was last asked.
func (s *story) heard() (raw string) {
	raw, s.raw = s.raw, ""
	return raw
}

func TestAWatchRingsAndNotifiesWhenAVerdictChanges(t *testing.T) {
	p := shopProject(t)
	opts := p.here()
	opts.Watch = time.Minute
	s := p.start(opts).finish()
	want := func(news string) {
		t.Helper()
		if news != "" {
			news = "\a\x1b]9;driftline: " + news + "\a"
		}
		if got := s.idle().heard(); got != news {
			t.Errorf("got %q, want %q", got, news)
		}
	}
	want("")
	p.must(os.Rename("web.offline", "web.sqlite"))
	want("clicks equal")
	s.see("clicks equal")
	want("")
	p.sql("shop.sqlite", "ALTER TABLE stock ADD bin TEXT") // it had changed already
	want("stock changed ^sku +bin")
	p.write("sqlload.toml", "not toml")
	want("sqlload.toml ERROR")
	p.must(os.Remove("sqlload.toml"))
	want("sqlload.toml no longer fails")

	p.sql("web.sqlite", "ALTER TABLE clicks ADD \"a\a\x1b]0;b\u009c\n\" TEXT")
	if got := s.idle().heard(); strings.Count(got, "\a") != 2 || strings.Count(got, "\x1b") != 1 ||
		strings.ContainsAny(got, "\u009c\n") || !strings.Contains(got, `a\a\x1b]0;b`) {
		t.Errorf("a column's name drives the terminal: %q", got)
	}

	p.must(os.Rename("web.sqlite", "web.offline"))
	if s.press("R").heard() != "" {
		t.Error("the user who asked for a check is there to see it")
	}
	p.must(os.Rename("shop.sqlite", "shop.offline"))
	want("audit unreachable, customers unreachable, orders unreachable, and 2 more")
}

func TestANotificationNamesTheTablesOfAnEntryThatHasSeveral(t *testing.T) {
	p := newProject(t)
	p.sql("shop.sqlite", "CREATE TABLE orders (id INT); CREATE TABLE stock (id INT); CREATE TABLE audit (id INT)")
	p.record("shop", "shop.sqlite#*")
	opts := p.here()
	opts.Watch = time.Minute
	s := p.start(opts).finish()
	for _, step := range [][2]string{
		{"ALTER TABLE orders ADD at TEXT", "shop changed (orders +at)"},
		{"ALTER TABLE orders DROP at; ALTER TABLE stock ADD at TEXT", "shop changed (stock +at)"},
		{"ALTER TABLE audit ADD at TEXT", "shop changed (audit +at) (stock +at)"},
	} {
		p.sql("shop.sqlite", step[0])
		if got, want := s.idle().heard(), "\a\x1b]9;driftline: "+step[1]+"\a"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnIdleExplorerHoldsNothingOnPostgres(t *testing.T) {
	server := os.Getenv("DRIFTLINE_TEST_POSTGRES")
	switch {
	case server == "" && os.Getenv("CI") != "":
		t.Fatal("DRIFTLINE_TEST_POSTGRES is not set")
	case server == "":
		t.Skip("DRIFTLINE_TEST_POSTGRES is not set")
	}
	p := newProject(t)
	admin, err := pgx.Connect(t.Context(), server)
	p.must(err)
	defer admin.Close(t.Context())
	name := fmt.Sprintf("neighbour_%d", os.Getpid())
	_, err = admin.Exec(t.Context(), fmt.Sprintf(`CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.old AS SELECT 1 AS id, 'a' AS v;
		CREATE TABLE %[1]s.new AS SELECT 1 AS id, 'A' AS v`, name))
	p.must(err)
	defer func() { _, _ = admin.Exec(t.Context(), "DROP SCHEMA "+name+" CASCADE") }()
	address, err := url.Parse(server)
	p.must(err)
	query := address.Query()
	query.Set("application_name", name)
	address.RawQuery = query.Encode()
	holdsNothing := func(after string) {
		t.Helper()
		// A server ends a session a moment after its client has gone.
		for open, deadline := 1, time.Now().Add(30*time.Second); open > 0; time.Sleep(10 * time.Millisecond) {
			p.must(admin.QueryRow(t.Context(),
				"SELECT count(*) FROM pg_stat_activity WHERE application_name = $1", name).Scan(&open))
			if time.Now().After(deadline) {
				t.Fatalf("%d connections are open after %s", open, after)
			}
		}
	}

	p.record("old", address.String()+"#"+name+".old")
	s := p.open().see("= old equal")
	holdsNothing("a sweep")
	s.send(keyNamed("R")).press("x")
	holdsNothing("a sweep that was cancelled")
	for _, pushdown := range []bool{false, true} {
		side := func(table string) string {
			return fmt.Sprintf("{type: database, uri: %q, table: %s.%s, pushdown: %t}", address, name, table, pushdown)
		}
		p.write("veridelta.yaml", fmt.Sprintf("{source: %s, target: %s, primary_keys: [id]}", side("old"), side("new")))
		s.idle().press("4 r").see("~1 changed").press("e esc")
		holdsNothing(fmt.Sprint("a comparison with pushdown ", pushdown))
	}
}
