package probe_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
)

// A meaningCase is two columns, each declared as "product type", and pairs of their values.
type meaningCase struct {
	left, right string
	// The pairs in lossy match, with a warning.
	same, lossy, near [][2]string
	rule              compare.Rule
	// pairing is part of what the summary must say of the two types.
	pairing string
	// isPushed is set if Postgres compares the two columns itself. Otherwise it must refuse.
	isPushed bool
	// isPushedAsText is set if Postgres compares their spellings instead, and says so.
	isPushedAsText bool
}

const (
	anID      = "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718"
	anotherID = "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719"
)

var jsonSame = [][2]string{
	{`{"a":1,"b":[2,"x"]}`, `{ "b": [2.0, "\u0078"], "a": 1e0 }`}, {`"a:b"`, `"a\u003ab"`}, {`null`, ` null`},
	{`"🙂"`, `"\ud83d\ude42"`}, {`["1e99999"]`, `[ "1e99999" ]`},
}

var jsonNear = [][2]string{
	{`[1,2]`, `[2,1]`}, {`{"a":1}`, `{"a":"1"}`}, {`{"a":null}`, `{}`}, {`1`, `1.0000000000000000001`},
	{`{"a":1}`, `{"a":2,"a":1}`}, {`{"a":1}`, `{"A":1}`}, {`[1]`, `1`}, {`"1"`, `1`},
}

