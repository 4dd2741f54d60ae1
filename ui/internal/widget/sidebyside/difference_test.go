package sidebyside

import (
	"strings"
	"testing"
)

func TestTheDifferingPartIsBracketedAndStaysInSight(t *testing.T) {
	long := strings.Repeat("array<", 20)
	for _, c := range []struct {
		text, other string
		width       int
		want        string
	}{
		{"decimal(18, 2)", "decimal(12, 2)", 40, "decimal([18], 2)"},
		{"int32", "int64", 40, "[int32]"},
		{"!int64", "int64", 40, "[!]int64"},
		{"int64", "!int64", 40, "int64"},
		{"a a", "a a a", 40, "a a"},
		{"cafe\u0301", "cafe", 40, "[cafe\u0301]"},
		{long + "int32>>>>>>", long + "int64>>>>>>", 16, "…rray<[int32]>>…"},
	} {
		if got := bracketed(c.text, c.other, c.width).String(); got != c.want {
			t.Errorf("%q against %q: got %q, want %q", c.text, c.other, got, c.want)
		}
	}
}
