package rows

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/rowtest"
)

// A finding is all that a user can see of a comparison.
type finding struct {
	Summary compare.Summary
	Plan    compare.Plan
	Rows    []compare.Row
	Fault   string
}

func find(t *testing.T, config compare.Config, opts Options) (_ finding, wereTwins bool) {
	t.Helper()
	opts.Connect = files.Open
	c, err := Compare(t.Context(), config, opts)
	if err != nil {
		return finding{Fault: err.Error()}, false
	}
	defer c.Close()
	rows, _, err := c.Rows(t.Context(), compare.RowFilter{}, 0, 500)
	if err != nil {
		t.Fatal(err)
	}
	if c.cancels { // which of a key's rows comes first is left open
		slices.SortFunc(rows, func(a, b compare.Row) int { return strings.Compare(spell(a), spell(b)) })
		c.summary.Examples = nil
	}
	_, wereTwins = c.site.(*twins)
	return finding{Summary: c.Summary(), Plan: c.Plan(), Rows: rows}, wereTwins
}

func spell(row compare.Row) string {
	text := fmt.Sprint(row.Kind, row.Key)
	for _, cell := range row.Cells {
		for _, value := range []*compare.Value{cell.Source, cell.Target} {
			if value != nil {
				text += " " + value.String()
			}
		}
	}
	return text
}

// agreed compares with twins and without, and fails unless both find the same.
func agreed(t *testing.T, config compare.Config, always bool) (_ finding, wereTwins bool) {
	t.Helper()
	want, _ := find(t, config, Options{twinsNever: true})
	got, wereTwins := find(t, config, Options{twinsAlways: always})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("twins (%t) found\n%.3000s\nand the plain engine\n%.3000s",
			wereTwins, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
	return got, wereTwins
}

func fileSource(path string, options map[string]any) model.Source {
	return model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{path}, Options: options}
}

func csvSource(t *testing.T, text string, options map[string]any) model.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return fileSource(path, options)
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func oneOf[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// drawSettings compares by the column id, by no key, or by one that is found. Some settings rule twins out.
func drawSettings(d dice, text string) compare.Settings {
	settings := compare.DefaultSettings("id")
	if d.oneIn(2) {
		settings = compare.DiffSettings()
		settings.PrimaryKeys = oneOf(d, nil, []string{"id"}, []string{"id", text})
		settings.InferKeys = settings.PrimaryKeys == nil && d.oneIn(2)
	}
	switch d.IntN(12) {
	case 0:
		settings.DefaultTreatNullAsEqual = false
	case 1:
		settings.DefaultAbsoluteTolerance = 0.6
	case 2:
		settings.DefaultWhitespaceMode = compare.TrimBoth
	case 3:
		settings.Rules = []compare.Rule{{ColumnNames: []string{text}, ValueMap: []compare.Replacement{{From: "a", To: "b"}}}}
	case 4:
		settings.Rules = []compare.Rule{{ColumnNames: []string{text}, CastTo: "Int64"}}
	case 5:
		settings.Rules = []compare.Rule{{ColumnNames: []string{text}, Ignore: true}}
	}
	return settings
}

// Each column draws mostly from its first list, and seldom from its second.
var csvColumns = [][2][]string{
	{{"1", "22", "-3", "0", "", "1234567890123456"}, {"007", "+4", "1.5", "x", "99999999999999999999", "-0", " 5"}},
	{{"1.5", "0.25", "-3.125", "7.", "", "100301.90571715146"}, {"1e3", "0.10000000000000000001", "nan", "1,5", "12345.678"}},
	{{"true", "FALSE", ""}, {"yes", "1"}},
	{{"2031-01-05", "2031-02-06", ""}, {"2031-01-05 08:15:00", "05/01/2031", "soon"}},
	{{"0.10000000000000000001", "2.5", "3"}, {"2.123456789012345678901234", "1e1"}},
	{{"007", "8", "012"}, {"99999999999999999999"}},
}

var csvTexts = []string{
	"a", "b", " a", "", `""`, `"a"`, `"x,y"`, "\"two\nlines\"", `"say ""hi"""`, "café", "NA", strings.Repeat("long", 70),
}

func drawCSV(t *testing.T, d dice) compare.Config {
	columns := []int{d.IntN(len(csvColumns)), d.IntN(len(csvColumns))}
	keyFormat, hasOddities := oneOf(d, "%d", "%d", "%d", "k%d", "%04d", "%d.5"), d.oneIn(3)
	row := func(id int) string {
		fields := []string{fmt.Sprintf(keyFormat, id), oneOf(d, csvTexts...)}
		for _, n := range columns {
			fields = append(fields, oneOf(d, csvColumns[n][0]...))
			if hasOddities && d.oneIn(60) {
				fields[len(fields)-1] = oneOf(d, csvColumns[n][1]...)
			}
		}
		if hasOddities && d.oneIn(40) {
			return oneOf(d, "", ",,,", "# a remark", fields[0], strings.Join(fields, ",")+",more", "Total,,3,", ",a,,")
		}
		return strings.Join(fields, ",")
	}
	var source, target []string
	for id := range 5 + d.IntN(200) {
		line := row(id)
		if !d.oneIn(30) {
			source = append(source, line)
		}
		if d.oneIn(15) {
			line = row(id)
		}
		if !d.oneIn(30) {
			target = append(target, line)
		}
	}
	if repeated := oneOf(d, source...); d.oneIn(5) {
		source = append(source, oneOf(d, []string{repeated}, nil)...)
		target = append(target, oneOf(d, []string{repeated}, nil)...)
	}
	if d.oneIn(2) {
		d.Shuffle(len(target), func(i, j int) { target[i], target[j] = target[j], target[i] })
	}
	options := map[string]any{}
	for _, option := range []struct {
		name  string
		value any
	}{
		{"null_values", "NA"}, {"ignore_errors", true}, {"truncate_ragged_lines", true}, {"try_parse_dates", true},
		{"comment_prefix", "#"}, {"infer_schema_length", int64(8)}, {"drop_empty_rows", false},
	} {
		if d.oneIn(3) {
			options[option.name] = option.value
		}
	}
	write := func(lines []string) model.Source {
		end := oneOf(d, "\n", "\n", "\r\n")
		return csvSource(t, "id,text,c1,c2"+end+strings.Join(lines, end)+oneOf(d, end, ""), options)
	}
	return compare.Config{Source: write(source), Target: write(target), Settings: drawSettings(d, "text")}
}

// agreeOnSeeds also fails if too few cases were twins for their agreement to mean anything.
func agreeOnSeeds(t *testing.T, quick uint64, draw func(*testing.T, dice) compare.Config) {
	var twins uint64
	seeds := rowtest.Seeds(quick)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if _, wereTwins := agreed(t, draw(t, dice{rand.New(rand.NewPCG(seed, 1))}), true); wereTwins {
				twins++
			}
		})
	}
	if t.Logf("%d of %d cases were twins", twins, seeds); twins < seeds/4 {
		t.Error("that is too few")
	}
}

