package rows

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftline/model/compare"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/rows/explain"
)

// A wide table is counted, explained and tried by other statements than a narrow one.
func TestAColumnOfAWideTableFaresAsInANarrowOne(t *testing.T) {
	for _, width := range []int{80, aggregatesAtOnce + 12} {
		t.Run(fmt.Sprint(width), func(t *testing.T) { compareWideAndNarrow(t, width) })
	}
}

func compareWideAndNarrow(t *testing.T, width int) {
	values := [][2]string{
		{"'a' || i", "'A' || i"}, {"i / 4", "i / 4 + 0.0001"}, {"'b' || i", "'b' || i || ' '"},
		{"i::INTEGER", "i + 0.001"}, {"' c'", "'c'"},
	}
	source, target := []string{"i AS id"}, []string{"i AS id"}
	for n := range width {
		value := values[n%len(values)]
		source = append(source, fmt.Sprintf("%s AS c%d", value[0], n))
		target = append(target, fmt.Sprintf("CASE WHEN i < %d THEN %s ELSE %s END AS c%d", n%23, value[1], value[0], n))
	}
	config := compare.Config{
		Source:   parquetSource(t, "SELECT "+strings.Join(source, ", ")+" FROM range(30) r(i)"),
		Target:   parquetSource(t, "SELECT "+strings.Join(target, ", ")+" FROM range(1, 31) r(i)"),
		Settings: compare.DefaultSettings("id"),
	}
	some := []string{"c0", "c2", "c36", "c68"}
	for n := width - len(values); n < width; n++ {
		some = append(some, fmt.Sprint("c", n))
	}
	config.Rules = []compare.Rule{{ColumnNames: some[4:5], WhitespaceMode: compare.TrimBoth}}
	fare := func(only []string) (columns []compare.ColumnSummary, suggestions []compare.Suggestion) {
		config.OnlyColumns = only
		c, err := Compare(t.Context(), config, Options{Connect: files.Open})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		explanation, err := c.Suggest(t.Context(), explain.SuggestOptions{MaxShare: 1})
		if err != nil {
			t.Fatal(err)
		}
		columns = slices.DeleteFunc(c.Summary().Columns, func(one compare.ColumnSummary) bool {
			return !slices.Contains(some, one.Name)
		})
		return columns, slices.DeleteFunc(explanation.Suggestions, func(one compare.Suggestion) bool {
			return !slices.Contains(some, one.Column)
		})
	}
	wantColumns, want := fare(some)
	gotColumns, got := fare(nil)
	if !reflect.DeepEqual(gotColumns, wantColumns) || !reflect.DeepEqual(got, want) || len(want) < 5 {
		t.Errorf("wide:\n%+v\n%+v\nnarrow:\n%+v\n%+v", gotColumns, got, wantColumns, want)
	}
}