var meaningCases = map[string]meaningCase{
	"an instant and text": {
		left: "postgres timestamptz", right: "postgres text", pairing: "as UTC",
		same: [][2]string{
			{"2024-03-14 10:00Z", "2024-03-14T10:00:00Z"}, {"2024-03-14 10:00Z", "2024-03-14 15:45:00+0545"},
			{"2024-03-14 10:00Z", "2024-03-14 02:00:00 -08:00"}, {"2024-03-14 10:00Z", "20240314T110000+01"},
			{"2024-03-14 10:00:00.5Z", "2024-03-14 10:00:00.500000000"}, {"2024-03-14 00:00Z", "14 Mar 2024"},
		},
		near: [][2]string{
			{"2024-03-14 10:00Z", "2024-03-14T10:00:00+01"}, {"2024-03-14 10:00Z", "2024-03-14T10:00:00.000000001Z"},
			{"2024-03-14 10:00Z", "2024-03-14"}, {"2024-03-14 10:00Z", "2024-03-14 10:00:00 EST"},
			{"2024-03-01 00:00Z", "2024-02-30"}, {"2024-03-14 10:00Z", "soon"},
		},
	},
	"a date and text": {
		left: "postgres date", right: "mariadb text",
		same: [][2]string{{"2024-03-14", "14 Mar 2024"}, {"2024-03-14", "2024-03-14T00:00:00"}, {"2024-03-03", "3/3/2024"}},
		near: [][2]string{{"2024-03-14", "2024-03-14 00:00:01"}, {"2024-03-14", "14 May 2024"}, {"2024-03-14", "14 Mar 24"}},
	},
	"dates with the day first": {
		left: "postgres date", right: "postgres text", pairing: "the day before the month",
		same: [][2]string{{"2024-11-02", "02/11/2024"}, {"2024-11-13", "13/11/2024"}},
		near: [][2]string{{"2024-02-11", "02/11/2024"}},
	},
	"dates that read two ways": {
		left: "postgres date", right: "postgres text",
		near: [][2]string{{"2024-11-02", "02/11/2024"}, {"2024-02-11", "02/11/2024"}},
	},
	"numbers with thousands": {
		left: "postgres numeric(9,2)", right: "postgres text", pairing: "commas between thousands",
		same: [][2]string{{"1250.5", "1,250.50"}, {"1250", "1,250"}, {"0.5", ".5"}, {"1000", "1e3"}},
		near: [][2]string{{"1.25", "1,250"}, {"1250.5", "1,250.501"}, {"125", "1,2,5"}},
	},
	"numbers that read two ways": {
		left: "postgres numeric(9,2)", right: "postgres text",
		near: [][2]string{{"1250", "1,250"}, {"1.25", "1,250"}},
	},
	"a float and text": {
		left: "postgres float8", right: "mariadb text",
		same: [][2]string{{"0.1", "0.1"}, {"0.1", "0.10000000000000001"}, {"NaN", "nan"}, {"1e22", "1E+22"}},
		near: [][2]string{{"0.1", "0.100000000000000001"}, {"9007199254740992", "9007199254740993"}, {"0", "1e-400"}},
	},
	"a boolean and text": {
		left: "postgres boolean", right: "postgres text",
		same: [][2]string{{"true", "t"}, {"false", "F"}, {"true", "TRUE"}, {"false", "0"}, {"true", "Yes"}, {"false", "N"}},
		near: [][2]string{{"true", "f"}, {"true", "2"}, {"false", ""}},
	},
	"bytes and text": {
		left: "postgres bytea", right: "postgres text",
		same: [][2]string{{`\x00ff`, `\x00ff`}, {`\x00ff`, `\x00FF`}, {"é", "é"}},
		near: [][2]string{{`\x00ff`, `\x00fe`}, {`\x00ff`, "00ff"}, {`\x00ff`, `\xff`}},
	},
	"an array and text": {
		left: "postgres text[]", right: "postgres text",
		same: [][2]string{{"{a,b}", "{a,b}"}, {"{a,b}", `["a","b"]`}, {"{a,NULL}", "[a, NULL]"}, {`{"a,b"}`, "['a,b']"}},
		near: [][2]string{{"{a,b}", "{b,a}"}, {`{"a,b"}`, "{a,b}"}, {"{NULL}", `{"NULL"}`}, {"{a}", "a"}, {"{}", "{NULL}"}},
	},
	"jsonb and json": {
		left: "postgres jsonb", right: "postgres json", pairing: "as JSON", isPushed: true, same: jsonSame, near: jsonNear,
	},
	"json and json": {
		left: "postgres json", right: "postgres json", isPushed: true,
		same: append([][2]string{{`{"a":2,"a":1}`, `{"a":2,"a":1}`}, {`"\ud800"`, `"\ud800"`}, {`1e999999`, `1e999999`}},
			jsonSame...),
		near: append([][2]string{{`{"a":2,"a":1}`, `{"a":2, "a":1}`}, {`"\ud800"`, `"\ud801"`}}, jsonNear...),
	},
	"json that jsonb cannot hold": {
		left: "postgres json", right: "postgres json",
		same: [][2]string{{`1e999999`, `10e999998`}, {`["\u0000"]`, `[ "\u0000" ]`}},
		near: [][2]string{{`1e999999`, `2e999999`}},
	},
	"jsonb and MariaDB's json": {left: "postgres jsonb", right: "mariadb json", same: jsonSame, near: jsonNear},
	"two texts that hold JSON": {
		left: "postgres text", right: "postgres text", isPushed: true, near: jsonSame,
	},
	"two texts under cast_to JSON": {
		left: "postgres text", right: "postgres text", rule: compare.Rule{CastTo: compare.CastJSON},
		same: append([][2]string{{"{oops", "{oops"}}, jsonSame...), near: append([][2]string{{"{oops", "{}"}}, jsonNear...),
	},
	"a UUID and text": {
		left: "postgres uuid", right: "postgres text", pairing: "as UUIDs", isPushed: true,
		same: [][2]string{{anID, strings.ToUpper(anID)}, {anID, strings.ReplaceAll(anID, "-", "")}, {anID, "{" + anID + "}"}},
		near: [][2]string{{anID, anotherID}, {anID, anID[1:]}, {anID, anID + "\n"}},
	},
	"a UUID and 16 bytes": {
		left: "postgres uuid", right: "mariadb binary(16)", pairing: "as UUIDs",
		same: [][2]string{{anID, "x'" + strings.ReplaceAll(anID, "-", "") + "'"}},
		near: [][2]string{{anID, "x'" + strings.ReplaceAll(anotherID, "-", "") + "'"}},
	},
	"two intervals": {
		left: "postgres interval", right: "postgres interval", isPushed: true,
		same: [][2]string{{"1 day", "24 hours"}, {"1 year", "12 months"}, {"1 day -1 hour", "23 hours"}},
		near: [][2]string{{"1 month", "30 days"}, {"1 year", "360 days"}, {"1 day", "24:00:00.000001"}, {"1 day", "-1 day"}},
	},
	"an interval and text": {
		left: "postgres interval", right: "postgres text", pairing: "lengths of time", isPushedAsText: true,
		same: [][2]string{
			{"1 day 02:03:04", "P1DT2H3M4S"}, {"14 months", "INTERVAL '1-2' YEAR TO MONTH"}, {"26:00", "1 day, 2:00:00"},
			{"-26:00", "INTERVAL '-1 02:00:00' DAY TO SECOND"},
		},
		near: [][2]string{{"1 month", "PT1M"}, {"1 month", "P30D"}, {"1 second", "1"}},
	},
	"an interval and MariaDB's time": {
		left: "postgres interval", right: "mariadb time", pairing: "lengths of time",
		same: [][2]string{{"10:00", "10:00:00"}, {"1 day 2 hours", "26:00:00"}, {"-1 hour", "-01:00:00"}},
		near: [][2]string{{"1 month", "720:00:00"}, {"2 hours", "26:00:00"}},
	},
	"an interval and a time of day": {
		left: "postgres interval", right: "mariadb time", pairing: "lengths of time",
		same: [][2]string{{"10:00", "10:00:00"}}, near: [][2]string{{"1 day 10:00", "10:00:00"}},
	},
	"float32 and float64": {
		left: "postgres real", right: "postgres float8", pairing: "float32", isPushed: true,
		same:  [][2]string{{"0.1", "0.10000000149011612"}, {"2.5", "2.5"}, {"NaN", "NaN"}},
		lossy: [][2]string{{"0.1", "0.1"}, {"72.35", "72.35"}},
		near:  [][2]string{{"0.1", "0.10000000001"}, {"16777216", "16777217"}, {"Infinity", "1e300"}},
	},
	"float32 and a decimal": {
		left: "mariadb float", right: "postgres numeric(20,12)", pairing: "float32",
		same: [][2]string{{"2.5", "2.5"}}, lossy: [][2]string{{"0.1", "0.1"}}, near: [][2]string{{"0.1", "0.100000000001"}},
	},
	"char and varchar": {
		left: "postgres char(5)", right: "postgres varchar(9)", pairing: "trailing spaces", isPushed: true,
		same: [][2]string{{"ab", "ab"}, {"ab", "ab     "}, {"", ""}},
		near: [][2]string{{"ab", " ab"}, {"ab", "ab\t"}, {"ab", "AB"}},
	},
	"char on two servers": {
		left: "postgres char(5)", right: "mariadb char(5)",
		same: [][2]string{{"ab", "ab"}}, near: [][2]string{{"ab", "aB"}},
	},
	"two varchars": {left: "postgres varchar(5)", right: "mariadb varchar(5)", near: [][2]string{{"ab", "ab "}}},
	"a set and an array": {
		left: "mariadb set('a','b','c')", right: "postgres text[]", pairing: "sets of members",
		same: [][2]string{{"a,c", "{c,a}"}, {"", "{}"}},
		near: [][2]string{{"a,c", "{a,c,c}"}, {"a,c", `{"a,c"}`}, {"", `{""}`}, {"a", "{a,NULL}"}},
	},
	"a clock and an instant": {
		left: "mariadb datetime", right: "postgres timestamptz", pairing: "as UTC",
		same: [][2]string{{"2024-07-01 10:00", "2024-07-01 12:00+02"}},
		near: [][2]string{{"2024-07-01 10:00", "2024-07-01 10:00+02"}},
	},
	"a clock and an instant on one server": {
		left: "postgres timestamp", right: "postgres timestamptz", pairing: "as UTC", isPushed: true,
		same: [][2]string{{"2024-07-01 10:00", "2024-07-01 12:00+02"}, {"infinity", "infinity"}},
		near: [][2]string{{"2024-07-01 10:00", "2024-07-01 10:00+02"}},
	},
	"a clock in a zone and an instant": {
		left: "mariadb datetime", right: "postgres timestamptz", rule: compare.Rule{AssumeTimezone: "America/Chicago"},
		same: [][2]string{{"2024-07-01 10:00", "2024-07-01 15:00Z"}, {"2024-01-01 10:00", "2024-01-01 16:00Z"}},
		near: [][2]string{{"2024-07-01 10:00", "2024-07-01 10:00Z"}, {"2024-01-01 10:00", "2024-01-01 15:00Z"}},
	},
	"one zero date": {
		left: "mariadb datetime", right: "postgres timestamp",
		same: [][2]string{{"2024-07-01 10:00", "2024-07-01 10:00"}}, near: [][2]string{{"0000-00-00", "0001-01-01"}},
	},
	"types that cannot be compared": {
		left: "postgres date", right: "postgres integer[]", pairing: "cannot be compared", isPushed: true,
		near: [][2]string{{"2024-07-01", "{1}"}},
	},
}

