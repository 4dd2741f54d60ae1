package digesttest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/backend/postgres"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/awkward"
	"driftline/probe/internal/rows/digest"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
)

// A Server is a place to make tables in.
type Server struct {
	Open       driver.Opener
	Connection model.Connection
	// Numbers is a query of one column n, from 0 to a multiple of 1,000 less one.
	Numbers func(rows int) string
	// Create makes a table of a query's rows, in place of any that has its name.
	Create func(t *testing.T, name, query string) model.Source
	// Lacks lists the kinds that the server, or its stand-in, has no column for.
	Lacks []model.Kind
	// LacksZones leaves out only the timestamps that have a zone.
	LacksZones bool

	dialect *digest.Dialect
}

// Postgres is a new database on a real server.
func Postgres(t *testing.T) Server { return In(testdb.Postgres(t), postgres.Open) }

// In makes tables in a database that speaks Postgres's SQL.
func In(db *testdb.Database, open driver.Opener) Server {
	return Server{
		Open: open, Connection: db.Connection,
		Numbers: func(rows int) string { return fmt.Sprintf("SELECT generate_series(0::bigint, %d - 1) AS n", rows) },
		Create: func(t *testing.T, name, query string) model.Source {
			db.Exec(t, fmt.Sprintf("DROP TABLE IF EXISTS %s; CREATE TABLE %[1]s AS %s", name, query))
			return db.Table(name)
		},
	}
}

// A pair is Postgres, as the source, and the server under test.
type pair [2]Server

func pairWith(t *testing.T, server Server) pair {
	both := pair{Postgres(t), server}
	for i, s := range both {
		conn := drivertest.Connect(t, s.Open, s.Connection).(driver.Digester)
		snapshot, err := conn.Snapshot(t.Context(), model.Source{Connection: s.Connection, Query: "SELECT 1 AS one"})
		if err != nil {
			t.Fatal(err)
		}
		both[i].dialect = snapshot.Table().Dialect
		snapshot.Close()
	}
	return both
}

func settingsFor(keys ...string) compare.Settings {
	settings := compare.DiffSettings(keys...)
	settings.InferKeys, settings.NormalizeColumnNames = false, true
	return settings
}

var types = []model.Type{
	{Kind: model.String}, {Kind: model.Boolean}, {Kind: model.Int64}, {Kind: model.Float32}, {Kind: model.Float64},
	{Kind: model.Decimal, Precision: 9, Scale: 2}, {Kind: model.Decimal, Precision: 38, Scale: 9},
	{Kind: model.Binary}, {Kind: model.Date}, {Kind: model.Time, Scale: 6},
	{Kind: model.Timestamp, Scale: 6}, {Kind: model.Timestamp, Scale: 6, Zone: "UTC"},
}

// everyType makes two tables of 1,000 rows, with a column vN for each type whose awkward values take turns.
// In twenty rows for each column, the target has the next value instead.
func (p pair) everyType(t *testing.T) (config compare.Config) {
	var sources [2]model.Source
	for side, server := range p {
		columns := []string{"n AS id"}
		for i, of := range types {
			if slices.Contains(p[1].Lacks, of.Kind) || p[1].LacksZones && of.Zone != "" {
				continue
			}
			held := awkward.Values(of, nil, p[1].dialect.Constant)
			values := awkward.Values(of, nil, server.dialect.Constant)
			values = slices.DeleteFunc(values, func(v awkward.Value) bool {
				return !slices.ContainsFunc(held, func(other awkward.Value) bool { return other.Known == v.Known })
			})
			turn := fmt.Sprintf("mod(n + CASE WHEN n >= %d AND n < %d THEN %d ELSE 0 END, %d)",
				20*i, 20*i+20, side, len(values)+1)
			column := "CASE"
			for n, value := range values {
				column += fmt.Sprintf(" WHEN %s = %d THEN %s", turn, n, value.SQL)
			}
			// A bare NULL would cost a decimal its size, but MySQL's nullif makes text of a date or a time.
			if server.Connection.Engine != model.MySQL || of.Kind == model.Decimal {
				column += fmt.Sprintf(" ELSE nullif(%s, %[1]s)", values[0].SQL)
			}
			columns = append(columns, fmt.Sprintf("%s END AS v%d", column, i))
		}
		sources[side] = server.Create(t, "every_type",
			fmt.Sprintf("SELECT %s FROM (%s) x", strings.Join(columns, ", "), server.Numbers(1000)))
	}
	return compare.Config{Source: sources[0], Target: sources[1], Settings: settingsFor("id")}
}

