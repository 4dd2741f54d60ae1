package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// causesOf compares 60 rows whose column v is an expression of i, under the settings of diff.
func causesOf(t *testing.T, keys []string, id, sourceType, source, targetType, target string) string {
	t.Helper()
	side := func(typ, value string) Reader {
		relation := selected(t, "id int64; n int64; v "+typ, "SELECT "+id+", i, "+value+" FROM range(1, 61) r(i)")
		return func(context.Context, *embedded.Engine, func(int64)) (embedded.Relation, error) { return relation, nil }
	}
	settings := compare.DiffSettings(keys...)
	settings.InferKeys = false
	c, err := CompareReaders(t.Context(), settings, side(sourceType, source), side(targetType, target), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var words []string
	for _, cause := range c.Summary().Causes {
		words = append(words, strings.TrimSpace(fmt.Sprint(cause.Count, " ", cause.Kind, " ", cause.Detail)))
	}
	for _, column := range c.Summary().Columns {
		if column.Hint != "" {
			words = append(words, column.Hint)
		}
	}
	return strings.Join(words, "; ")
}

const someTime = "TIMESTAMP '2031-01-05 06:30:10.25' + to_days(5 * i::INT) + to_seconds(i * 7) + to_milliseconds(i * 11)"

func TestCausesAreCounted(t *testing.T) {
	const text, stamp, float = "string", "timestamp(6)", "float64"
	const odd = "(1::BIGINT << 53) + 2 * i + 1"
	for name, c := range map[string][5]string{
		"cut text": {text, "repeat('é', i)", text, "repeat('é', least(i, 50))", "10 truncated to 50 characters"},
		"two kinds": {
			text, "'Ab'", text, "['ab', 'Ab ', 'AB', 'other'][i % 4 + 1]", "30 letter_case; 15 whitespace",
		},
		"empty":        {text, "if(i < 4, '', 'a')", text, "if(i < 9, NULL, 'a')", "3 empty_against_null"},
		"lost letters": {text, "'Łódź'", text, "if(i < 3, '?ód?', 'Lodz')", "2 wrong_encoding in the target"},
		"accents":      {text, "'é'", text, "'e' || chr(769)", "60 unicode_form"},
		"garbled":      {text, "'SÃ£o'", text, "'São'", "60 wrong_encoding in the source"},
		"rounded": {
			"decimal(9, 3)", "i * 1.237", "decimal(9, 1)", "round(i * 1.237, 1)", "60 rounded to 1 decimal place",
		},
		"carries":      {float, "(i - 30) * 3.3332", float, "round((i - 30) * 3.3332, 2)", "57 rounded to 2 decimal places"},
		"cut digits":   {float, "i * 1.237", "int64", "trunc(i * 1.237)", "60 truncated to whole numbers"},
		"single float": {float, "i + 1 / 7", float, "(i + 1 / 7)::FLOAT", "60 rounded to float32"},
		"long integer": {"int64", odd, float, odd, "60 rounded to float64"},
		"cents":        {"int64", "i * 3", float, "i * 0.03", "60 factor of 0.01"},
		"offset":       {"int64", "i", "int64", "if(i < 51, i - 7, 0)", "50 offset of -7"},
		"edits":        {"int64", "i", "int64", "i * i + 3", ""},
		"one value":    {"int64", "0", "int64", "500", ""},
		"seconds":      {stamp, someTime, stamp, "date_trunc('second', " + someTime + ")", "60 truncated to the second"},
		"to a date":    {stamp, someTime, "date", someTime, "60 truncated to the day"},
		"two clocks":   {stamp, someTime, stamp, someTime + " - INTERVAL 330 MINUTE", "60 time_offset of -5.5h"},
		"in text":      {text, someTime, text, someTime + " + INTERVAL 1 DAY", "60 time_offset of +1d"},
		"nested":       {"array<int64>", "[i]", "array<int64>", "[i, i]", ""},
	} {
		t.Run(name, func(t *testing.T) {
			if got := causesOf(t, []string{"id"}, "i", c[0], c[1], c[2], c[3]); got != c[4] {
				t.Errorf("got %q, want %q", got, c[4])
			}
		})
	}
}

func TestCausesAndHintsNeedNoUniqueKey(t *testing.T) {
	const inChicago = "timezone('UTC', timezone('America/Chicago', " + someTime + "))"
	const hint = "give it the rule {assume_timezone: America/Chicago}, which clears "
	got := causesOf(t, nil, "i", "timestamp(6)", someTime, "timestamp('UTC', 6)", inChicago)
	if want := "60 time_offset of +5h or +6h; " + hint + "60 of its 60 mismatches"; got != want {
		t.Errorf("with no key: got %q, want %q", got, want)
	}
	// The four rows that share a key are added and removed, until the rule makes them equal.
	got = causesOf(t, []string{"id"}, "greatest(i, 4)", "timestamp(6)", someTime, "timestamp('UTC', 6)", inChicago)
	if want := "56 time_offset of +5h or +6h; " + hint + "60 of its 60 mismatches"; got != want {
		t.Errorf("with a repeated key: got %q, want %q", got, want)
	}
}

func TestNoHintHidesALossOrBreaksAMatch(t *testing.T) {
	const day = "DATE '2031-01-01' + (i % 9 + 1)::INT"
	const dayFirst = "strftime(" + day + ", '%d/%m/%Y')"
	for name, c := range map[string][4]string{
		"a time of day":    {"date", day, "string", "strftime(" + day + " + INTERVAL 1 HOUR, '%d/%m/%Y %H:%M')"},
		"text facing NULL": {"date", "if(i > 1, " + day + ", NULL)", "string", "if(i > 1, " + dayFirst + ", 'soon')"},
		"two spellings":    {"date", day, "string", "if(i > 1, " + dayFirst + ", (" + day + ")::VARCHAR)"},
		"rounding":         {"decimal(9, 3)", "i * 1.237", "float64", "round(i * 1.237, 1)"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := causesOf(t, []string{"id"}, "i", c[0], c[1], c[2], c[3]); strings.Contains(got, "clears") {
				t.Errorf("got %q", got)
			}
		})
	}
}