// create makes the table of one side. The column w is the same on both.
func (c meaningCase) create(t *testing.T, databases map[string]*anydb.Database, table string, side int) model.Source {
	product, declared, _ := strings.Cut([]string{c.left, c.right}[side], " ")
	var rows []string
	for id, pair := range slices.Concat(c.near, c.same, c.lossy) {
		value := pair[side]
		if !strings.HasPrefix(value, "x'") {
			value = quoted("", value).values[0]
		}
		if product == "mariadb" {
			value = strings.ReplaceAll(value, `\`, `\\`)
		}
		rows = append(rows, fmt.Sprintf("(%d, %s, 1)", id, value))
	}
	databases[product].Exec(t, fmt.Sprintf("CREATE TABLE %s (id integer, v %s, w integer); INSERT INTO %[1]s VALUES %[3]s",
		table, declared, strings.Join(rows, ", ")))
	return databases[product].Table(table)
}

func TestValuesMatchByWhatTheyMean(t *testing.T) {
	databases := map[string]*anydb.Database{"postgres": anydb.New(t, "postgres"), "mariadb": anydb.New(t, "mariadb")}
	tables := 0
	for name, c := range meaningCases {
		tables++
		left := c.create(t, databases, fmt.Sprint("left", tables), 0)
		right := c.create(t, databases, fmt.Sprint("right", tables), 1)
		t.Run(name, func(t *testing.T) {
			c.check(t, left, right, probe.CompareOptions{NoDigest: true}, "id")
			c.check(t, right, left, probe.CompareOptions{}, "id") // by digests, if on two servers
			c.check(t, right, left, probe.CompareOptions{})
			if c.pairing != "cannot be compared" {
				c.check(t, left, right, probe.CompareOptions{}, "id", "v")
			}
			if left.Connection.Engine != right.Connection.Engine {
				return
			}
			left.Pushdown, right.Pushdown = true, true
			c.check(t, left, right, probe.CompareOptions{}, "id")
			if c.isPushed {
				c.check(t, right, left, probe.CompareOptions{})
			}
		})
	}
}

// check compares by a key. If v is in it, or there is none, a near miss is a removed row and an added one.
func (c meaningCase) check(t *testing.T, source, target model.Source, opts probe.CompareOptions, key ...string) {
	t.Helper()
	config := compare.Config{Source: source, Target: target, Settings: compare.DiffSettings(key...)}
	config.InferKeys = false
	c.rule.ColumnNames = []string{"v"}
	config.Rules = []compare.Rule{c.rule}
	comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, opts)
	if source.Pushdown && c.isPushedAsText {
		mustSucceed(t, err)
		defer comparison.Close()
		if s := comparison.Summary(); s.Changed < int64(len(c.near)) || !strings.Contains(fmt.Sprint(s.Notes), "spells") {
			t.Errorf("%d rows changed, with the notes %q; want every near miss, and a note", s.Changed, s.Notes)
		}
		return
	}
	if source.Pushdown && (!c.isPushed || err != nil && len(key) == 0) {
		if fault, ok := errors.AsType[*compare.ConfigError](err); !ok || !strings.Contains(fault.Message, `"v"`) {
			t.Errorf("got %v; want Postgres to refuse the column", err)
		}
		return
	}
	mustSucceed(t, err)
	defer comparison.Close()
	summary := comparison.Summary()
	near, lossy := int64(len(c.near)), int64(len(c.lossy))
	want := [...]int64{near, near, 0, lossy}
	if len(key) == 1 {
		want = [...]int64{0, 0, near, lossy}
	}
	got := [...]int64{summary.Added, summary.Removed, summary.Changed, 0}
	for _, warning := range summary.Warnings {
		got[3] += warning.Count
	}
	if got != want {
		t.Errorf("by the key %q, added, removed, changed and lossy are %d; want %d", key, got, want)
	}
	if !strings.Contains(fmt.Sprint(summary.Pairings), c.pairing) {
		t.Errorf("the pairings are %v; want %q in them", summary.Pairings, c.pairing)
	}
	if len(key) == 1 && !source.Pushdown {
		rows, _, err := comparison.Rows(t.Context(), compare.RowFilter{}, 0, 100)
		mustSucceed(t, err)
		for i, row := range rows {
			if i >= len(c.near) || row.Key[0].Text != fmt.Sprint(i) {
				t.Fatalf("row %s differs, but the near misses are the first %d", row.Key[0].Text, near)
			}
		}
	}
}

func TestBytesThatAServerCannotMapStayApart(t *testing.T) {
	for _, product := range []string{"mariadb", "mysql"} {
		t.Run(product, func(t *testing.T) {
			db, postgres := anydb.New(t, product), anydb.New(t, "postgres")
			db.Exec(t, `SET sql_mode = '';
				CREATE TABLE a (id integer PRIMARY KEY, v varchar(9) CHARSET cp1250); CREATE TABLE b LIKE a;
				INSERT INTO a VALUES (1, x'6181'), (2, x'6181'), (3, 'a?'), (4, 'ř'), (5, NULL);
				INSERT INTO b VALUES (1, x'6183'), (2, x'6181'), (3, 'a?'), (4, 'ř'), (5, NULL)`)
			postgres.Exec(t, `CREATE TABLE c (id integer PRIMARY KEY, v text);
				INSERT INTO c VALUES (1, 'a?'), (2, 'a?'), (3, 'a?'), (4, 'ř'), (5, NULL)`)
			filtered := db.Table("b")
			filtered.Where = "id < 9"
			for changed, configs := range map[int64][]compare.Config{
				1: {{Source: db.Table("a"), Target: filtered}, {Source: db.Server.Query("SELECT * FROM a;"), Target: filtered}},
				2: {{Source: db.Table("a"), Target: postgres.Table("c")}},
			} {
				for _, config := range configs {
					config.Settings = compare.DefaultSettings("id")
					comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
					mustSucceed(t, err)
					if got := comparison.Summary().TotalMismatches(); got != changed {
						t.Errorf("%s against %s: %d rows differ; want %d", config.Source, config.Target, got, changed)
					}
					mustSucceed(t, comparison.Close())
				}
			}
		})
	}
}
