package rowsql

import (
	"fmt"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// Match implements [Dialect].
func (e *Embedded) Match(match compare.Match, source, target Value) (Condition, error) {
	if match.Method == compare.Never {
		return Condition{SQL: "false"}, nil
	}
	condition := Condition{SQL: e.equal(match, source, target, 0)}
	switch s, t := source.Type.Kind, target.Type.Kind; {
	case condition.SQL == fmt.Sprintf("(%s = %s)", source.SQL, target.SQL):
		condition.NullSafe = fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", source.SQL, target.SQL)
	case s == model.Date && t == model.Timestamp:
		condition.Lossy = fmt.Sprintf("%s <> %s", asNanoseconds(source), asNanoseconds(target))
		condition.Loss = "the source is a date, which drops the target's time of day"
	case s == model.Boolean && t.IsNumeric():
		condition.Lossy = fmt.Sprintf("NOT coalesce(%s, false)",
			e.equalNumbers(compare.Match{}, asNumber(source), target))
		condition.Loss = "the source is a boolean, which takes any number but 0 as true"
	}
	return condition, nil
}

// Pairs implements [Dialect].
func (*Embedded) Pairs(model.Type) error { return nil }

// equal reads the target as the source's type, where that cuts nothing, and compares the two.
func (e *Embedded) equal(match compare.Match, s, t Value, depth int) string {
	switch source, target := s.Type.Kind, t.Type.Kind; {
	case source == model.Null || target == model.Null:
		return "false"
	case source.IsNumeric():
		return e.equalNumbers(match, s, numberFor(s.Type, t))
	case source == model.String:
		return e.similar(match, s.SQL, e.asText(t))
	case s.Type.Equal(t.Type) && isNested(s.Type):
		return fmt.Sprintf("(%s IS NOT DISTINCT FROM %s)", s.SQL, t.SQL)
	case source == model.Array:
		pair := fmt.Sprintf("pair%d", depth)
		items := e.equalInside(Value{pair + "[1]", *s.Type.Elem}, Value{pair + "[2]", *t.Type.Elem}, depth+1)
		return fmt.Sprintf("(len(%[1]s) = len(%[2]s) AND NOT list_contains(list_transform(list_zip(%[1]s, %[2]s), "+
			"lambda %s: %s), false))", s.SQL, t.SQL, pair, items)
	case source == model.Struct:
		return e.equalStructs(s, t, depth)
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

// equalInside compares parts of a list or struct, where no rule reaches and NULL equals NULL.
func (e *Embedded) equalInside(s, t Value, depth int) string {
	return fmt.Sprintf("CASE WHEN %[1]s IS NULL OR %[2]s IS NULL THEN %[1]s IS NULL AND %[2]s IS NULL ELSE "+
		"coalesce(%s, false) END",
		s.SQL, t.SQL, e.equal(compare.Match{}, s, t, depth))
}

func (e *Embedded) equalStructs(s, t Value, depth int) string {
	var conditions []string
	for i, field := range s.Type.Fields {
		if j := t.Type.Fields.Index(field.Name); j >= 0 {
			conditions = append(conditions, e.equalInside(fieldOf(s, i), fieldOf(t, j), depth))
		} else {
			conditions = append(conditions, fieldOf(s, i).SQL+" IS NULL")
		}
	}
	for j, field := range t.Type.Fields {
		if s.Type.Fields.Index(field.Name) < 0 {
			conditions = append(conditions, fieldOf(t, j).SQL+" IS NULL")
		}
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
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
	if fits {
		return asFloat(Value{fmt.Sprintf("abs(%s - %s)", cast(t.SQL, common), cast(s.SQL, common)), common})
	}
	return cast(e.call("gap", nil, func(args []string) (string, bool) {
		gap, ok := textual.Gap(args[0], args[1])
		return strconv.FormatFloat(gap, 'g', -1, 64), ok
	}, cast(s.SQL, textType), cast(t.SQL, textType)), floatType)
}
