package repair

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/textual"
)

func (c converter) number(v value, to model.Type) (value, error) {
	digits, isNumber := c.digitsOf(v)
	switch {
	case !isNumber:
		return v, errUnfit
	case to.Kind.IsFloat():
		return c.float(v, digits, to)
	case !isFinite(digits):
		takesIt := to.Precision == 0 || digits == "NaN"
		return fitsIf(text(digits), c.engine == model.Postgres && to.Kind == model.Decimal && to.Name != "money" && takesIt)
	case to.Kind == model.Decimal:
		return fitsIf(value{kind: model.Decimal, text: digits}, decimalHolds(to, digits))
	}
	n, isWhole := new(big.Int).SetString(digits, 10)
	return fitsIf(value{kind: model.Int128, text: digits}, isWhole && integerHolds(to, n))
}

// digitsOf gives the number that a value stands for, as [textual.CanonicalNumber] spells it.
func (c converter) digitsOf(v value) (digits string, isNumber bool) {
	switch {
	case v.kind == model.Boolean:
		return map[string]string{"false": "0", "true": "1"}[v.text], true
	case v.kind.IsNumeric():
		return textual.CanonicalNumber(v.text)
	case c.meaning.Source.Name != compare.HoldsBits && textual.LooksLikeCode(v.text):
		return "", false
	}
	digits, outcome := canon.NumberReader(&c.meaning)(v.text)
	return digits, outcome == canon.Exact
}

func (c converter) float(v value, digits string, to model.Type) (value, error) {
	bits := bitsOf(to.Kind)
	f := textual.ReadFloat(digits, bits)
	isExact := !isFinite(digits) || textual.SpellsFloat(digits, f, bits)
	if v.kind.IsFloat() {
		exact := textual.ReadFloat(v.text, bitsOf(v.kind))
		if bitsOf(v.kind) <= bits {
			f = exact
		}
		isExact = isExact || f == exact
	}
	if c.engine == model.MySQL || c.engine == model.SQLite {
		bits = 64 // their literals are doubles, and a float32 equals only its exact value
	}
	isRefused := c.engine == model.MySQL && math.IsInf(f, 0) ||
		(c.engine == model.MySQL || c.engine == model.SQLite) && math.IsNaN(f)
	return fitsIf(value{kind: model.Float64, text: textual.SpellFloat(f, bits)}, isExact && !isRefused)
}

func decimalHolds(t model.Type, digits string) bool {
	isUnsigned := t.Name == "unsigned" || t.Name == "uhugeint"
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(digits, "-"), ".")
	switch {
	case isUnsigned && digits[0] == '-', t.Name == "bignum" && fraction != "":
		return false
	case t.Name == "money":
		t.Precision, t.Scale = 19, 2
	case t.Precision == 0, digits == "0":
		return true
	}
	// The powers of ten of the first digit that is not 0, and of the last.
	all := whole + fraction
	highest := len(whole) - 1 - (len(all) - len(strings.TrimLeft(all, "0")))
	lowest := len(whole) - len(strings.TrimRight(all, "0"))
	return highest < t.Precision-t.Scale && lowest >= -t.Scale
}

func integerHolds(t model.Type, n *big.Int) bool {
	width, isUnsigned := strings.CutPrefix(string(t.Kind), "u")
	bits, _ := strconv.Atoi(strings.TrimPrefix(width, "int"))
	switch {
	case t.Name == "year":
		return n.Sign() == 0 || n.IsInt64() && n.Int64() >= 1901 && n.Int64() <= 2155
	case t.Name == "mediumint":
		bits = 24
	case strings.HasPrefix(t.Name, "bit("):
		bits = sizeIn(t.Name)
	}
	if isUnsigned {
		return n.Sign() >= 0 && n.BitLen() <= bits
	}
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen() < bits
}

// asBits spells an integer for one of Postgres's bit strings.
func asBits(v value, to model.Type) (value, error) {
	n, _ := new(big.Int).SetString(v.text, 10)
	size := sizeIn(to.Name)
	return fitsIf(text(fmt.Sprintf("%0*b", size, n)), n.Sign() >= 0 && (size == 0 || n.BitLen() <= size))
}

// sizeIn reads the 3 of "bit(3)".
func sizeIn(name string) int {
	_, digits, _ := strings.Cut(strings.TrimSuffix(name, ")"), "(")
	size, _ := strconv.Atoi(digits)
	return size
}
