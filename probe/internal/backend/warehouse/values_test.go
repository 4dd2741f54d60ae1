package warehouse

import (
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestUnscaledIsExactOrFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,40}(\.[0-9]{0,6}0{0,6})?(E[-+]?[0-9])?`).Draw(t, "text")
		scale := rapid.IntRange(0, 12).Draw(t, "scale")
		want, _ := new(big.Rat).SetString(text)
		shift, _ := new(big.Rat).SetString("1e" + strconv.Itoa(scale))
		got, err := unscaled(text, scale)
		want.Mul(want, shift)
		if (err == nil) != want.IsInt() || err == nil && got.Cmp(want.Num()) != 0 {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func FuzzSplitType(f *testing.F) {
	for _, seed := range []string{
		"map(varchar, row(\"a)\" int))",
		"struct<`a>`:int,b:array<int>>", `Enum8('\'' = 1)`, "timestamp(3) with time zone", ")(", "a(,",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, native string) {
		_, args, ok := SplitType(native)
		for _, arg := range args {
			if _, _, balanced := SplitType(arg); ok &&
				(!balanced || !strings.Contains(native, arg) || len(arg) >= len(native)) {
				t.Errorf("%q has the argument %q", native, arg)
			}
		}
	})
}
