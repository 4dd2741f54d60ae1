package probe_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/testkit/digesttest"
	"driftline/probe/internal/testkit/rowtest"
	"driftline/probe/internal/testkit/testdb"
)

// A twin is a type of Postgres and one of MySQL or MariaDB, with values that lie close together and that both hold.
type twin struct {
	postgres, mysql string
	values          []string
}

var (
	twinTexts = []string{
		"", " ", "ant", "ANT", "ant ", " ant\t", "\u00a0ant", "Ant,", "3:ant", ":", "NULL", "N/A", "M", "Male", "café",
		"CAFÉ", "K", "k",
		"7", "007", "-7", "-007", "it's", `a\b`, "🙂", "🙃", strings.Repeat("x", 2000), strings.Repeat("x", 1999) + "y",
	}
	twinFloats = []string{
		"0", "-0.0", "1", "0.1", "0.30000000000000004", "0.3", "-999", "0.00001", "1.5e-14", "1e-15", "1e-16",
		"999999999999999", "1e15", "1e22",
		"-1.2345678901234567e-300", "-1.2345678901234569e-300", "0.00012345678901234567", "0.0001234567890123457",
		"1.7976931348623157e308",
	}
	twinInstants = []string{
		"2031-01-05 00:00:00", "2031-01-05 00:00:10", "2031-01-05 00:00:10.1", "2031-01-05 00:00:10.100001",
		"1970-01-02 00:00:00",
	}

	// The first keyTwins have types that may pair rows.
	keyTwins = 9
	twins    = []twin{
		{"text", "text", twinTexts},
		{"varchar", "text collate utf8mb4_bin", twinTexts},
		{"char(4)", "varchar(4) charset latin1", []string{"K9  ", "k9  ", "éé  ", "abcd", "K9"}},
		{"bigint", "bigint", []string{
			"0", "1", "-1", "7", "-999", "16381", "-16381", "9007199254740992", "9007199254740993",
			"-9223372036854775808",
		}},
		{"int", "smallint(5) zerofill", []string{"0", "1", "7", "70"}},
		{"float8", "double", twinFloats},
		{"numeric(19,2)",
			"decimal(19,2)", []string{"0", "-0.31", "2.5", "-999", "70000000000000000.01", "70000000000000000.02"}},
		{"date", "date", []string{"2031-01-05", "2031-05-01", "0001-01-01", "9999-12-31"}},
		{"timestamptz", "timestamp(6) null", twinInstants},
		{"timestamp(3)", "datetime(6)", twinInstants},
		{"timestamptz", "datetime", twinInstants[:2]},
		{"time", "time(6)", []string{"00:00:00", "00:00:10", "10:00:00.5", "23:59:59.999999"}},
		{"boolean", "tinyint(1)", []string{"0", "1"}},
		{"numeric(9,2)", "decimal(65,30)", []string{"0", "2.5", "-0.31", "-999", "2.504"}},
		{"numeric", "bigint unsigned", []string{"0", "7", "18446744073709551615"}},
		{"numeric", "decimal(30,12)", []string{"0", "2.5", "2.5000000001", "1", "2", "3", "0.000000000001"}},
		{"real", "float", []string{"0.1", "1.2345678", "1.2345679", "16777216"}},
		{"float8", "float", []string{"0.1", "0.5", "-999"}},
		{"float8", "double(10,2)", []string{"0.1", "2.5", "2.504"}},
		{"bytea", "blob", []string{"", "a", "A", "a "}},
		{"uuid", "uuid", []string{"123e4567-e89b-12d3-a456-426655440000", "123e4567-e89b-12d3-a456-426655440001"}},
		{"inet", "inet6", []string{"2001:db8::1", "2001:db8::2"}},
		{"jsonb", "json", []string{`{"a": 1}`, `{"a":1}`, `[]`}},
		{"interval", "text", []string{"1 month", "-1 month", "2 days"}},
		{"text", "enum('M','Male','')", []string{"M", "Male", ""}},
		{"int", "text", []string{"7", "007", "-7"}},
		{"uuid", "char(36)", []string{"123e4567-e89b-12d3-a456-426655440000", "123E4567-E89B-12D3-A456-426655440000"}},
		{"text", "char(4)", []string{"ab", "ab  ", " ab", ""}},
		{"interval", "time", []string{"00:00:10", "26:00:00", "-01:00:00"}},
	}
)

type digestDraw struct {
	*rand.Rand
	columns  []twin
	rows     [2][][]*string
	settings compare.Settings
}

func (d *digestDraw) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *digestDraw) value(column int) *string {
	if d.oneIn(40) {
		return nil
	}
	return &d.columns[column].values[d.IntN(len(d.columns[column].values))]
}

