package rowtest

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
)

// A reading is one side of a column, seen from the other.
type reading struct {
	own, other model.Type
	isSource   bool
	meaning    *compare.Meaning
}

func readingOf(side compare.Side, source, target model.Type, match compare.Match) reading {
	if side == compare.Source {
		return reading{source, target, true, match.Meaning}
	}
	return reading{target, source, false, match.Meaning}
}

// formOf gives text that is equal for the values of a column that match, tolerances and
// similarity aside, and says whether an unequal value has the same text.
func formOf(column compare.Column, side compare.Side, v value) (form string, isLossy bool) {
	if v != nil && column.Match.Method == compare.Never {
		return string(side) + identify(v), false
	}
	return readingOf(side, column.Source.Type, column.Target.Type, column.Match).form(v)
}

func (r reading) form(v value) (form string, isLossy bool) {
	if v == nil {
		return "NULL", false
	}
	if r.own.Kind == model.Array || r.other.Kind == model.Array {
		return r.listForm(v)
	}
	convert := r.bySourceType
	if r.meaning != nil {
		convert = r.byMeaning
	}
	converted, isLossy := convert(v)
	if f, ok := converted.(float64); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		converted = new(big.Rat).SetFloat64(f)
	}
	if converted == nil {
		return "unconverted " + identify(v), false
	}
	return identify(converted), isLossy
}

var listText = regexp.MustCompile(`^(\[[^][{}]*\]|\{[^][{}]*\})$`)

func (r reading) listForm(v value) (form string, anyLossy bool) {
	items, _ := v.([]value)
	if text, isText := v.(string); isText {
		if !listText.MatchString(text) {
			return "unconverted " + identify(v), false
		}
		for item := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune("[,]{}", c) }) {
			items = append(items, strings.TrimSpace(item))
			if strings.EqualFold(item, "null") {
				items[len(items)-1] = nil
			}
		}
	}
	for _, t := range []*model.Type{&r.own, &r.other} {
		if t.Elem != nil {
			*t = *t.Elem
		}
	}
	for _, item := range items {
		itemForm, isLossy := r.form(item)
		form, anyLossy = form+itemForm+",", anyLossy || isLossy
	}
	return "[" + form + "]", anyLossy
}

// bySourceType gives nil for a value that does not convert.
func (r reading) bySourceType(v value) (converted value, isLossy bool) {
	source := r.other
	if r.isSource {
		source = r.own
	}
	instant, isInstant := v.(time.Time)
	switch {
	case source.Kind == model.String:
		return spell(v, r.own), false
	case r.own.Kind == model.String:
		return readAs(v.(string), source)
	case source.Kind == model.Boolean:
		n := identify(float(number(v, r.own)))
		return n != "0", n != "0" && (n != "1" || !isExactly(number(v, r.own), 1))
	case isInstant && source.Kind == model.Date:
		return instant.Truncate(24 * time.Hour), !instant.Equal(instant.Truncate(24 * time.Hour))
	case isInstant:
		return instant, false
	case r.other.Kind.IsFloat() && r.own.Kind == model.Decimal && !isWhole(r.own):
		return float(v), !couldPrint(v.(*big.Rat), float(v), 64)
	case r.other.Kind == model.String:
		return v, false
	}
	return number(v, r.own), false
}

func isExactly(v value, n int64) bool {
	exact, isExact := v.(*big.Rat)
	return !isExact || exact.Cmp(big.NewRat(n, 1)) == 0
}

// readAs reads a target's text by the grammar of the source's type.
func readAs(text string, source model.Type) (converted value, isLossy bool) {
	switch source.Kind {
	case model.Boolean:
		return map[string]value{"true": true, "false": false}[strings.ToLower(text)], false
	case model.Date:
		return convert(text, model.Type{}, source), false
	case model.Timestamp:
		return instantOrNil(parseInstant(text, "2006-1-2T15:04:05")), false
	}
	converted = readNumber(text, source)
	f, isFloat := converted.(float64)
	return converted, isFloat && decimalText.MatchString(text) && !couldPrint(rat(text), f, bitsOf(source))
}

func instantOrNil(instant time.Time, ok bool) value {
	if !ok {
		return nil
	}
	return instant.UTC()
}