// Run compares tables of every type, under each rule that servers apply and with each kind of key.
func Run(t *testing.T, server Server) {
	p := pairWith(t, server)
	config := p.everyType(t)
	result, note := Check(t, config)
	if want := fmt.Sprintf("digests proved %d rows", 1000-result.Summary.Changed); !strings.HasPrefix(note, want) ||
		result.Summary.Changed < 100 {
		t.Fatalf("%d rows differ, and %s%s", result.Summary.Changed, note, result.Fault)
	}
	for name, change := range map[string]func(*compare.Config){
		"rules": func(c *compare.Config) {
			c.Rules = []compare.Rule{
				{
					ColumnNames: []string{"v0"}, NullValues: []any{"ant", `it's a\b`}, WhitespaceMode: compare.TrimBoth,
					CaseInsensitive: new(true), ValueMap: []compare.Replacement{{From: "it", To: "7"}},
					PadZeros: new(5),
				},
				{ColumnNames: []string{"v2"}, NullValues: []any{7}, PadZeros: new(3)},
				{ColumnNames: []string{"v5"}, NullValues: []any{2.5}},
			}
			c.OnlyColumns = []string{"v0", "v2", "v5"}
		},
		"a key of two columns, and a filter": func(c *compare.Config) {
			c.PrimaryKeys, c.Source.Where, c.Target.Where = []string{"v0", "id"}, "id > 150", "id > 160"
		},
		"no key": func(c *compare.Config) { c.PrimaryKeys, c.OnlyColumns = nil, []string{"id", "v0", "v4"} },
		"a key to infer": func(c *compare.Config) {
			c.PrimaryKeys, c.InferKeys, c.OnlyColumns = nil, true, []string{"v0"}
		},
	} {
		changed := config
		change(&changed)
		if result, note := Check(t, changed); !strings.HasPrefix(note, "digests proved") {
			t.Errorf("%s: %s%s", name, note, result.Fault)
		}
	}
}

// RunNarrowed has so many rows differ that their buckets must be narrowed down.
func RunNarrowed(t *testing.T, server Server) {
	// The ids fall in 20 buckets, and one row differs in each of 9.
	const rows = "SELECT mod(n, 20) + 16381 * (n - mod(n, 20)) AS id, %s AS v FROM (%s) x"
	p := pairWith(t, server)
	result, note := Check(t, compare.Config{
		Source: p[0].Create(t, "narrowed", fmt.Sprintf(rows, "n", p[0].Numbers(2000))),
		Target: p[1].Create(t, "narrowed", fmt.Sprintf(rows, "CASE WHEN n < 9 THEN 5000 ELSE n END",
			p[1].Numbers(2000))),
		Settings: settingsFor("id"),
	})
	if s := result.Summary; s.Changed != 9 || !strings.HasPrefix(note, "digests proved 1,9") {
		t.Errorf("%d rows differ, and %s", s.Changed, note)
	}
}

// RunLive changes the server's table once it has been digested. At no moment does it equal the source.
func RunLive(t *testing.T, server Server) {
	p := pairWith(t, server)
	table := func(side int, columns string) model.Source {
		return p[side].Create(t, "live", fmt.Sprintf("SELECT n AS id, %s FROM (%s) x", columns, p[side].Numbers(1000)))
	}
	source := table(0, "n AS v")
	for _, c := range []struct{ story, after string }{
		{"the row that differed is mended, and another spoiled", "CASE WHEN n = 2 THEN 5000 ELSE n END AS v"},
		{"a column is added", "CASE WHEN n = 1 THEN 5000 ELSE n END AS v, n AS w"},
	} {
		config := compare.Config{
			Source: source, Target: table(1, "CASE WHEN n = 1 THEN 5000 ELSE n END AS v"), Settings: settingsFor("id"),
		}
		result, note := ResultOf(t, config, BeforeFetching(func() { table(1, c.after) }))
		want, _ := ResultOf(t, config, probe.CompareOptions{NoDigest: true})
		if result.Summary.Changed != 1 || fmt.Sprint(result.Rows) != fmt.Sprint(want.Rows) ||
			!strings.Contains(note, "changed between two reads") {
			t.Errorf("%s: got %v, want %v; %s", c.story, result.Rows, want.Rows, note)
		}
	}
}
