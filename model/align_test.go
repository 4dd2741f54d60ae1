package model

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// lettered has a column for each letter; a capital is the same column with another type.
func lettered(letters string) (schema Schema) {
	for letter := range strings.SplitSeq(letters, "") {
		column := Column{Name: strings.ToLower(letter), Type: Type{Kind: Int64}}
		if column.Name != letter {
			column.Type.Kind = String
		}
		schema = append(schema, column)
	}
	return schema
}

func TestAlign(t *testing.T) {
	for _, c := range []struct{ expected, live, want string }{
		{"abcd", "axCd", "a -b +x ~c d"},
		{"abc", "xabc", "+x a b c"},
		{"abcd", "bcda", "^a b c d"},
		{"abcd", "dabxc", "a b +x c ^d"},
		{"ab", "", "-a -b"},
	} {
		expected, live := lettered(c.expected), lettered(c.live)
		var rows []string
		for _, pair := range Align(expected, live) {
			if pair.Added() {
				rows = append(rows, "+"+live[pair.Live].Name)
				continue
			}
			mark := map[bool]string{pair.Dropped(): "-", pair.Retyped: "~", pair.Moved: "^"}[true]
			rows = append(rows, mark+expected[pair.Expected].Name)
		}
		if got := strings.Join(rows, " "); got != c.want {
			t.Errorf("%s against %s: got %s, want %s", c.expected, c.live, got, c.want)
		}
	}
}

func TestAlignShowsEveryColumnOnceAndEveryDifference(t *testing.T) {
	letters := rapid.SliceOfDistinct(rapid.SampledFrom(strings.Split("abcdefAB", "")), strings.ToLower)
	rapid.Check(t, func(t *rapid.T) {
		expected := lettered(strings.Join(letters.Draw(t, "expected"), ""))
		live := lettered(strings.Join(letters.Draw(t, "live"), ""))
		pairs := Align(expected, live)
		var left, right []string
		for _, pair := range pairs {
			if !pair.Added() {
				left = append(left, expected[pair.Expected].Name)
			}
			if !pair.Dropped() {
				right = append(right, live[pair.Live].Name)
			}
		}
		slices.Sort(right)
		if !slices.Equal(left, expected.Names()) || !slices.Equal(right, slices.Sorted(slices.Values(live.Names()))) {
			t.Fatalf("rows hold %v and %v", left, right)
		}
		if slices.ContainsFunc(pairs, Pair.Differs) == expected.Equal(live) {
			t.Fatalf("the marks %v disagree with the verdict", pairs)
		}
	})
}

func TestRepeatedNamesHideNoColumn(t *testing.T) {
	schema := Schema{{Name: "fee"}, {Name: "fee"}, {Name: "fee_duplicated_1"}, {Name: "fee"}}
	want := []string{"fee", "fee_duplicated_0", "fee_duplicated_1", "fee_duplicated_2"}
	if got := schema.WithDistinctNames().Names(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
