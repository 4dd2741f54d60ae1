package textual

import (
	"math"
	"strconv"
	"strings"

	"driftline/model/compare"
)

// A decimal is a finite number: its digits, with no zero at either end, times ten to a power. Zero has no digits.
type decimal struct {
	negative bool
	digits   string
	exponent int
}

// readDecimal reads text that fits [DecimalGrammar].
func readDecimal(text string) (d decimal, ok bool) {
	text, d.negative = cutSign(text)
	whole, rest := cutDigits(text)
	fraction := ""
	if after, hasPoint := strings.CutPrefix(rest, "."); hasPoint {
		fraction, rest = cutDigits(after)
	}
	if whole == "" && fraction == "" {
		return d, false
	}
	if rest != "" {
		exponent, err := strconv.ParseInt(rest[1:], 10, 32)
		if rest[0]|0x20 != 'e' || err != nil {
			return d, false
		}
		d.exponent = int(exponent)
	}
	all := strings.TrimLeft(whole+fraction, "0")
	d.digits = strings.TrimRight(all, "0")
	d.exponent += len(all) - len(d.digits) - len(fraction)
	if d.digits == "" {
		return decimal{}, true
	}
	return d, true
}

// longestPadding keeps text such as 1e999999999 from being spelled with that many zeros.
const longestPadding = 400

func (d decimal) String() string {
	var text string
	switch whole := len(d.digits) + d.exponent; {
	case d.digits == "":
		return "0"
	case d.exponent > longestPadding, whole < -longestPadding:
		text = d.digits + "e" + strconv.Itoa(d.exponent)
	case d.exponent >= 0:
		text = d.digits + strings.Repeat("0", d.exponent)
	case whole > 0:
		text = d.digits[:whole] + "." + d.digits[whole:]
	default:
		text = "0." + strings.Repeat("0", -whole) + d.digits
	}
	if d.negative {
		return "-" + text
	}
	return text
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// CanonicalNumber gives all the spellings of a number in [FloatGrammar] one: plain
// digits with no needless zero or sign, or else NaN, inf or -inf.
func CanonicalNumber(text string) (string, bool) {
	if number, ok := readDecimal(text); ok {
		return number.String(), true
	}
	switch word, negative := cutSign(text); strings.ToLower(word) {
	case "nan":
		return "NaN", true
	case "inf", "infinity":
		if negative {
			return "-inf", true
		}
		return "inf", true
	}
	return "", false
}

// IsInteger reports whether text fits [IntegerGrammar].
func IsInteger(text string) bool {
	text, _ = cutSign(text)
	digits, rest := cutDigits(text)
	return digits != "" && rest == ""
}

// LooksLikeCode reports whether a number is written with a plus sign or a
// leading zero, as a telephone number or a postcode is, which the number alone would lose.
func LooksLikeCode(text string) bool {
	unsigned, _ := cutSign(text)
	whole, rest := cutDigits(unsigned)
	return len(whole) > 1 && whole[0] == '0' || whole != "" && rest == "" && text[0] == '+'
}

// ReadFloat gives the float of this many bits that is nearest to text in [FloatGrammar].
func ReadFloat(text string, bits int) float64 {
	if word, _ := cutSign(text); strings.EqualFold(word, "nan") { // Go takes no sign before it
		return math.NaN()
	}
	number, _ := strconv.ParseFloat(text, bits) // out of range gives an infinity
	return number
}

// FloatDigits is [CanonicalNumber] of a float's value, rounded to this many
// significant digits, or with 0, to the fewest that tell it from other floats of its size.
func FloatDigits(f float64, digits, bits int) string {
	number, _ := CanonicalNumber(strconv.FormatFloat(f, 'e', digits-1, bits))
	return number
}

// mostFloatDigits is more significant digits than any float's exact value has.
const mostFloatDigits = 800

// ExactFloatDigits is [CanonicalNumber] of a float's exact value.
func ExactFloatDigits(f float64) string { return FloatDigits(f, mostFloatDigits, 64) }

// SpellsFloat reports whether a program that held f could have printed this canonical number: as
// its shortest spelling, or rounded to that many digits. If not, the number has digits that f lacks.
func SpellsFloat(number string, f float64, bits int) bool {
	if number == FloatDigits(f, 0, bits) {
		return true
	}
	d, isFinite := readDecimal(number)
	return isFinite && number == FloatDigits(f, min(len(d.digits), mostFloatDigits), bits)
}

// WithoutGrouping rewrites a number such as 1,250.50 or 1.250,50 as 1250.50.
// It gives false if the separators are not where the notation has them.
func WithoutGrouping(text string, notation compare.Notation) (string, bool) {
	point, separator := ".", ","
	if notation == compare.DecimalComma {
		point, separator = separator, point
	}
	whole, fraction, hasPoint := strings.Cut(text, point)
	if strings.Contains(whole, separator) {
		unsigned, _ := cutSign(whole)
		groups := strings.Split(unsigned, separator)
		for i, group := range groups {
			isFirst := i == 0 && group != "" && len(group) <= 3 && group[0] != '0'
			if _, rest := cutDigits(group); rest != "" || !isFirst && (i == 0 || len(group) != 3) {
				return "", false
			}
		}
		whole = strings.ReplaceAll(whole, separator, "")
	}
	if hasPoint {
		return whole + "." + fraction, !strings.Contains(fraction, separator)
	}
	return whole, true
}