func bitsOf(t model.Type) int {
	return map[model.Kind]int{model.Float32: 32, model.Float64: 64}[t.Kind]
}

// printed is the number that f is printed as, with this many digits after the first, or with -1 the fewest.
func printed(f float64, digits, bits int) *big.Rat {
	return rat(strconv.FormatFloat(f, 'e', digits, bits))
}

// couldPrint reports whether a program that held f could have printed n.
func couldPrint(n *big.Rat, f float64, bits int) bool {
	if math.IsInf(f, 0) {
		return false
	}
	decimals, _ := n.FloatPrec()
	digits := strings.Trim(strings.NewReplacer("-", "", ".", "").Replace(n.FloatString(decimals)), "0")
	return n.Cmp(printed(f, -1, bits)) == 0 || n.Cmp(printed(f, len(digits)-1, bits)) == 0
}

// byMeaning gives nil for a value that does not convert.
func (r reading) byMeaning(v value) (converted value, isLossy bool) {
	text, isText := v.(string)
	switch other := r.other.Kind; {
	case !isText && other == model.Float32 && r.own.Kind != model.Float32:
		return asFloat32(v, r.own)
	case !isText:
		return v, false
	case other == model.String && (r.meaning.Source.Kind == model.JSON || r.meaning.Target.Kind == model.JSON):
		return document(text), false
	case other == model.String:
		return uuid(text), false
	case other == model.Boolean:
		words := map[string]value{
			"true": true, "t": true, "yes": true, "y": true, "1": true,
			"false": false, "f": false, "no": false, "n": false, "0": false,
		}
		return words[strings.ToLower(text)], false
	case other.IsNumeric():
		return r.writtenNumber(text)
	}
	return writtenInstant(text, r.other, r.meaning), false
}

var codeText = regexp.MustCompile(`^([+-]?0\d|\+\d+$)`)

func (r reading) writtenNumber(text string) (converted value, isLossy bool) {
	switch {
	case specialText.MatchString(text):
		return readNumber(text, model.Type{Kind: model.Float64}), false
	case !decimalText.MatchString(text), r.isSource && codeText.MatchString(text):
		return nil, false
	}
	converted = rat(text)
	switch r.other.Kind {
	case model.Float32:
		converted, isLossy = asFloat32(converted, r.own)
	case model.Float64:
		if !couldPrint(rat(text), float(converted), 64) {
			return nil, false
		}
		converted = float(converted)
	}
	return converted, isLossy || codeText.MatchString(text)
}

// asFloat32 finds the float32 of which a wider number is the exact value or the shortest spelling.
func asFloat32(v value, t model.Type) (converted value, isLossy bool) {
	wide := float(v)
	narrow := float64(float32(wide))
	n, isExact := v.(*big.Rat)
	switch {
	case !isExact && (math.IsNaN(wide) || wide == narrow):
		return wide, false
	case math.IsInf(narrow, 0):
		return nil, false
	case !isExact:
		n = printed(wide, -1, 64)
	}
	switch {
	case n.Cmp(new(big.Rat).SetFloat64(narrow)) == 0, !t.Kind.IsInteger() && n.Cmp(printed(narrow, -1, 64)) == 0:
		return narrow, false
	case n.Cmp(printed(narrow, -1, 32)) == 0:
		return narrow, true
	}
	return nil, false
}

var dateOrders = map[compare.Notation]string{compare.DayFirst: "2/1/2006", compare.MonthFirst: "1/2/2006"}

func writtenInstant(text string, typed model.Type, meaning *compare.Meaning) value {
	if instant, ok := parseInstant(text, "2006-1-2T15:04:05Z07"); ok {
		return instant.UTC()
	}
	layouts := []string{"2006-1-2", "2006-1-2T15:04:05", "2006-1-2 15:04:05", "2 Jan 2006"}
	if layout, ok := dateOrders[meaning.Notation]; ok {
		layouts = append(layouts, layout)
	}
	instant, ok := parseInstant(text, layouts...)
	if meaning.Zone != "" && typed.Kind == model.Timestamp {
		instant = instant.Add(-assumedOffset)
	}
	return instantOrNil(instant, ok)
}

