package rowsql

import (
	"fmt"
	"strconv"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/textual"
)

// Match implements [Dialect].
func (e *Embedded) Match(match compare.Match, source, target Value) (Condition, error) {
	if match.Method == compare.Never {
		return Condition{SQL: "false"}, nil
	}
	c := e.conversion(match.Meaning, source, target)
	condition := Condition{SQL: c.equal(match)}
	if condition.SQL == fmt.Sprintf("(%s = %s)", source.SQL, target.SQL) {
		condition.NullSafe = fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", source.SQL, target.SQL)
	}
	if !hasTolerance(match) { // which allows for more than a conversion loses
		condition.Lossy, condition.Loss = c.eitherLossy(), c.pair.Loss
	}
	return condition, nil
}

func (c conversion) equal(match compare.Match) string {
	s, t := c.values[0], c.values[1]
	if c.meaning == nil && !isNested(s.Type) {
		return c.equalScalars(match, s, t)
	}
	if common, ok := commonType(s.Type, t.Type); ok && c.meaning == nil {
		return fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", cast(s.SQL, common), cast(t.SQL, common))
	}
	equal := fmt.Sprintf("(%s = %s)", c.form(0), c.form(1))
	if shortcut := c.shortcut(match); shortcut != "" {
		return fmt.Sprintf("CASE WHEN %s THEN true ELSE %s END", shortcut, equal)
	}
	return equal
}

// shortcut is true of some pairs that match by meaning without their forms, and of all that only a rule lets match.
func (c conversion) shortcut(match compare.Match) string {
	s, t := c.values[0], c.values[1]
	ticks, hasTicks := c.ticks()
	switch {
	case hasTolerance(match):
		return c.equalNumbers(match, c.number(s), c.number(t))
	case isSimilar(match) && !isNested(t.Type) && t.Type.Kind != model.Interval:
		return c.similar(match, s.SQL, c.asText(t))
	case hasTicks:
		return fmt.Sprintf("%s = %s", ticks[0].SQL, ticks[1].SQL)
	case s.Type.Equal(t.Type):
		return fmt.Sprintf("%s IS NOT DISTINCT FROM %s", s.SQL, t.SQL)
	}
	return ""
}

// number reads text that faces a number by meaning as a number too.
func (c conversion) number(v Value) Value {
	if v.Type.Kind != model.String {
		return v
	}
	read := canon.NumberReader(c.meaning)
	return Value{c.call("number", c.identity(0), func(args []string) (string, bool) {
		number, outcome := read(args[0])
		return number, outcome != canon.Failed
	}, v.SQL), longDecimalType}
}

func isSimilar(match compare.Match) bool {
	return match.MaxLevenshteinDistance > 0 || match.MinJaroWinklerSimilarity > 0
}

// Pairs implements [Dialect].
func (*Embedded) Pairs(model.Type) error { return nil }

// equalScalars reads the target as the source's type, where that cuts nothing, and compares the two.
func (e *Embedded) equalScalars(match compare.Match, s, t Value) string {
	switch source, target := s.Type.Kind, t.Type.Kind; {
	case source.IsNumeric():
		return e.equalNumbers(match, s, numberFor(s.Type, t))
	case source == model.String:
		return e.similar(match, s.SQL, e.asText(t))
	case source == target && s.Type.Unit == t.Type.Unit && (s.Type.Scale > 6) == (t.Type.Scale > 6):
	case source == model.Binary:
		t.SQL = fmt.Sprintf("encode(%s)", e.asText(t))
	case source == model.Boolean && target == model.String:
		t.SQL = fmt.Sprintf("CASE lower(%s) WHEN 'true' THEN true WHEN 'false' THEN false END", t.SQL)
	case source == model.Boolean, source == model.Date && (target == model.Timestamp || target == model.String):
		t.SQL = e.convert(t, s.Type)
	default:
		return e.equalTimes(s, t)
	}
	return fmt.Sprintf("(%s = %s)", s.SQL, t.SQL)
}

// numberFor reads a target of any type as a number to compare with one of type source.
func numberFor(source model.Type, t Value) Value {
	if t.Type.Kind != model.String {
		return asNumber(t)
	}
	if source.Kind == model.Uint64 {
		source = hugeType
	} else if source.Kind.IsInteger() && source.Kind != model.Int128 {
		source = integerType
	}
	return readNumber(t.SQL, source)
}

func (e *Embedded) equalTimes(s, t Value) string {
	var nanoseconds string
	switch source, target := s.Type.Kind, t.Type.Kind; {
	case target == model.String && source == model.Timestamp:
		nanoseconds = e.parseNanoseconds(t.SQL, textual.TimestampFormat, s.Type.Zone)
	case target == model.String && source == model.Time:
		nanoseconds = e.parseNanoseconds("'1970 ' || "+t.SQL, "%Y "+textual.ClockFormat, "")
	case !isTemporal(t.Type):
		return e.equalNumbers(compare.Match{}, asNumber(s), numberFor(integerType, t))
	case source == model.Time && t.Type.Zone != "":
		return e.equalTimes(s, Value{fmt.Sprintf("regexp_extract(%s, ' ([0-9:.]+)', 1)", e.asText(t)), textType})
	case source == model.Time:
		nanoseconds = fmt.Sprintf("(%s %% %d + %[2]d) %% %[2]d", asNanoseconds(t), int64(nanosecondsInDay))
	default:
		nanoseconds = asNanoseconds(t)
	}
	return fmt.Sprintf("(%s = %s)", asNanoseconds(s), nanoseconds)
}

