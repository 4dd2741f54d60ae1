package rows

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// selected is a side whose rows a query gives, with columns such as "id int64" that are parted by semicolons.
func selected(t *testing.T, columns, query string) embedded.Relation {
	t.Helper()
	relation := embedded.Relation{Rows: -1}
	var names []string
	for i, column := range strings.Split(columns, "; ") {
		name, spelled, _ := strings.Cut(column, " ")
		typ, err := model.ParseType(spelled)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, fmt.Sprint("c", i))
		relation.Columns = append(relation.Columns, embedded.Column{
			Column: model.Column{Name: name, Type: typ},
			SQL:    fmt.Sprintf("CAST(c%d AS %s)", i, embedded.StorageType(typ)),
		})
	}
	relation.From = fmt.Sprintf("(FROM (%s) q(%s))", query, strings.Join(names, ", "))
	return relation
}

func compareSelected(
	ctx context.Context, opts Options, source, target embedded.Relation, rules ...compare.Rule,
) (*Comparison, error) {
	settings := compare.DefaultSettings("id")
	settings.Rules = rules
	given := func(relation embedded.Relation) Reader {
		return func(context.Context, *embedded.Engine, func(int64)) (embedded.Relation, error) { return relation, nil }
	}
	return CompareReaders(ctx, settings, given(source), given(target), opts)
}

