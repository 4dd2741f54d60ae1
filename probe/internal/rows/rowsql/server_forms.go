package rowsql

import (
	"fmt"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
)

// Forms implements [Dialect].
func (s *Server) Forms(match compare.Match, a, b Value) (Forms, error) {
	both := func(as model.Type, source, target string) (Forms, error) {
		return Forms{Source: Form{Value: Value{source, as}}, Target: Form{Value: Value{target, as}}}, nil
	}
	const mark = "CASE WHEN %s IS NOT NULL THEN %d END"
	if match.Method == compare.Never {
		return both(integerType, fmt.Sprintf(mark, a.SQL, 0), fmt.Sprintf(mark, b.SQL, 1))
	}
	if form, ok := s.formByMeaning(match.Meaning); ok {
		return both(textType, form(a.SQL), form(b.SQL))
	}
	a, b = s.facing(a, b.Type), s.facing(b, a.Type)
	common, ok := commonType(a.Type, b.Type)
	areExact := a.Type.Kind.IsNumeric() && b.Type.Kind.IsNumeric() && !a.Type.Kind.IsFloat() && !b.Type.Kind.IsFloat()
	switch {
	case match.Meaning != nil && !isSpelledByServer(match.Meaning):
	case areExact && (ok || s.UnboundedDecimals), s.SortsLists && isNested(common) && a.Type.Equal(b.Type):
		return both(common, a.SQL, b.SQL)
	case !ok || s.Pairs(common) != nil || (a.Type.Zone == "") != (b.Type.Zone == ""):
	case common.Kind.IsFloat():
		return both(floatType, s.asFloat(a), s.asFloat(b))
	default:
		return both(common, a.SQL, b.SQL)
	}
	return Forms{}, fmt.Errorf("%s cannot group %s with %s exactly; give the column a rule with cast_to or with ignore, "+
		"or %s", s.Name, a.Type, b.Type, CompareHere)
}

// formByMeaning gives false unless the server can give two texts their canonical forms.
func (s *Server) formByMeaning(meaning *compare.Meaning) (form func(value string) string, ok bool) {
	if meaning == nil {
		return nil, false
	}
	source, target := meaning.Source.Kind, meaning.Target.Kind
	isJSON := func(kind model.Kind) bool { return kind == model.JSON || kind == model.JSONB }
	if isJSON(source) && isJSON(target) && source != target {
		source, target = model.JSON, model.JSON
	}
	if template := s.Canonical[source]; template != "" && source == target &&
		meaning.Source.Unit+meaning.Target.Unit+meaning.Source.Name+meaning.Target.Name == "" {
		return func(value string) string { return fmt.Sprintf(template, value) }, true
	}
	return s.uuidForm, pairsUUIDs(meaning) && s.Regex.Finds != ""
}

// isSpelledByServer reports whether both sides are stored in one type, such as JSON or a list of UUIDs,
// whose text the server writes.
func isSpelledByServer(meaning *compare.Meaning) bool {
	return !isCastToJSON(meaning) && meaning.Source.Equal(meaning.Target)
}

// isCastToJSON reports whether a rule, and not a declared type, has text read as documents.
func isCastToJSON(meaning *compare.Meaning) bool {
	return meaning.Source.Name == compare.HoldsAnyText || meaning.Target.Name == compare.HoldsAnyText
}

// pairsUUIDs reports whether a meaning reads two texts as UUIDs.
func pairsUUIDs(meaning *compare.Meaning) bool {
	if meaning == nil {
		return false
	}
	source, target := meaning.Source.Kind, meaning.Target.Kind
	return source == model.UUID && (target == model.String || target == model.UUID) ||
		source == model.String && target == model.UUID
}

// uuidForm spells a UUID in lower case with hyphens, and leaves other text as it is.
func (s *Server) uuidForm(text string) string {
	const bare = "([0-9a-fA-F]{32}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})"
	digits := fmt.Sprintf("lower(replace(replace(replace(%s, '-', ''), '{', ''), '}', ''))", text)
	var groups []string
	start := 1
	for _, length := range [...]int{8, 4, 4, 4, 12} {
		groups = append(groups, fmt.Sprintf("substr(%s, %d, %d)", digits, start, length))
		start += length
	}
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END",
		s.fits(text, bare+"|[{]"+bare+"[}]"), strings.Join(groups, " || '-' || "), text)
}

