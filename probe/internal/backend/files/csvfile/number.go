package csvfile

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// A number is what the spelling of a value shows.
type number struct {
	kind   kind // integer, float, or text if it is no number
	value  float64
	whole  int // digits before the point, without leading zeros
	scale  int // digits after it
	traits traits
}

// traits are what a column's values have shown, beyond their kind.
type traits uint16

const (
	loose        traits = 1 << iota // read as a number only once the sample has made the column one: +5, nan
	respelled                       // an integer that does not print back as written
	leadingZeros                    // 007
	wide                            // an integer beyond 64 bits
	inexact                         // more digits than a float keeps
	notPlain                        // an exponent, infinity or NaN
	withDot
	withComma
	surelyComma // a comma that cannot be grouping thousands
	quotedEmpty // "", which in the sample makes any column text
	nanoseconds
	farOff    // a time that 64 bits of nanoseconds cannot hold
	dayFirst  // 03/04/2031
	surelyDay // 13/04/2031
	rawBytes  // not text but bytes, which are spooled in hex
)

// smallInteger reads the commonest spelling of an integer, which has no traits.
func smallInteger(cell []byte) (value int64, ok bool) {
	digits := cell
	if len(cell) > 1 && cell[0] == '-' {
		digits = cell[1:]
	}
	if len(digits) == 0 || len(digits) > 18 || digits[0] == '0' && len(cell) > 1 {
		return 0, false
	}
	for _, c := range digits {
		c -= '0'
		if c > 9 {
			return 0, false
		}
		value = value*10 + int64(c)
	}
	if len(digits) < len(cell) {
		return -value, true
	}
	return value, true
}

// smallFloat reads the commonest spelling of a float: up to 17 digits around a dot.
func smallFloat(cell []byte) (value float64, whole, scale int, ok bool) {
	unsigned := cell
	if len(cell) > 0 && cell[0] == '-' {
		unsigned = cell[1:]
	}
	before, rest, mantissa := takeDigits(unsigned, 0)
	if len(before) == 0 || len(rest) == 0 || rest[0] != '.' || len(unsigned) > len("0.")+16 {
		return 0, 0, 0, false
	}
	after, rest, mantissa := takeDigits(rest[1:], mantissa)
	power := powersOfTen[len(after)]
	value = quotient(mantissa, power)
	ok = len(rest) == 0 && (mantissa < powersOfTen[floatDigits] || roundsTo(value, power, mantissa))
	if cell[0] == '-' {
		value = -value
	}
	return value, len(before), len(after), ok
}

// roundsTo reports whether value times power is plainly nearer to mantissa than to any other integer.
func roundsTo(value float64, power, mantissa uint64) bool {
	const low = 0xff // without these bits the mantissa is exact as a float
	return math.Abs(math.FMA(value, float64(power), -float64(int64(mantissa&^low)))-float64(mantissa&low)) < 0.4999
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16}

// quotient rounds only once, as parsing the digits would.
func quotient(mantissa, power uint64) float64 {
	if mantissa <= 1<<53 { // then both are exact as floats
		return float64(mantissa) / float64(power)
	}
	up, down := bits.LeadingZeros64(mantissa)-1, bits.LeadingZeros64(power)
	q, remainder := bits.Div64(mantissa<<up, 0, power<<down)
	// the last bit keeps a remainder from looking like a tie
	return math.Ldexp(float64(q|min(remainder, 1)), down-up-64)
}

// takeDigits reads a run of digits onto the end of mantissa, which may overflow.
func takeDigits(cell []byte, mantissa uint64) (digits, rest []byte, _ uint64) {
	for i, c := range cell {
		c -= '0'
		if c > 9 {
			return cell[:i], cell[i:], mantissa
		}
		mantissa = mantissa*10 + uint64(c)
	}
	return cell, nil, mantissa
}

