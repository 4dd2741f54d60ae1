package rowtest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
)

// A Result is what a comparison comes to.
type Result struct {
	// Fault is "cast" or "repeat" and the side, if the run stops. Then the rest is zero.
	Fault                   string
	SourceRows, TargetRows  int64
	Added, Removed, Changed int64
	// Mismatches and Lossy count, for each compared column, the pairs that differ and those that get a warning.
	Mismatches, Lossy []int64
}

// ResultOf reduces a summary, or the error in its place.
func ResultOf(summary compare.Summary, fault *compare.DataIntegrityError) Result {
	switch {
	case fault != nil && strings.Contains(fault.Message, "not unique"):
		return Result{Fault: "repeat in the " + string(fault.Side)}
	case fault != nil:
		return Result{Fault: "cast in the " + string(fault.Side)}
	}
	result := Result{
		SourceRows: summary.SourceRows, TargetRows: summary.TargetRows,
		Added: summary.Added, Removed: summary.Removed, Changed: summary.Changed,
	}
	for _, column := range summary.Columns {
		var lossy int64
		for _, warning := range summary.Warnings {
			if warning.Column == column.Name {
				lossy += warning.Count
			}
		}
		result.Mismatches = append(result.Mismatches, column.Mismatches)
		result.Lossy = append(result.Lossy, lossy)
	}
	return result
}

// A value is nil, a bool, a *big.Rat for an integer or decimal, a float64, a string, a time.Time or a []value.
type value = any

// Reference compares a case's rows one by one, as its plan says.
func Reference(c Case, plan compare.Plan) Result {
	settleNotations(c, plan)
	source, ok := transform(c.Source, plan, compare.Source)
	if !ok {
		return Result{Fault: "cast in the source"}
	}
	target, ok := transform(c.Target, plan, compare.Target)
	if !ok {
		return Result{Fault: "cast in the target"}
	}
	if c.Settings.AnyKeys {
		return cancelRows(source, target, plan)
	}
	keys := len(plan.Keys)
	if len(byKey(source, keys)) < len(source) {
		return Result{Fault: "repeat in the source"}
	}
	partners := byKey(target, keys)
	if len(partners) < len(target) {
		return Result{Fault: "repeat in the target"}
	}
	result := Result{
		SourceRows: int64(len(source)),
		TargetRows: int64(len(target)),
		Added:      int64(len(target)),
		Mismatches: make([]int64, len(plan.Compared)),
		Lossy:      make([]int64, len(plan.Compared)),
	}
	for key, row := range byKey(source, keys) {
		partner := partners[key]
		if partner == nil || slices.ContainsFunc(row[:keys], func(v value) bool { return v == nil }) {
			result.Removed++
			continue
		}
		result.Added--
		var changed int64
		for i, column := range plan.Compared {
			if !matches(column, row[keys+i], partner[keys+i]) {
				result.Mismatches[i]++
				changed = 1
			} else if isLossy(column, row[keys+i], partner[keys+i], asRead(row), asRead(partner)) {
				result.Lossy[i]++
			}
		}
		result.Changed += changed
	}
	return result
}

// asRead gives the texts that a transformed row came from.
func asRead(row []value) []*string { return row[len(row)-1].([]*string) }

// transform gives each row's keys and compared values, and last, for [asRead], its texts.
func transform(table Table, plan compare.Plan, side compare.Side) (rows [][]value, ok bool) {
	for _, texts := range table.Rows {
		var row []value
		for _, column := range slices.Concat(plan.Keys, plan.Compared) {
			operand := column.On(side)
			var v value
			if text := texts[operand.Index]; text != nil {
				v = parse(*text, operand.Read)
			}
			for i := 0; i < len(operand.Steps) && v != nil; i++ {
				if v = apply(operand.Steps[i], v); v == nil && operand.Steps[i].Op == compare.OpCast {
					return nil, false
				}
			}
			row = append(row, v)
		}
		rows = append(rows, append(row, texts))
	}
	return rows, true
}