// keyForm applies [compare.OpKeyForm].
func (s *Server) keyForm(step compare.Step, value string) (string, error) {
	switch key := step.Key; {
	case step.To.Kind == model.Decimal:
		return fmt.Sprintf("CAST(%s AS %s)", value, s.DecimalType(step.To.Precision, step.To.Scale)), nil
	case step.To.Kind == model.Timestamp && (key.Source.Zone == "") == (key.Target.Zone == ""):
		return value, nil
	case key.Source.Kind.IsFloat() && key.Target.Kind.IsFloat() && s.FloatKeys:
		return s.asFloat(Value{value, step.From}), nil // so a float32 pairs with its exact value only
	case pairsUUIDs(key.Match.Meaning) && s.Regex.Finds != "":
		return s.uuidForm(value), nil
	case key.Source.Kind == model.String && key.Target.Kind == model.String &&
		key.Match.Meaning != nil && !isCastToJSON(key.Match.Meaning):
		return value, nil // such as documents or intervals, which pair as the server spells them
	}
	return "", fmt.Errorf(" to primary_keys of %s and %s, unless cast_to gives them one type",
		step.Key.Source, step.Key.Target)
}

// matchByMeaning settles the pairs that it can, and marks the others as inexact.
func (s *Server) matchByMeaning(match compare.Match, a, b Value) (Condition, error) {
	meaning := match.Meaning
	match.Meaning = nil
	if form, ok := s.formByMeaning(meaning); ok && !isSimilar(match) {
		c := Condition{SQL: fmt.Sprintf("CASE WHEN %s = %s THEN true ELSE %s = %s END",
			a.SQL, b.SQL, form(a.SQL), form(b.SQL))}
		if s.JSONFailsOn != "" && (meaning.Source.Kind == model.JSON || meaning.Target.Kind == model.JSON) {
			c.Inexact = fmt.Sprintf("CASE WHEN %s = %s THEN false ELSE %s OR %s END",
				a.SQL, b.SQL, fmt.Sprintf(s.JSONFailsOn, a.SQL), fmt.Sprintf(s.JSONFailsOn, b.SQL))
			c.Limit, c.Setting = "as JSON", "cast_to"
		}
		return c, nil
	}
	match.Method = compare.Converted
	if a.Type.Equal(b.Type) {
		match.Method = compare.SameType
	}
	c, err := s.Match(match, a, b)
	if err != nil {
		return c, err
	}
	if !a.Type.Kind.IsNumeric() && !isCastToJSON(meaning) {
		c.Caveat = fmt.Sprintf("%s compared the values as it spells them, so two spellings of one value may differ; "+
			"to be sure, %s", s.Name, CompareHere)
		return c, nil
	}
	unsettled := fmt.Sprintf("NOT coalesce(%s, false)", c.SQL)
	if !a.Type.Kind.IsNumeric() {
		c.Inexact, c.Limit, c.Setting = unsettled, "by meaning", "cast_to"
		return c, nil
	}
	if s.ShortestFloat32 != "" && (a.Type.Kind == model.Float64 || b.Type.Kind == model.Float64) {
		return s.withShortestSpelling(c, match, a, b), nil
	}
	// A float32's shortest spelling lies within one step of it.
	near := fmt.Sprintf("CASE WHEN abs(%[1]s) < %[3]s AND abs(%[2]s) < %[3]s THEN abs(%[1]s - %[2]s) <= "+
		"greatest(abs(%[1]s), %[4]s) * %[5]s ELSE false END",
		s.asFloat(a), s.asFloat(b), s.float(1e39), s.float(0x1p-126), s.float(0x1p-23))
	var inexact []string
	if c.Inexact != "" {
		inexact = append(inexact, c.Inexact)
	}
	if c.Lossy != "" {
		inexact = append(inexact, c.SQL+" AND "+c.Lossy)
	}
	if s.ShortestDecimal != "" {
		c = s.withShortestSpelling(c, match, a, b)
	} else {
		c.Lossy = ""
		inexact = append(inexact, unsettled+" AND "+near)
	}
	c.Inexact, c.Limit, c.Setting = "", "with a float32", "cast_to"
	if inexact != nil {
		c.Inexact = anyOf(inexact)
	}
	return c, nil
}

// withShortestSpelling lets a wider number match the float32 whose shortest spelling it is.
func (s *Server) withShortestSpelling(c Condition, match compare.Match, a, b Value) Condition {
	if a.Type.Kind != model.Float32 {
		a, b = b, a
	}
	if !hasTolerance(match) {
		c.Lossy, c.Loss = fmt.Sprintf("NOT coalesce(%s, false)", c.SQL), canon.LostExactness
	}
	shortest := fmt.Sprintf(s.ShortestFloat32, a.SQL)
	if !b.Type.Kind.IsFloat() {
		shortest = fmt.Sprintf("CASE WHEN abs(%s) < %s THEN %s END",
			s.asFloat(a), s.float(1e39), fmt.Sprintf(s.ShortestDecimal, a.SQL))
	}
	c.SQL = fmt.Sprintf("CASE WHEN %s THEN true ELSE %s = %s END", c.SQL, shortest, b.SQL)
	return c
}
