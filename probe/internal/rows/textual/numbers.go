package textual

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The grammars by which text reads as a number, in the syntax that every engine shares.
const (
	IntegerGrammar = `[+-]?[0-9]+`
	DecimalGrammar = `[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?`
	FloatGrammar   = DecimalGrammar + `|[+-]?([iI][nN][fF]([iI][nN][iI][tT][yY])?|[nN][aA][nN])`
)

// SpellFloat gives the shortest text that reads back as f, which has this many bits.
func SpellFloat(f float64, bits int) string {
	smallest, tooLarge := 1e-5, 1e16
	if bits == 32 {
		smallest, tooLarge = float64(float32(1e-6)), float64(float32(1e13))
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case f != 0 && (size < smallest || size >= tooLarge):
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, bits), "e-0", "e-", 1)
	}
	text := strconv.FormatFloat(f, 'f', -1, bits)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

// longestExponent keeps text such as 1e999999999 from becoming a number of that many digits.
const longestExponent = 4

// Gap is the exact distance between two decimals of any length, rounded once.
// It is 0 only if they are equal. It gives false for NaN and the infinities.
func Gap(a, b string) (gap float64, ok bool) {
	var numbers [2]big.Rat
	for i, text := range [...]string{a, b} {
		if e := strings.IndexAny(text, "eE"); e >= 0 && len(strings.TrimLeft(text[e+1:], "+-0")) > longestExponent {
			return 0, false
		}
		if _, ok := numbers[i].SetString(text); !ok {
			return 0, false
		}
	}
	difference := numbers[0].Sub(&numbers[0], &numbers[1])
	if difference.Sign() == 0 {
		return 0, true
	}
	gap, _ = difference.Abs(difference).Float64()
	return max(gap, math.SmallestNonzeroFloat64), true
}