func byKey(rows [][]value, keys int) map[string][]value {
	found := map[string][]value{}
	for _, row := range rows {
		found[identify(row[:keys])] = row
	}
	return found
}

func identify(v value) string {
	switch v := v.(type) {
	case string:
		return strconv.Quote(v)
	case float64:
		return fmt.Sprint(v + 0)
	case []value:
		text := "["
		for _, item := range v {
			text += identify(item) + ","
		}
		return text + "]"
	}
	return fmt.Sprint(v)
}

func parse(text string, t model.Type) value {
	switch {
	case t.Kind == model.String:
		return text
	case text == "NULL":
		return nil
	case t.Kind == model.Boolean:
		return text == "true"
	case t.Kind.IsFloat():
		number, _ := strconv.ParseFloat(text, 64)
		return number
	case t.Kind.IsNumeric():
		return rat(text)
	case t.Kind == model.Array:
		items := []value{}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("[,]", r) }) {
			items = append(items, parse(item, *t.Elem))
		}
		return items
	}
	instant, _ := parseInstant(text, time.DateOnly, time.DateTime)
	return instant
}

func parseInstant(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if instant, err := time.Parse(layout, text); err == nil {
			return instant, true
		}
	}
	return time.Time{}, false
}

func matches(column compare.Column, s, t value) bool {
	if s == nil || t == nil {
		return s == nil && t == nil && column.Match.NullsMatch
	}
	if column.Match.Method == compare.ByMeaning {
		return matchesByMeaning(column, s, t)
	}
	return column.Match.Method != compare.Never && equal(column.Match, s, t, column.Source.Type, column.Target.Type)
}

func equal(match compare.Match, s, t value, source, target model.Type) bool {
	text, isText := t.(string)
	switch s := s.(type) {
	case nil:
		return t == nil
	case string:
		return similar(match, []rune(s), []rune(spell(t, target)))
	case []value:
		return slices.EqualFunc(s, t.([]value), func(a, b value) bool {
			return (a == nil) == (b == nil) && equal(compare.Match{}, a, b, *source.Elem, *target.Elem)
		})
	case bool:
		if isText {
			return strings.EqualFold(text, strconv.FormatBool(s))
		}
		return s == convert(t, target, source)
	case time.Time:
		if isText && source.Kind == model.Timestamp {
			instant, ok := parseInstant(text, "2006-1-2T15:04:05")
			return ok && s.Equal(instant)
		}
		if source.Kind == model.Date {
			t = convert(t, target, source)
		}
		if instant, ok := t.(time.Time); ok || t == nil {
			return ok && s.Equal(instant)
		}
		return near(compare.Match{}, number(s, source), number(t, target), model.Type{}, target)
	}
	if isText {
		t, target = readNumber(text, source), source
	}
	return t != nil && near(match, s, number(t, target), source, target)
}

func near(match compare.Match, s, t value, source, target model.Type) bool {
	a, b := float(s), float(t)
	exactA, sourceIsExact := s.(*big.Rat)
	exactB, targetIsExact := t.(*big.Rat)
	limit := match.AbsoluteTolerance + float64(match.RelativeTolerance*math.Abs(a))
	switch {
	case sourceIsExact && targetIsExact:
		return exactA.Cmp(exactB) == 0 || isLoose(match) && math.Abs(float(new(big.Rat).Sub(exactA, exactB))) <= limit
	case math.IsNaN(a) || math.IsNaN(b) || math.IsInf(a, 0) || math.IsInf(b, 0):
		return identify(a) == identify(b)
	case isLoose(match):
		return math.Abs(b-a) <= limit+0x1p-49*(limit+math.Abs(a))
	case sourceIsExact && isWhole(source):
		return exactA.Cmp(new(big.Rat).SetFloat64(b)) == 0
	case targetIsExact && isWhole(target):
		return exactB.Cmp(new(big.Rat).SetFloat64(a)) == 0
	}
	return a == b
}

func isWhole(t model.Type) bool {
	return t.Kind != model.Decimal || t.Scale == 0 && t.Precision > 0 && t.Precision <= 38
}
