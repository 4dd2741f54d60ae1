package history

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"driftline/model"
)

var rewriteSample = flag.Bool("rewrite-sample", false, "write the sample of the current format")

var (
	start  = time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)
	before = model.Schema{
		{Name: "id", Type: model.Type{Kind: model.Int64}},
		{Name: "region", Type: model.Type{Kind: model.String, Length: 9}},
	}
	after = before[:1]
)

func orders(password string) model.Request {
	return model.Request{Source: model.Source{Table: model.TableName{"public", "orders"}, Connection: model.Connection{
		Engine: model.Postgres, Params: map[string]string{"host": "db", "database": "shop", "password": password},
	}}}
}

func hour(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }

func saw(schema model.Schema, at int) model.Observation {
	return model.Observation{Schema: schema, At: hour(at)}
}

func failed(verdict model.Verdict, at int) model.Observation {
	return model.Observation{Fault: &model.Fault{Verdict: verdict}, At: hour(at)}
}

func newLog(t *testing.T, sweeps ...model.Observation) Log {
	l := Log(filepath.Join(t.TempDir(), "state ?#%", "history.sqlite"))
	appendAll(t, l, sweeps...)
	return l
}

func appendAll(t *testing.T, l Log, sweeps ...model.Observation) {
	t.Helper()
	for i, seen := range sweeps {
		if err := l.Append(t.Context(), []model.Request{orders(fmt.Sprint("hunter", i))},
			[]model.Observation{seen}); err != nil {
			t.Error(err)
		}
	}
}

// spell gives each period of orders as "columns@first-last", in hours.
func spell(t *testing.T, l Log) string {
	t.Helper()
	timelines, err := l.Timelines(t.Context(), []model.Request{orders("")})
	if err != nil {
		t.Fatal(err)
	}
	var periods []string
	for _, p := range timelines[0] {
		periods = append(periods,
			fmt.Sprintf("%s@%v-%v", p.Schema, p.First.Sub(start).Hours(), p.Last.Sub(start).Hours()))
	}
	return strings.Join(periods, "; ")
}

func TestOneReferenceToTwoServersIsTwoSources(t *testing.T) {
	l := newLog(t)
	for _, host := range []string{"staging-db", "production-db"} {
		req := orders("")
		req.Source.Connection.Params["host"] = host
		req.Source.Connection.Hidden = map[string]string{host: "${HOST}"}
		if err := l.Append(t.Context(), []model.Request{req}, []model.Observation{saw(before, 0)}); err != nil {
			t.Fatal(err)
		}
	}
	if names, _, err := l.Sources(t.Context()); fmt.Sprint(names) != "[postgres://${HOST}/shop#public.orders "+
		"postgres://${HOST}/shop#public.orders]" {
		t.Errorf("got %q, %v", names, err)
	}
}

