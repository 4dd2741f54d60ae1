package rowsql

import (
	"fmt"
	"math"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
)

// Match implements [Dialect].
func (s *Server) Match(match compare.Match, a, b Value) (Condition, error) {
	a, b = s.facing(a, b.Type), s.facing(b, a.Type)
	source, target := a.Type, b.Type
	equal := fmt.Sprintf("%s = %s", a.SQL, b.SQL)
	switch {
	case match.Method == compare.Never:
		return Condition{SQL: "false"}, nil
	case match.Meaning != nil:
		return s.matchByMeaning(match, a, b)
	case source.Kind.IsNumeric() && target.Kind.IsNumeric():
		return s.matchNumbers(match, a, b)
	case match.Method == compare.Converted &&
		(source.Kind != model.Timestamp || target.Kind != source.Kind || (source.Zone == "") != (target.Zone == "")):
		return Condition{}, fmt.Errorf("%s cannot compare %s with %s exactly; "+
			"give the column a rule with cast_to, or %s", s.Name, source, target, CompareHere)
	case match.MinJaroWinklerSimilarity > 0:
		return Condition{}, s.refuse("min_jaro_winkler_similarity", "")
	case match.MaxLevenshteinDistance > 0 && s.Levenshtein == "":
		return Condition{}, s.refuse("max_levenshtein_distance", "")
	case match.MaxLevenshteinDistance > 0:
		equal = fmt.Sprintf("CASE WHEN %s THEN true ELSE %s <= %d END",
			equal, fmt.Sprintf(s.Levenshtein, a.SQL, b.SQL), match.MaxLevenshteinDistance)
	case isNested(source) &&
		(s.EqualLists == "" || s.EqualListsFailOn != nil && (s.EqualListsFailOn(source) || s.EqualListsFailOn(target))):
		return Condition{}, fmt.Errorf("%s cannot compare values of %s exactly; "+
			"give the column a rule with ignore, or %s", s.Name, source, CompareHere)
	case isNested(source):
		equal = fmt.Sprintf(s.EqualLists, a.SQL, b.SQL)
	}
	return Condition{SQL: equal}, nil
}

// facing gives an instant as its UTC clock, if it faces a timestamp with no zone. Not every server keeps nanoseconds in that.
func (s *Server) facing(v Value, other model.Type) Value {
	isInstant := v.Type.Kind == model.Timestamp && v.Type.Zone != "" && v.Type.Scale <= 6
	if isInstant && other.Kind == model.Timestamp && other.Zone == "" && s.UTCClock != "" {
		v.SQL, v.Type.Zone = fmt.Sprintf(s.UTCClock, v.SQL), ""
	}
	return v
}

// Pairs implements [Dialect].
func (s *Server) Pairs(key model.Type) error {
	if isNested(key) || key.Kind.IsFloat() && !s.FloatKeys {
		return fmt.Errorf("%s cannot pair rows on %s exactly; choose other primary_keys, or %s",
			s.Name, key, CompareHere)
	}
	return nil
}