func TestTwinsOfCSVAgreeWithThePlainEngine(t *testing.T) { agreeOnSeeds(t, 40, drawCSV) }

func TestLargeCSVFilesThatAreBuiltToTripTwins(t *testing.T) {
	const rows = 40000 // enough for several batches, and for a walk to give up
	lines := make([]string, rows)
	for i := range lines {
		lines[i] = fmt.Sprintf("%d,%d,\"note %d,\nand a line that looks like a row:\n%d,1,x\"", i, i%7, i, i)
	}
	edited := func(edit func([]string) []string) []string { return edit(slices.Clone(lines)) }
	last := func(line string) []string { return append(slices.Clone(lines), line) }
	reversed := edited(func(lines []string) []string { slices.Reverse(lines); return lines })
	for name, c := range map[string]struct {
		source, target []string
		mismatches     int64
		fault          string
		twins          bool
	}{
		"one row moved":               {lines, append(slices.Clone(lines[1:]), lines[0]), 0, "", true},
		"another order":               {last("-1,1,x"), reversed, 1, "", true},
		"a block removed":             {lines, slices.Delete(slices.Clone(lines), 12000, 30000), 18000, "", true},
		"a change inside quotes":      {last("-1,1,\"a\nb\""), last("-1,1,\"a\nc\""), 1, "", true},
		"a far repeat on both sides":  {last(lines[0]), last(lines[0]), 0, "not unique in the source", false},
		"a far repeat in the source":  {last("0,9,x"), lines, 0, "not unique in the source", false},
		"a far repeat in the target":  {lines, last("0,9,x"), 0, "not unique in the target", false},
		"a key that is spelled again": {last(`"0",9,x`), last(`"0",9,x`), 0, "not unique in the source", false},
		"NULL in a shared key":        {last(",1,x"), last(",1,x"), 2, "", false},
		"a float on the last row":     {last("-1,1.5,x"), last("-1,1.5,x"), 0, "", false},
		"text on one last row":        {last("-1,1,x"), last("-1,one,x"), 1, "", false},
		"a total at the end":          {last("Total,1,x"), last("Total,1,x"), 0, "", false},
		"an open quote at the end":    {last(`-1,1,"x`), last(`-1,1,"x`), 0, "never closed", false},
		"a bad byte on both sides":    {last("-1,1,\xff"), last("-1,1,\xff"), 0, "is not UTF-8", false},
	} {
		t.Run(name, func(t *testing.T) {
			write := func(lines []string) model.Source { return csvSource(t, "id,n,note\n"+strings.Join(lines, "\n"), nil) }
			config := compare.Config{Source: write(c.source), Target: write(c.target), Settings: compare.DefaultSettings("id")}
			got, wereTwins := agreed(t, config, false)
			if got.Summary.TotalMismatches() != c.mismatches || wereTwins != c.twins ||
				!strings.Contains(got.Fault, c.fault) || c.fault == "" && got.Fault != "" {
				t.Errorf("%d mismatches, twins %t, fault %q", got.Summary.TotalMismatches(), wereTwins, got.Fault)
			}
		})
	}
}