func bytesOf(t *testing.T, l Log) []byte {
	data, err := os.ReadFile(string(l))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var story = []model.Observation{
	saw(before, 0), saw(before, 1), failed(model.Unreachable, 2), saw(after, 3), saw(after, 4),
	failed(model.TableMissing, 5), saw(before, 6),
}

const storyPeriods = "id int64, region string(9)@0-1; id int64@3-4; -@5-5; id int64, region string(9)@6-6"

func TestEachChangeStartsAPeriodAndSilenceNone(t *testing.T) {
	l := newLog(t, story...)
	if got := spell(t, l); got != storyPeriods {
		t.Errorf("got %s", got)
	}
	if bytes.Contains(bytesOf(t, l), []byte("hunter")) {
		t.Error("the history holds a password")
	}
}

func TestSampleOfFormatOneOpens(t *testing.T) {
	const sample = "testdata/v1.sqlite"
	if *rewriteSample {
		if err := os.WriteFile(sample, bytesOf(t, newLog(t, story...)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	l := Log(filepath.Join(t.TempDir(), "copy.sqlite"))
	if err := os.WriteFile(string(l), bytesOf(t, sample), 0o600); err != nil {
		t.Fatal(err)
	}
	appendAll(t, l, saw(before, 7))
	if got, want := spell(t, l), strings.TrimSuffix(storyPeriods, "6")+"7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestGrowsOnlyOnChange(t *testing.T) {
	l := newLog(t, saw(before, 0))
	size := len(bytesOf(t, l))
	for i := range 300 {
		appendAll(t, l, saw(before, i))
	}
	if got := len(bytesOf(t, l)); got != size || spell(t, l) != "id int64, region string(9)@0-299" {
		t.Errorf("grew from %d to %d bytes: %s", size, got, spell(t, l))
	}
}

func TestASlowRunDoesNotUndoANewerOne(t *testing.T) {
	l := newLog(t, saw(before, 0), saw(after, 2), saw(before, 1), saw(after, 1))
	if got := spell(t, l); got != "id int64, region string(9)@0-0; id int64@2-2" {
		t.Errorf("got %s", got)
	}
}

func TestConcurrentRunsShareOnePeriod(t *testing.T) {
	l := newLog(t)
	var running sync.WaitGroup
	for range 6 {
		running.Go(func() { appendAll(t, l, saw(before, 0), saw(before, 1)) })
	}
	running.Wait()
	if got := spell(t, l); got != "id int64, region string(9)@0-1" {
		t.Errorf("got %s", got)
	}
}

func TestAFileThatIsNotOursIsNeverWritten(t *testing.T) {
	execute := func(statement string) func(Log) error {
		return func(l Log) error {
			db, err := sql.Open("sqlite3", string(l))
			if err == nil {
				defer db.Close()
				_, err = db.Exec(statement)
			}
			return err
		}
	}
	for message, spoil := range map[string]func(Log) error{
		"newer driftline":  execute("PRAGMA user_version = 3"),
		"another program":  execute("PRAGMA application_id = 7"),
		"damaged (no such": execute("DROP TABLE periods"),
		"damaged (file is": func(l Log) error {
			return os.WriteFile(string(l), bytes.Repeat([]byte("junk"), 999), 0o600)
		},
		"damaged (databas": func(l Log) error { return os.Truncate(string(l), 5000) },
	} {
		l := Log(filepath.Join(t.TempDir(), "history.sqlite"))
		appendAll(t, l, saw(before, 0))
		if err := spoil(l); err != nil {
			t.Fatal(err)
		}
		spoiled := bytesOf(t, l)
		_, _, readErr := l.Sources(t.Context())
		for _, err := range []error{
			readErr, l.Append(t.Context(), []model.Request{orders("")}, []model.Observation{saw(after, 1)}),
		} {
			if err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("want %q, got %v", message, err)
			}
		}
		if !bytes.Equal(spoiled, bytesOf(t, l)) {
			t.Errorf("%s: the file changed", message)
		}
	}
}

func TestALockedHistoryIsGivenUp(t *testing.T) {
	l := newLog(t, saw(before, 0))
	err := l.use(t.Context(), "rw", func(s *session) error {
		return s.write("OFF", func() error { return l.Append(t.Context(), []model.Request{orders("")}, story[:1]) })
	})
	if err == nil || !strings.Contains(err.Error(), "has it locked") {
		t.Errorf("got %v", err)
	}
}

func TestAFileIsOneSourceFromAnyFolder(t *testing.T) {
	file := func(path string) model.Request { return model.Request{Source: model.Source{Paths: []string{path}}} }
	if (namer{"/a"}).key(file("b/c.csv")) != (namer{"/a/b"}).key(file("c.csv")) ||
		(namer{"/a"}).key(file("c.csv")) == (namer{"/b"}).key(file("c.csv")) {
		t.Error("a relative path does not start at the working folder")
	}
	if name := (namer{}).name(file("https://me:pw@host/c.csv?sig=1").Source); name != "https://host/c.csv" {
		t.Errorf("a URL is stored as %s", name)
	}
}