// drawTables makes two tables that mostly agree. The key is a serial number and sometimes column 1.
func drawTables(seed uint64) *digestDraw {
	d := &digestDraw{
		Rand:     rand.New(rand.NewPCG(seed, 1)),
		columns:  []twin{{postgres: "int", mysql: "bigint"}},
		settings: compare.DefaultSettings(),
	}
	d.settings.PrimaryKeys, d.settings.DefaultTreatNullAsEqual, d.settings.StrictTypes = []string{"c0"}, !d.oneIn(5),
		d.oneIn(20)
	rowsPerSerial := 1
	if d.oneIn(2) {
		d.columns = append(d.columns, twins[d.IntN(keyTwins)])
		d.settings.PrimaryKeys = []string{"c1", "c0"}
		rowsPerSerial += d.IntN(5) / 4 // such keys repeat only in some cases, or only under a rule
	}
	for d.columns = append(d.columns, twins[seed%uint64(len(twins))]); !d.oneIn(2); {
		d.columns = append(d.columns, twins[d.IntN(len(twins))])
	}
	for i := range d.columns[1:] {
		if d.oneIn(2) {
			d.settings.Rules = append(d.settings.Rules, d.rule(i+1))
		}
	}
	for n := range 60 {
		row := []*string{new(fmt.Sprint(n / (1 + n/56*(rowsPerSerial-1)*55)))}
		for i := range d.columns[1:] {
			row = append(row, d.value(i+1))
		}
		for side := range d.rows {
			copied, i := slices.Clone(row), 1+d.IntN(len(row)-1)
			if d.oneIn(12) {
				copied[i] = d.value(i)
			}
			if !d.oneIn(40) {
				d.rows[side] = append(d.rows[side], copied)
			}
		}
	}
	repeated := d.rows[0][0]
	if d.oneIn(8) { // on both sides, so that the sums agree
		d.rows[0], d.rows[1] = append(d.rows[0], repeated), append(d.rows[1], repeated)
	}
	return d
}

func (d *digestDraw) rule(column int) compare.Rule {
	rule := compare.Rule{ColumnNames: []string{fmt.Sprint("c", column)}}
	isText := !strings.Contains("date time bytea", d.columns[column].postgres[:3])
	for range 1 + d.IntN(3) {
		switch choice := d.IntN(16); {
		case choice < 3 && isText:
			rule.NullValues = []any{"N/A", "", "ant", -999, 2.5, 7, false}
		case choice < 6:
			rule.WhitespaceMode = []compare.WhitespaceMode{
				compare.TrimLeft, compare.TrimRight, compare.TrimBoth,
			}[choice%3]
		case choice < 9:
			rule.CaseInsensitive = new(true)
		case choice < 12:
			rule.ValueMap = []compare.Replacement{
				{From: "M", To: "Male"},
				{From: "it's", To: `a\b`},
				{From: "ant", To: "k"},
				{From: "café", To: ""},
			}
		case choice == 12:
			rule.PadZeros = new(4)
		case choice == 13:
			rule.RegexReplace = []compare.Replacement{{From: `\W`, To: ""}}
			rule.AbsoluteTolerance = new(0.01)
		case choice == 14:
			rule.CastTo = []compare.Cast{compare.CastString, compare.CastInt64, compare.CastFloat64}[d.IntN(3)]
		default:
			rule.DatetimeFormat = "%y"
		}
	}
	return rule
}

func (d *digestDraw) create(t *testing.T, db *testdb.Database, name string, rows [][]*string) model.Source {
	var columns, tuples []string
	escape := strings.NewReplacer("'", "''")
	for i, column := range d.columns {
		declared := column.postgres
		if db.Connection.Engine == model.MySQL {
			declared, escape = column.mysql, strings.NewReplacer("'", "''", `\`, `\\`)
			if (declared == "uuid" || declared == "inet6") && !db.IsMariaDB(t) {
				declared = "char(36) charset ascii"
			}
		}
		columns = append(columns, fmt.Sprintf("c%d %s", i, declared))
	}
	for _, row := range rows {
		values := slices.Repeat([]string{"NULL"}, len(row))
		for i, text := range row {
			if text != nil {
				values[i] = "'" + escape.Replace(*text) + "'"
			}
		}
		tuples = append(tuples, "("+strings.Join(values, ", ")+")")
	}
	db.Exec(t, fmt.Sprintf("CREATE TABLE %s (%s); INSERT INTO %[1]s VALUES %[3]s",
		name, strings.Join(columns, ", "), strings.Join(tuples, ", ")))
	return db.Table(name)
}

func TestDigestsGiveTheLocalResult(t *testing.T) {
	servers := []*testdb.Database{testdb.Postgres(t), testdb.MySQL(t)}
	seeds, digested, repeated := rowtest.Seeds(uint64(len(twins))), uint64(0), 0
	for seed := range seeds {
		d, name := drawTables(seed), fmt.Sprint("seed", seed)
		first := d.IntN(2)
		d.settings.AnyKeys = seed%3 == 2
		d.settings.MatchByMeaning = d.oneIn(2)
		if seed%6 == 5 {
			d.settings.PrimaryKeys = nil
		}
		result, note := digesttest.Check(t, compare.Config{
			Settings: d.settings, Source: d.create(t, servers[first], name, d.rows[0]),
			Target: d.create(t, servers[1-first], name, d.rows[1]),
		})
		t.Logf("seed %d: %s%.100s", seed, note, result.Fault)
		if strings.HasPrefix(note, "digests proved") {
			digested++
		} else if strings.Contains(result.Fault, "not unique") {
			repeated++
		}
	}
	t.Logf("of %d cases, %d came to a verdict by digests and %d repeated a key", seeds, digested, repeated)
	if digested < seeds/3 || repeated == 0 {
		t.Error("the cases prove too little")
	}
}
