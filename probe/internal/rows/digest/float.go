package digest

import (
	"fmt"
	"math"

	"driftline/model"
)

// Few servers can print a float's shortest digits, or show its bits, but all can scale it by a power of two,
// which is exact. So a float is spelled as m p e, where it equals m * 2^(e-52).
//
// A logarithm chooses e, so that m is a whole number below 2^54. It is taken 0.3 low, which keeps e right
// however a server rounds: two servers can then differ on e only for rare values, whose rows are fetched.
const (
	perLog, offset = 1.442695, 0.3
	// leastScaled is the size below which all floats share the exponent -1022.
	leastScaled = 4e-308
)

// Float spells a value of the server's type for float64.
func (d *Dialect) Float(value string) Column {
	constant := func(number float64) string {
		sql, _ := d.Constant(fmt.Sprint(number), model.Type{Kind: model.Float64})
		return sql
	}
	e := fmt.Sprintf("floor(ln(greatest(abs(%s), %s)) * %v - %v)", value, constant(leastScaled), perLog, offset)
	m := fmt.Sprintf("%s / power(2, %s) * %d", value, e, int64(1)<<52)
	// To some servers NaN is above every number, and to the others it is neither above nor below.
	return Column{Form: Float, SQL: fmt.Sprintf("CASE WHEN abs(%[1]s) <= %[2]s THEN %[3]s "+
		"WHEN %[1]s < 0 THEN '-inf' WHEN -%[1]s < 0 THEN 'inf' WHEN %[1]s IS NOT NULL THEN 'nan' END",
		value, constant(math.MaxFloat64), d.Concat(d.digits(d.integer(m)), "'p'", d.digits(d.integer(e))))}
}

// floatText is what [Dialect.Float] must give.
func floatText(number float64) string {
	switch {
	case math.IsNaN(number):
		return "nan"
	case math.IsInf(number, 1):
		return "inf"
	case math.IsInf(number, -1):
		return "-inf"
	}
	e := int(math.Floor(math.Log(max(math.Abs(number), leastScaled))*perLog - offset))
	return fmt.Sprintf("%dp%d", int64(math.Ldexp(number, 52-e)), e)
}