// More mismatches than a sample holds are counted in the engine.
func TestCausesAreCountedPastTheSample(t *testing.T) {
	const rows = " FROM range(9000) r(i)"
	c := mustCompare(t, selected(t, "id int64; a string; b float64", "SELECT i, 'long text ' || i, i + 0.26"+rows),
		selected(t, "id int64; a string; b float64", "SELECT i, if(i = 7, 'LONG TEXT 7', 'long t'), i + 0.3"+rows))
	want := []compare.Cause{
		{Column: "b", Kind: compare.CauseRounded, Count: 9000, Detail: "to 1 decimal place"},
		{Column: "a", Kind: compare.CauseTruncated, Count: 8999, Detail: "to 6 characters"},
		{Column: "a", Kind: compare.CauseLetterCase, Count: 1},
	}
	if got := c.Summary().Causes; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestNoCausesKeepsTheCounts(t *testing.T) {
	source := selected(t, "id int64; v string", "SELECT i, 'Ab' FROM range(9) r(i)")
	target := selected(t, "id int64; v string", "SELECT i, 'ab' FROM range(9) r(i)")
	for _, noCauses := range []bool{false, true} {
		c, err := compareSelected(t.Context(), Options{NoCauses: noCauses}, source, target)
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		if s := c.Summary(); s.Changed != 9 || (s.Causes == nil) != noCauses {
			t.Errorf("with NoCauses %t, %d rows changed, by %v", noCauses, s.Changed, s.Causes)
		}
	}
}

func TestAShiftIsCountedPastTheSample(t *testing.T) {
	const columns, rows = "id int64; a int64; b float64; c decimal(18, 2)", " FROM range(9000) r(i)"
	const scaled = "CASE i WHEN 0 THEN 1 WHEN 1 THEN NULL WHEN 2 THEN 'nan'::DOUBLE WHEN 3 THEN 'inf'::DOUBLE " +
		"WHEN 4 THEN -1.7e308 ELSE i / 7 * 100 END"
	c := mustCompare(t, selected(t, columns, "SELECT i, i, if(i = 4, 1e-300, i / 7), i / 100"+rows),
		selected(t, columns, "SELECT i, if(i < 10, NULL, i - 3), "+scaled+", i / 100 + 0.25"+rows))
	want := []compare.Cause{
		{Column: "c", Kind: compare.CauseOffset, Count: 9000, Detail: "of +0.25"},
		{Column: "b", Kind: compare.CauseFactor, Count: 8995, Detail: "of 100"},
		{Column: "a", Kind: compare.CauseOffset, Count: 8990, Detail: "of -3"},
	}
	if got := c.Summary().Causes; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}
