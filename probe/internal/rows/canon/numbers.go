package canon

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

func digits(text string) (string, Outcome) { return exactIf(textual.CanonicalNumber(text)) }

// floatForm has every digit of a whole number, so that it equals an integer's form only if the two are equal.
func floatForm(f float64) string {
	const aboveEveryInteger = 1e40
	if f == math.Trunc(f) && math.Abs(f) < aboveEveryInteger {
		return strconv.FormatFloat(f+0, 'f', 0, 64) // adding 0 takes the sign off zero
	}
	return textual.FloatDigits(f, 0, 64)
}

func floatBits(t model.Type) int {
	if t.Kind == model.Float32 {
		return 32
	}
	return 64
}

// numbers compares by value. A boolean is 0 or 1, and a temporal value the ticks of its unit.
func (c *compiler) numbers(source, target model.Type) (s, t Converter) {
	asFloats := source.Kind.IsFloat() || target.Kind.IsFloat()
	return c.number(compare.Source, source, asFloats), c.number(compare.Target, target, asFloats)
}

func (c *compiler) number(side compare.Side, t model.Type, asFloat bool) Converter {
	switch {
	case t.Kind.IsFloat():
		return func(text string) (string, Outcome) { return floatForm(textual.ReadFloat(text, floatBits(t))), Exact }
	case t.Kind == model.Decimal && asFloat && (t.Scale != 0 || t.Precision == 0 || t.Precision > 38):
		if RoundsAsFloat(t) {
			c.mayLose(side, LostDigits)
		}
		return nearestFloat(64)
	case t.Kind == model.Boolean:
		return func(text string) (string, Outcome) { return booleanDigits[text], Exact }
	case isInstant(t):
		return func(text string) (string, Outcome) {
			instant, ok := textual.ReadInstant(text, "")
			return exactIf(strconv.FormatInt(ticks(instant.Time, t), 10), ok && instant.Infinite == 0)
		}
	}
	return digits
}

var booleanDigits = map[string]string{"false": "0", "true": "1"}

// FloatKeeps is how many significant digits every float64 keeps.
const FloatKeeps = 15

// RoundsAsFloat reports whether t is a decimal that is compared with a float as a float, which may lose digits.
func RoundsAsFloat(t model.Type) bool {
	return t.Kind == model.Decimal &&
		(t.Precision == 0 || t.Precision > 38 || t.Precision > FloatKeeps && t.Scale != 0)
}

func nearestFloat(bits int) Converter {
	return Converter(digits).then(func(number string) (string, Outcome) {
		f := textual.ReadFloat(number, bits)
		return lossyIf(floatForm(f), !textual.SpellsFloat(number, f, bits))
	})
}

// textAsNumber reads a target's text by the grammar of the source's type.
func (c *compiler) textAsNumber(source model.Type) Converter {
	if source.Kind.IsFloat() {
		c.mayLose(compare.Target, LostDigits)
		return nearestFloat(floatBits(source))
	}
	return func(text string) (string, Outcome) {
		number, ok := textual.CanonicalNumber(text)
		isFinite := !strings.ContainsAny(number, "Nn")
		return exactIf(number, ok && isFinite && (source.Kind == model.Decimal || textual.IsInteger(text)))
	}
}

// NumberReader gives the number that text spells, under a meaning in which it faces a number, as plain digits.
func NumberReader(meaning *compare.Meaning) Converter {
	text, typed := meaning.Source, meaning.Target
	if !isText(text) {
		text, typed = typed, text
	}
	return numberReader(text, typed, meaning.Notation)
}

func numberReader(text, typed model.Type, notation compare.Notation) Converter {
	if text.Name == compare.HoldsBits {
		return func(bits string) (string, Outcome) {
			number, ok := new(big.Int).SetString(bits, 2)
			return exactIf(number.String(), ok)
		}
	}
	return func(written string) (string, Outcome) {
		notation := notation
		if typed.Name == compare.HoldsMoney && strings.HasPrefix(strings.TrimPrefix(written, "-"), "$") {
			written, notation = strings.Replace(written, "$", "", 1), compare.DecimalPoint
		}
		if notation == "" {
			return digits(written)
		}
		plain, ok := textual.WithoutGrouping(written, notation)
		if !ok {
			return "", Failed
		}
		return digits(plain)
	}
}

// textAndNumber reads any spelling of a number. Text such as 007 says more than the number does: as
// the source it was damaged by the copy, and as the target it was only padded.
func (c *compiler) textAndNumber(side compare.Side, text, typed model.Type) (forText, forTyped Converter) {
	read := numberReader(text, typed, c.meaning.Notation)
	switch typed.Kind {
	case model.Float32:
		read = read.then(c.widerThanFloat32(side, text))
	case model.Float64:
		read = read.then(nearestFloat(64)).exactOnly()
	}
	forTyped = c.number(side, typed, false)
	if text.Name == compare.HoldsBits {
		return read, forTyped
	}
	if side == compare.Target {
		c.mayLose(side, LostZeros)
	}
	return func(written string) (string, Outcome) {
		form, outcome := read(written)
		switch {
		case !textual.LooksLikeCode(written):
			return form, outcome
		case side == compare.Source:
			return "", Failed
		}
		return form, max(outcome, Lossy)
	}, forTyped
}

// exactOnly fails where a converter would lose something.
func (convert Converter) exactOnly() Converter {
	return func(text string) (string, Outcome) {
		form, outcome := convert(text)
		return exactIf(form, outcome == Exact)
	}
}

// widerThanFloat32 converts a number that is a float32's exact value, or its shortest spelling.
func (c *compiler) widerThanFloat32(side compare.Side, wider model.Type) Converter {
	c.mayLose(side, LostExactness)
	return Converter(digits).then(func(number string) (string, Outcome) {
		f := textual.ReadFloat(number, 32)
		form := floatForm(f)
		switch {
		case number == form, !wider.Kind.IsInteger() && number == textual.FloatDigits(f, 0, 64):
			return form, Exact
		case number == textual.FloatDigits(f, 0, 32):
			return form, Lossy
		}
		return exactIf(form, number == textual.ExactFloatDigits(f))
	})
}