func parseNumber(cell []byte, points Point) (n number) {
	for len(cell) > 0 && (cell[0] == ' ' || cell[0] == '\t') {
		cell, n.traits = cell[1:], loose|respelled
	}
	unsigned := cell
	if len(cell) > 0 && (cell[0] == '-' || cell[0] == '+') {
		unsigned = cell[1:]
	}
	whole, rest, mantissa := takeDigits(unsigned, 0)
	var fraction []byte
	n.kind = integer
	if len(rest) > 0 && (rest[0] == '.' && points&Dot != 0 || rest[0] == ',' && points&Comma != 0) {
		point := rest[0]
		fraction, rest, _ = takeDigits(rest[1:], 0)
		n.kind, n.traits = float, n.traits|pointTraits(point, whole, fraction)
	}
	digits := len(whole) + len(fraction)
	n.whole, n.scale = len(whole), len(fraction)
	if n.whole > 0 && whole[0] == '0' {
		n.whole = len(bytes.TrimLeft(whole, "0"))
	}
	switch {
	case digits == 0 && n.kind == integer:
		return wordNumber(cell, unsigned, n.traits)
	case digits == 0, len(rest) > 0 && !isExponent(rest):
		return number{kind: text}
	case len(rest) > 0:
		if n.kind == float && len(fraction) == 0 {
			n.traits |= loose
		}
		n.kind, n.traits = float, n.traits|notPlain
	case n.kind == integer:
		if n = n.asInteger(cell, whole, mantissa); n.kind == text {
			return n
		}
	}
	if n = n.withValueOf(cell); n.kind == float && (digits > floatDigits || n.value == 0) {
		return n.checkDigits(bytes.TrimLeft(slices.Concat(whole, bytes.TrimRight(fraction, "0")), "0"))
	}
	return n
}

// A float keeps any number of floatDigits digits, and needs at most mostFloatDigits to be told from the next.
const floatDigits, mostFloatDigits = 15, 17

// checkDigits marks a float whose significant digits are not those that it
// would be printed with, since another number may then share it.
func (n number) checkDigits(digits []byte) number {
	trimmed := bytes.TrimRight(digits, "0")
	printsBack := func(precision int) bool {
		printed, _, _ := bytes.Cut(strconv.AppendFloat(nil, math.Abs(n.value), 'e', precision, 64), []byte("e"))
		return bytes.Equal(bytes.Replace(printed, []byte("."), nil, 1), trimmed)
	}
	switch {
	case n.value == 0 && len(digits) > 0: // too small for any type
		return number{kind: text}
	case len(digits) > mostFloatDigits, len(trimmed) > floatDigits && !printsBack(-1) && !printsBack(len(trimmed)-1):
		n.traits |= inexact
	}
	return n
}

func pointTraits(point byte, whole, fraction []byte) traits {
	switch {
	case point == '.':
		return withDot
	case len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0':
		return withComma
	}
	return withComma | surelyComma
}

func isExponent(rest []byte) bool {
	if len(rest) < 2 || rest[0]|0x20 != 'e' {
		return false
	}
	if rest = rest[1:]; rest[0] == '-' || rest[0] == '+' {
		rest = rest[1:]
	}
	digits, rest, _ := takeDigits(rest, 0)
	return len(digits) > 0 && len(rest) == 0
}

func (n number) asInteger(cell, digits []byte, magnitude uint64) number {
	switch {
	case len(digits) > 1 && digits[0] == '0':
		n.traits |= respelled | leadingZeros
	case cell[0] == '-' && n.whole == 0:
		n.traits |= respelled
	}
	if cell[0] == '+' {
		n.traits |= respelled | loose
	}
	if n.whole > 18 || magnitude > 1<<53 {
		n.traits |= inexact
	}
	if n.whole > 18 {
		value, _ := new(big.Int).SetString(string(cell), 10)
		if value.BitLen() > 127 {
			return number{kind: text}
		} else if !value.IsInt64() {
			n.traits |= wide
		}
	}
	return n
}

func wordNumber(cell, word []byte, seen traits) number {
	n := number{kind: float, traits: seen | notPlain}
	if string(word) != "inf" && string(word) != "NaN" {
		n.traits |= loose
	}
	if bytes.EqualFold(word, []byte("nan")) { // Go takes no sign before it
		cell = word
	}
	return n.withValueOf(cell)
}

func (n number) withValueOf(cell []byte) number {
	if n.traits&withComma != 0 {
		cell = bytes.Replace(cell, []byte(","), []byte("."), 1)
	}
	var err error
	if n.value, err = strconv.ParseFloat(string(cell), 64); err != nil {
		return number{kind: text}
	}
	return n
}