// settleNotations gives each column of text the one order of day and month that all of it allows.
func settleNotations(c Case, plan compare.Plan) {
	for _, column := range slices.Concat(plan.Keys, plan.Compared) {
		meaning := column.Match.Meaning
		if meaning == nil {
			continue
		}
		side, table := compare.Source, c.Source
		if meaning.Source.Kind != model.String {
			side, table = compare.Target, c.Target
		}
		var fitsOnly []compare.Notation
		for _, row := range table.Rows {
			text, _ := before(compare.OpKeyForm, column.On(side), row).(string)
			_, dayFirst := parseInstant(text, dateOrders[compare.DayFirst])
			_, monthFirst := parseInstant(text, dateOrders[compare.MonthFirst])
			if dayFirst && !monthFirst {
				fitsOnly = append(fitsOnly, compare.DayFirst)
			} else if monthFirst && !dayFirst {
				fitsOnly = append(fitsOnly, compare.MonthFirst)
			}
		}
		meaning.Notation = ""
		if fitsOnly = slices.Compact(fitsOnly); len(fitsOnly) == 1 {
			meaning.Notation = fitsOnly[0]
		}
	}
}

// before gives a row's value as it stands before a step, or after the last if there is no such step.
func before(op compare.Op, operand *compare.Operand, row []*string) (v value) {
	if text := row[operand.Index]; text != nil {
		v = parse(*text, operand.Read)
	}
	for _, step := range operand.Steps {
		if v == nil || step.Op == op {
			break
		}
		v = apply(step, v)
	}
	return v
}

var uuidText = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$|^[[:xdigit:]]{32}$`)

func uuid(text string) value {
	if !uuidText.MatchString(text) {
		return nil
	}
	return strings.ToLower(strings.ReplaceAll(text, "-", ""))
}

// document gives nil for text that is not JSON, or that repeats the key "a", as some that is drawn does.
func document(text string) value {
	if !json.Valid([]byte(text)) || strings.Count(text, `"a"`) > 1 {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var parsed any
	_ = decoder.Decode(&parsed) // it is valid
	var spell func(any) string
	spell = func(part any) string {
		var parts []string
		switch part := part.(type) {
		case json.Number:
			return rat(part.String()).String()
		case []any:
			for _, item := range part {
				parts = append(parts, spell(item))
			}
			return fmt.Sprint("list", parts)
		case map[string]any:
			for name, member := range part {
				parts = append(parts, strconv.Quote(name)+spell(member))
			}
			return fmt.Sprint("object", slices.Sorted(slices.Values(parts)))
		}
		return fmt.Sprintf("%#v", part)
	}
	return spell(parsed)
}

// matchesByMeaning is matches for two values that are not NULL.
func matchesByMeaning(column compare.Column, s, t value) bool {
	sourceForm, _ := formOf(column, compare.Source, s)
	targetForm, _ := formOf(column, compare.Target, t)
	if sourceForm == targetForm {
		return true
	}
	match := column.Match
	if isLoose(match) {
		s, t = asNumber(s), asNumber(t)
		return s != nil && t != nil && near(match, s, t, column.Source.Type, column.Target.Type)
	}
	text, isText := s.(string)
	_, isList := t.([]value)
	isSimilar := match.MaxLevenshteinDistance > 0 || match.MinJaroWinklerSimilarity > 0
	return isSimilar && isText && !isList && similar(match, []rune(text), []rune(spell(t, column.Target.Type)))
}

func isLoose(match compare.Match) bool {
	return match.AbsoluteTolerance != 0 || match.RelativeTolerance != 0
}

func asNumber(v value) value {
	text, isText := v.(string)
	switch {
	case !isText:
		return v
	case decimalText.MatchString(text):
		return rat(text)
	}
	return readNumber(text, model.Type{Kind: model.Float64})
}

// isLossy reports whether a pair that matches deserves a warning. The rows are as they were read.
func isLossy(column compare.Column, s, t value, sourceRow, targetRow []*string) bool {
	if s == nil {
		return misfit(column.Source, sourceRow) != misfit(column.Target, targetRow)
	}
	_, sourceLoses := formOf(column, compare.Source, s)
	_, targetLoses := formOf(column, compare.Target, t)
	return (sourceLoses || targetLoses) && !isLoose(column.Match)
}

// misfit is the text, if any, that datetime_format made NULL.
func misfit(operand *compare.Operand, row []*string) value {
	return before(compare.OpParseTime, operand, row)
}