// similar leaves only ASCII to DuckDB, whose measures count bytes.
func (e *Embedded) similar(match compare.Match, s, t string) string {
	distance, floor := match.MaxLevenshteinDistance, match.MinJaroWinklerSimilarity
	var native string
	switch {
	case distance > 0:
		native = fmt.Sprintf("CASE WHEN abs(strlen(%[1]s) - strlen(%[2]s)) <= %[3]d THEN levenshtein(%[1]s, "+
			"%[2]s) <= %[3]d END", s, t, distance)
	case floor > 0:
		native = fmt.Sprintf("jaro_winkler_similarity(%s, %s) >= %s", s, t, double(floor))
	default:
		return fmt.Sprintf("(%s = %s)", s, t)
	}
	byCharacter := e.call("similar", match, func(args []string) (string, bool) {
		if distance > 0 {
			return "", textual.Levenshtein(args[0], args[1]) <= distance
		}
		return "", textual.JaroWinkler(args[0], args[1]) >= floor
	}, s, t)
	return fmt.Sprintf("CASE WHEN %[1]s = %[2]s THEN true WHEN strlen(%[1]s) = length(%[1]s) AND strlen(%[2]s) = "+
		"length(%[2]s) THEN %s ELSE %s IS NOT NULL END", s, t, native, byCharacter)
}

func double(number float64) string {
	return fmt.Sprintf("CAST('%s' AS DOUBLE)", strconv.FormatFloat(number, 'g', -1, 64))
}

func (e *Embedded) equalNumbers(match compare.Match, s, t Value) string {
	floats := s.Type.Kind.IsFloat() || t.Type.Kind.IsFloat()
	_, _, fits := commonDecimal(s.Type, t.Type)
	equal := fmt.Sprintf("%s = %s", s.SQL, t.SQL)
	switch {
	case floats:
		equal = fmt.Sprintf("%s = %s", asFloat(s), asFloat(t))
		for _, pair := range [...][2]Value{{s, t}, {t, s}} {
			if isWideInteger(pair[0].Type) {
				equal += fmt.Sprintf(" AND %s = %s", pair[0].SQL, tryCast(pair[1].SQL, pair[0].Type))
			}
		}
	case fits, s.Type.Equal(t.Type) && !isLong(s.Type), s.Type.Kind.IsInteger() && t.Type.Kind.IsInteger():
	default:
		equal = fmt.Sprintf("CASE WHEN %s = %s THEN true ELSE %s = 0 END",
			cast(s.SQL, textType), cast(t.SQL, textType), e.Gap(s, t))
	}
	if !hasTolerance(match) {
		return "(" + equal + ")"
	}
	return fmt.Sprintf("CASE WHEN %s THEN true ELSE %s <= %s END",
		equal, e.Gap(s, t), allowance(match, asFloat(s), floats, double))
}

// Gap is the distance between two numbers as a float64, or NULL if either is
// not finite. Exact types subtract exactly.
func (e *Embedded) Gap(s, t Value) string {
	if s.Type.Kind.IsFloat() || t.Type.Kind.IsFloat() {
		return fmt.Sprintf("CASE WHEN isfinite(%[1]s) AND isfinite(%[2]s) THEN abs(%[2]s - %[1]s) END",
			asFloat(s), asFloat(t))
	}
	precision, scale, fits := commonDecimal(s.Type, t.Type)
	common := model.Type{Kind: model.Decimal, Precision: precision, Scale: scale}
	if scale == 0 {
		common = hugeType
	}
	gap := asFloat(Value{fmt.Sprintf("abs(%s - %s)", cast(t.SQL, common), cast(s.SQL, common)), common})
	if fits && s.Type.Kind.IsInteger() && t.Type.Kind.IsInteger() { // floats hold small ones exactly, and are far quicker
		return fmt.Sprintf("CASE WHEN abs(%[1]s) + abs(%[2]s) < 1e15 THEN abs(%[2]s - %[1]s) ELSE %[3]s END",
			cast(s.SQL, floatType), cast(t.SQL, floatType), gap)
	}
	if fits {
		return gap
	}
	return cast(e.call("gap", nil, func(args []string) (string, bool) {
		gap, ok := textual.Gap(args[0], args[1])
		return strconv.FormatFloat(gap, 'g', -1, 64), ok
	}, cast(s.SQL, textType), cast(t.SQL, textType)), floatType)
}