func mustCompare(t *testing.T, source, target embedded.Relation, rules ...compare.Rule) *Comparison {
	t.Helper()
	c, err := compareSelected(t.Context(), Options{}, source, target, rules...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestPairsOfTypesThatTheReferenceLacks(t *testing.T) {
	s := testSite(t)
	for _, c := range []struct {
		sourceType, source, targetType, target string
		match                                  bool
	}{
		{"time", "23400500000000", "string", "'06:30:00.5'", true},
		{"string", "'06:30:00'", "time", "23400500000000", false},
		{"time", "23400000000000", "timestamp(6)", "'1969-01-05 06:30:00'", true},
		{"time", "23400000000000", "timestamp('Asia/Tokyo', 6)", "'2031-01-04 21:30:00'", true},
		{"timestamp('Europe/Oslo', 3)", "'2031-07-01 10:00:00'", "string", "'2031-07-01T12:00:00'", true},
		// which comes twice
		{"timestamp('Europe/Oslo', 3)", "'2031-10-26 00:30:00'", "string", "'2031-10-26T02:30:00'", false},
		{"string", "'2031-07-01 12:00:00.000+02:00'", "timestamp('Europe/Oslo', 3)", "'2031-07-01 10:00:00'", true},
		// the same, had it wrapped
		{"timestamp(6)", "'9999-12-31'", "timestamp(9)", "'1816-03-29 05:56:08.066277376'", false},
		{"timestamp(6)", "'infinity'", "timestamp(3)", "'infinity'", true},
		{"date", "'1970-01-02'", "float64", "1.5", false},
		{"interval('ms')", "1500", "interval('us')", "1500000", true},
		{"interval('s')", "1", "interval('ms')", "1500", false},
		{"interval('s')", "90", "string", "'90'", true},
		{"binary", `'caf\xC3\xA9'`, "string", "'café'", true},
		{"string", "'?'", "binary", `'\xFF'`, false},
		{"binary", "'12'", "int64", "12", true},
		{"string", "'0.50'", "decimal(2, 2)", "0.5", true},
		{"decimal", "'1" + strings.Repeat("0", 50) + "'", "decimal(60, 0)", "'1" + strings.Repeat("0", 49) + "1'",
			false},
		{"decimal", "'0'", "string", "'1e-999999999'", false},
		{"struct<a: int64, b: string>", "(1, 'x')", "struct<b: string, a: float64, c: date>", "('x', 1, NULL)", true},
		{"struct<a: int64>", "row(1)", "struct<a: int64, b: int64>", "(1, 2)", false},
		{"array<struct<a: int64>>", "[NULL]", "array<struct<a: int64>>", "[row(NULL)]", false},
		{"array<array<int64>>", "[[1], NULL]", "array<array<string>>", "[['1'], NULL]", true},
		{"map<string, int64>", "[('a', 1), ('b', 2)]", "map<string, int64>", "[('b', 2), ('a', 1)]", true},
		{"map<string, int64>", "[('a', 1), ('b', 2)]", "map<string, int64>", "[('b', 1), ('a', 2)]", false},
		{"struct<m: array<map<int64, int64>>>",
			"row([[(1, 1), (2, 2)]])", "struct<m: array<map<int64, int64>>>", "row([[(2, 2), (1, 1)]])", true},
		{"string", "'a' || chr(0) || 'b'", "string", "'a' || chr(0) || 'c'", false},
	} {
		for _, s.siftFrom = range []int64{0, worthSifting} {
			s.source.Relation = selected(t, "id int64; v "+c.sourceType, "SELECT 1, "+c.source)
			s.target.Relation = selected(t, "id int64; v "+c.targetType, "SELECT 1, "+c.target)
			if result, err := run(t.Context(), s.sides, s, compare.DefaultSettings("id")); err != nil ||
				result.Summary().IsMatch() != c.match {
				t.Errorf("%+v, sifting from %d rows: %v", c, s.siftFrom, err)
			}
		}
	}
}

func TestRulesKeepANULInText(t *testing.T) {
	side := func(last string) embedded.Relation {
		return selected(t, "id int64; v string", "SELECT 1, ' a text too long for its cell' || chr(0) || '"+last+"'")
	}
	if mustCompare(t, side("x"), side("y"), compare.Rule{ColumnNames: []string{"v"}, WhitespaceMode: compare.TrimBoth}).
		Summary().IsMatch() {
		t.Error("what follows the NUL was lost")
	}
}

func TestLossyMatchesAndAmbiguousTextAreReported(t *testing.T) {
	summary := mustCompare(t,
		selected(t, "id int64; day date; open boolean; due string; paid date; fee int64", "VALUES (1, '2031-01-05', "+
			"true, 'soon', '2031-04-03', 1234), (2, '2031-01-05', true, 'never', NULL, 5)"),
		selected(t, "id int64; day timestamp(6); open int64; due string; paid string; fee string",
			"VALUES (1, '2031-01-05 08:00', 2, 'later', '03/04/2031', '1,234'), (2, '2031-01-05', 1, 'never', "+
				"NULL, '5')"),
		compare.Rule{ColumnNames: []string{"due"}, DatetimeFormat: "%F"}).Summary()
	var got []string
	for _, warning := range summary.Warnings {
		got = append(got, fmt.Sprint(warning.Column, warning.Count))
	}
	if want := []string{"day1", "open1", "due1"}; !slices.Equal(got, want) || summary.Changed != 1 {
		t.Errorf("got %d changed and the warnings %v, want 1 and %v", summary.Changed, got, want)
	}
	paid, fee := summary.Columns[3].Hint, summary.Columns[4].Hint
	if !strings.Contains(paid, "datetime_format") || !strings.Contains(fee, "regex_replace") {
		t.Errorf("got the hints %q and %q", paid, fee)
	}
}

func TestRowsArePagedInKeyOrder(t *testing.T) {
	c := mustCompare(t,
		selected(t, "id int32; city string; old int64", "SELECT i, ' Oslo' || i, "+
			"7 FROM range(5000) r(i) ORDER BY hash(i)"),
		selected(t, "id int64; city string", "SELECT i, if(i % 2 = 0, 'Oslo', 'Lima') || i FROM range(1, 5001) r(i)"),
		compare.Rule{ColumnNames: []string{"city"}, WhitespaceMode: compare.TrimLeft})
	for _, page := range []struct {
		filter        compare.RowFilter
		offset, total int64
		keys          string
	}{
		{compare.RowFilter{}, 0, 2502, "[0][1][3]"},
		{compare.RowFilter{}, 2500, 2502, "[4999][5000]"},
		{compare.RowFilter{}, 9999, 2502, ""},
		{compare.RowFilter{Kind: compare.Added}, 0, 1, "[5000]"},
		{compare.RowFilter{Column: "city"}, 1, 2500, "[3][5][7]"},
		{compare.RowFilter{Column: "old"}, 0, 0, ""},
		{compare.RowFilter{Text: "LIMA499"}, 0, 6, "[499][4991][4993]"},
		{compare.RowFilter{Text: "lima", WithoutText: true}, 0, 2, "[0][5000]"},
		{compare.RowFilter{Text: "'%"}, 0, 0, ""},
	} {
		rows, total, err := c.Rows(t.Context(), page.filter, page.offset, 3)
		keys := ""
		for _, row := range rows {
			keys += fmt.Sprint(row.Key)
		}
		if err != nil || total != page.total || keys != page.keys {
			t.Errorf("%+v: got %s of %d, %v", page, keys, total, err)
		}
	}
	text := func(text string) *compare.Value { return &compare.Value{Text: text, IsText: true} }
	want := []compare.Cell{
		{Column: "city", Source: text(" Oslo1"), SourceCompared: text("Oslo1"), Target: text("Lima1"), Differs: true},
		{Column: "old", Source: &compare.Value{Text: "7"}},
	}
	if got := c.Summary().Examples[0].Cells; !reflect.DeepEqual(got, want) {
		t.Errorf("got the cells %+v", got)
	}
}

func TestLargeSides(t *testing.T) {
	const columns, rows = "id int64; a int64; b string", "SELECT i, i, 'row ' || i FROM range(60000) r(i)"
	for _, c := range []struct {
		name, source, target, want string
		sifted                     bool
	}{
		{"equal", rows, rows, "0 changed", true},
		{"two values swap rows", rows, "SELECT i, if(i < 2, 1 - i, i), 'row ' || i FROM range(60000) r(i)", "2 changed",
			true},
		{"all differ", rows, "SELECT i, i + 1, 'row ' || i FROM range(60000) r(i)", "60000 changed", false},
		{"a source row repeats", rows + " UNION ALL SELECT 7, 7, 'row 7'", rows, "not unique in the source: " +
			"2 rows share a key, such as id=7 (2 rows)", true},
		{"a target row repeats", rows, rows + " UNION ALL SELECT 7, 7, 'row 7'", "not unique in the target", false},
		{"an added row repeats",
			rows, rows + " UNION ALL FROM (VALUES (-1, 0, ''), (-1, 1, ''))", "not unique in the target", true},
		{"every key is the same", "SELECT 1, i, '' FROM range(60000) r(i)", "SELECT 1, i, '' FROM range(60000) r(i)",
			"60000 rows share a key", false},
	} {
		var log strings.Builder
		result, err := compareSelected(t.Context(), Options{Log: slog.New(slog.NewTextHandler(&log, nil))},
			selected(t, columns, c.source), selected(t, columns, c.target))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(result.Summary().TotalMismatches(), " changed")
			_ = result.Close()
		}
		if sifted := strings.Contains(log.String(), "proving"); !strings.Contains(" "+got, " "+c.want) ||
			sifted != c.sifted {
			t.Errorf("%s: got %q, sifted %t", c.name, got, sifted)
		}
	}
}

func TestCancellingLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := selected(t, "id int64; v string", "SELECT i, sha256(i::VARCHAR) FROM range(10000000000) r(i)")
	endless.Rows = 1000000
	_, err := compareSelected(ctx, Options{MemoryLimit: 64 << 20, Progress: func(compare.Progress) {
		time.AfterFunc(100*time.Millisecond, cancel)
	}}, endless, endless)
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}