// matchNumbers never overflows, since on some servers that is an error. What it cannot judge is inexact.
func (s *Server) matchNumbers(match compare.Match, a, b Value) (c Condition, _ error) {
	x, y := s.asFloat(a), s.asFloat(b)
	floats := a.Type.Kind.IsFloat() || b.Type.Kind.IsFloat()
	_, scale, fits := commonDecimal(a.Type, b.Type)
	equal, inexact := fmt.Sprintf("%s = %s", a.SQL, b.SQL), ""
	switch {
	case floats:
		equal = fmt.Sprintf("(%[1]s = %[2]s OR %[1]s <> %[1]s AND %[2]s <> %[2]s)", x, y)
		if isWideInteger(a.Type) || isWideInteger(b.Type) {
			inexact = fmt.Sprintf("%[1]s = %[2]s AND abs(%[1]s) >= %[3]s", x, y, s.float(0x1p53))
		}
		// the server would round one to make room for the other
	case !fits && !s.UnboundedDecimals && !a.Type.Equal(b.Type):
		a, b = s.narrowed(a, scale), s.narrowed(b, scale)
		equal = fmt.Sprintf("%s = %s", a.SQL, b.SQL)
		inexact = fmt.Sprintf("%s = %s AND (%s IS NULL OR %s IS NULL)", x, y, a.SQL, b.SQL)
	}
	c.Limit = "of such a size"
	if !hasTolerance(match) {
		c.SQL, c.Inexact, c.Setting = equal, inexact, "cast_to"
		c.Lossy, c.Loss = s.losesDigits(a, b), canon.LostDigits
		return c, nil
	}
	c.Setting = "absolute_tolerance or relative_tolerance"
	for _, tolerance := range [...]float64{match.AbsoluteTolerance, match.RelativeTolerance} {
		if tolerance != 0 && (tolerance < 1e-100 || tolerance > 1e100) {
			return c, s.refuse(compare.Op(c.Setting), " at such a size")
		}
	}
	gap := fmt.Sprintf("abs(%s - %s)", y, x)
	inRange := fmt.Sprintf("(%[1]s = 0 OR abs(%[1]s) BETWEEN %[3]s AND %[4]s) AND abs(%[2]s) <= %[4]s",
		x, y, s.float(1e-150), s.float(1e150))
	if !floats {
		a, b = s.narrowed(a, scale), s.narrowed(b, scale)
		gap = s.asFloat(Value{fmt.Sprintf("abs(%s - %s)", b.SQL, a.SQL), model.Type{Kind: model.Decimal}})
		inRange += fmt.Sprintf(" AND %s IS NOT NULL AND %s IS NOT NULL", a.SQL, b.SQL)
	}
	c.SQL = fmt.Sprintf("CASE WHEN %s THEN true WHEN %s THEN %s <= %s END",
		equal, inRange, gap, allowance(match, x, floats, s.float))
	c.Inexact = fmt.Sprintf("CASE WHEN %s THEN false WHEN %s THEN false ELSE abs(%s) <= %[5]s AND abs(%[4]s) <= "+
		"%[5]s END", equal, inRange, x, y, s.float(math.MaxFloat64))
	return c, nil
}

// losesDigits is true of a decimal that matches a float only once it is rounded. A
// server that cannot tell finds every decimal with more digits than a float surely keeps.
func (s *Server) losesDigits(decimal, float Value) string {
	if decimal.Type.Kind.IsFloat() {
		decimal, float = float, decimal
	}
	switch {
	case !float.Type.Kind.IsFloat() || !canon.RoundsAsFloat(decimal.Type):
		return ""
	case s.ShortestDecimal != "":
		return fmt.Sprintf("CASE WHEN abs(%s) <= %s THEN %s <> %s END",
			float.SQL, s.float(math.MaxFloat64), decimal.SQL, fmt.Sprintf(s.ShortestDecimal, s.asFloat(float)))
	}
	digits := fmt.Sprintf("replace(replace(CAST(%s AS %s), '.', ''), '-', '')", decimal.SQL, s.TextType)
	return fmt.Sprintf("length(trim(replace(%s, '0', ' '))) > %d", digits, canon.FloatKeeps)
}

// narrowed gives an exact number a type in which a difference is exact too, or NULL if it is too large for that.
func (s *Server) narrowed(v Value, scale int) Value {
	const digits = 37
	if s.UnboundedDecimals {
		v.SQL = fmt.Sprintf("CAST(%s AS %s)", v.SQL, s.DecimalType(0, 0))
	} else {
		v.SQL = fmt.Sprintf("CASE WHEN abs(%s) < %s THEN CAST(%s AS %s) END",
			s.asFloat(v), s.float(0.9*math.Pow10(digits-scale)), v.SQL, s.DecimalType(max(digits, scale), scale))
	}
	v.Type = model.Type{Kind: model.Decimal}
	return v
}
