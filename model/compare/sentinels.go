package compare

import (
	"fmt"
	"math/big"
	"strconv"

	"driftline/model"
)

// sentinelFits reports whether a null value is of the sort that t holds.
func sentinelFits(value any, t model.Type) bool {
	switch value.(type) {
	case string:
		return t.Kind == model.String
	case bool:
		return t.Kind == model.Boolean
	}
	return t.Kind.IsNumeric()
}

// heldSentinels spells the null values that some value of t can equal.
func heldSentinels(values []any, t model.Type) []string {
	var held []string
	for _, value := range values {
		if !sentinelFits(value, t) {
			continue
		}
		text, ok := fmt.Sprint(value), true
		if t.Kind.IsNumeric() {
			text, ok = numberAs(value, t)
		}
		if ok {
			held = append(held, text)
		}
	}
	return held
}

// numberAs spells a number as t holds it, if t can. Against an exact type a
// float stands for its shortest spelling, which is what the user typed.
func numberAs(value any, t model.Type) (string, bool) {
	exact, _ := new(big.Rat).SetString(fmt.Sprint(value))
	if t.Kind.IsFloat() {
		f, isExact := exact.Float64()
		_, wasFloat := value.(float64)
		return strconv.FormatFloat(f, 'g', -1, 64), (isExact || wasFloat) &&
			(t.Kind == model.Float64 || float64(float32(f)) == f)
	}
	decimals, _ := exact.FloatPrec()
	text := exact.FloatString(decimals)
	if t.Kind.IsInteger() {
		return text, decimals == 0 && integerHolds(t.Kind, exact.Num())
	}
	if t.Precision == 0 {
		return text, true
	}
	limit, _ := new(big.Rat).SetString("1e" + strconv.Itoa(t.Precision-t.Scale))
	return text, decimals <= max(t.Scale, 0) && exact.Abs(exact).Cmp(limit) < 0
}

var integerBits = map[model.Kind]int{
	model.Int8: 7, model.Int16: 15, model.Int32: 31, model.Int64: 63, model.Int128: 127,
	model.Uint8: 8, model.Uint16: 16, model.Uint32: 32, model.Uint64: 64,
}

func integerHolds(kind model.Kind, n *big.Int) bool {
	bits := integerBits[kind]
	if n.Sign() < 0 {
		isSigned := bits%8 != 0
		return isSigned && new(big.Int).Not(n).BitLen() <= bits
	}
	return n.BitLen() <= bits
}
