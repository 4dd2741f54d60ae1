package rowsql

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/textual"
)

// A conversion is a column's two values, and the Go functions that give their canonical forms.
type conversion struct {
	*Embedded
	pair    canon.Pair
	values  [2]Value // the source and the target
	meaning *compare.Meaning
}

func (e *Embedded) conversion(meaning *compare.Meaning, source, target Value) conversion {
	return conversion{e, canon.Compile(source.Type, target.Type, meaning), [2]Value{source, target}, meaning}
}

// identity tells the conversion's functions from those of any other.
func (c conversion) identity(side int) string {
	identity, _ := json.Marshal([]any{side, c.values[0].Type, c.values[1].Type, c.meaning}) // none of which can fail
	return string(identity)
}

// apply converts one side's value, and gives the text that result makes of that, or NULL.
func (c conversion) apply(
	side int, name string, result func(text, form string, outcome canon.Outcome) (string, bool),
) string {
	convert := [...]canon.Converter{c.pair.Source, c.pair.Target}[side]
	return c.call(name, c.identity(side), func(args []string) (string, bool) {
		form, outcome := convert(args[0])
		return result(args[0], form, outcome)
	}, stored(c.values[side]))
}

// form marks a value that does not convert, so that it equals only the same text on the other side.
func (c conversion) form(side int) string {
	return c.apply(side, "form", func(text, form string, outcome canon.Outcome) (string, bool) {
		if outcome == canon.Failed {
			return "?" + text, true
		}
		return "=" + form, true
	})
}

// formUpTo is NULL for a value whose outcome is worse than this.
func (c conversion) formUpTo(side int, worst canon.Outcome) string {
	name := "form_up_to_" + strconv.Itoa(int(worst))
	return c.apply(side, name, func(_, form string, outcome canon.Outcome) (string, bool) {
		return form, outcome <= worst
	})
}

// lossy is true of one side's values that lose something, and empty if none can.
func (c conversion) lossy(side int) string {
	if ![...]bool{c.pair.SourceLoses, c.pair.TargetLoses}[side] {
		return ""
	}
	own, other := c.values[side], c.values[1-side]
	inGo := c.apply(side, "lossy", func(_, _ string, outcome canon.Outcome) (string, bool) {
		return "", outcome == canon.Lossy
	}) + " IS NOT NULL"
	// A test in SQL spares most values the call.
	var suspect string
	switch {
	case c.meaning != nil, isNested(own.Type):
		return "(" + inGo + ")"
	case own.Type.Kind == model.Timestamp && other.Type.Kind == model.Date:
		return fmt.Sprintf("coalesce(%s %% %d <> 0, false)", asNanoseconds(own), int64(nanosecondsInDay))
	case own.Type.Kind == model.String && other.Type.Kind.IsFloat():
		surelyKept := map[model.Kind]int{model.Float32: 6, model.Float64: canon.FloatKeeps}[other.Type.Kind]
		suspect = fmt.Sprintf("strlen(%[1]s) > %[2]d OR contains(%[1]s, 'e') OR contains(%[1]s, 'E')",
			own.SQL, surelyKept)
	case own.Type.Kind == model.String:
		suspect = fmt.Sprintf("strlen(split_part(%s, '.', 2)) > 9", own.SQL)
	case other.Type.Kind == model.Boolean && own.Type.Kind.IsInteger():
		return fmt.Sprintf("coalesce(%s NOT IN (0, 1), false)", own.SQL)
	case other.Type.Kind.IsFloat() && embedded.FitsDecimal(own.Type):
		suspect = fmt.Sprintf("abs(%s) >= 0.9e%d", cast(own.SQL, floatType), canon.FloatKeeps-own.Type.Scale)
	default:
		return "(" + inGo + ")"
	}
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE false END", suspect, inGo)
}

// eitherLossy is true of a pair in which some value loses something, and empty if none can.
func (c conversion) eitherLossy() string {
	conditions := slices.DeleteFunc([]string{c.lossy(0), c.lossy(1)}, func(sql string) bool { return sql == "" })
	if len(conditions) == 0 {
		return ""
	}
	return anyOf(conditions)
}

// stored spells a value as package canon takes it. A list or struct needs no lambda for that,
// which matters: the time that DuckDB takes to plan lambdas doubles with each level of them.
func stored(v Value) string {
	if isNested(v.Type) {
		return cast(fmt.Sprintf("to_json(%s)", cast(v.SQL, withTextScalars(v.Type))), textType)
	}
	return cast(v.SQL, textType)
}

func withTextScalars(t model.Type) model.Type {
	if !isNested(t) {
		return textType
	}
	shape := model.Type{Kind: t.Kind}
	if t.Kind == model.Array {
		shape.Elem = new(withTextScalars(*t.Elem))
	}
	for _, field := range t.Fields {
		shape.Fields = append(shape.Fields, model.Column{Type: withTextScalars(field.Type)})
	}
	return shape
}

// Forms implements [Dialect].
func (e *Embedded) Forms(match compare.Match, source, target Value) (Forms, error) {
	if match.Method == compare.Never {
		apart := func(mark string, v Value) Form {
			return Form{Value: Value{fmt.Sprintf("('%s' || %s)", mark, stored(v)), textType}}
		}
		return Forms{Source: apart("s", source), Target: apart("t", target)}, nil
	}
	if common, ok := commonType(source.Type, target.Type); ok && match.Meaning == nil {
		widened := func(v Value) Form { return Form{Value: Value{cast(v.SQL, common), common}} }
		return Forms{Source: widened(source), Target: widened(target)}, nil
	}
	c := e.conversion(match.Meaning, source, target)
	forms := [2]string{c.form(0), c.form(1)}
	if ticks, ok := c.ticks(); ok { // which are quicker to find, and unlike any marked form
		for side := range forms {
			forms[side] = fmt.Sprintf("coalesce(%s, %s)", cast(ticks[side].SQL, textType), forms[side])
		}
	}
	return Forms{
		Source: Form{Value{forms[0], textType}, c.lossy(0)},
		Target: Form{Value{forms[1], textType}, c.lossy(1)},
		Loss:   c.pair.Loss,
	}, nil
}

// commonType is a type to which a plain cast takes every value of two others, exactly.
func commonType(a, b model.Type) (common model.Type, ok bool) {
	isSmall := func(t model.Type) bool {
		return t.Kind.IsFloat() || t.Kind.IsInteger() && !isWideInteger(t)
	}
	precision, scale, fits := commonDecimal(a, b)
	switch {
	case a.Equal(b), a.Kind == model.Timestamp && embedded.StorageType(a) == embedded.StorageType(b):
		return a, true
	case a.Kind.IsInteger() && b.Kind.IsInteger():
		return wider(a, b), true
	case isSmall(a) && isSmall(b):
		return floatType, true
	case a.Kind.IsNumeric() && b.Kind.IsNumeric():
		exact := model.Type{Kind: model.Decimal, Precision: precision - 1, Scale: scale}
		return exact, fits && !a.Kind.IsFloat() && !b.Kind.IsFloat()
	case a.Kind == model.Array && b.Kind == model.Array:
		item, ok := commonType(*a.Elem, *b.Elem)
		return model.Type{Kind: model.Array, Elem: &item}, ok
	case a.Kind != model.Struct || b.Kind != model.Struct || !slices.Equal(a.Fields.Names(), b.Fields.Names()):
		return common, false
	}
	common = model.Type{Kind: model.Struct, Fields: slices.Clone(a.Fields)}
	for i, field := range a.Fields {
		if common.Fields[i].Type, ok = commonType(field.Type, b.Fields[i].Type); !ok {
			break
		}
	}
	return common, ok
}

// ticks reads text, and the date or timestamp that it faces by meaning, as counts of that type's unit.
// A count is NULL for text that is no such value, and for an infinity.
func (c conversion) ticks() (counts [2]Value, ok bool) {
	for side, text := range c.values {
		typed := c.values[1-side]
		if c.meaning == nil || text.Type.Kind != model.String || !isInstant(typed.Type) {
			continue
		}
		readTicks := canon.TickReader(c.meaning, typed.Type)
		read := embedded.IntegerFunction(func(args []string) (int64, bool) { return readTicks(args[0]) })
		counts[side] = Value{fmt.Sprintf("%s(%s)", c.define("ticks", c.identity(side), read), text.SQL), integerType}
		counts[1-side] = asNumber(typed)
		return counts, true
	}
	return counts, false
}

// provingForms gives a column's two values one type, such that equal results prove a match that needs
// no warning. They are quicker than [Embedded.Forms], but prove nothing where they are NULL or unequal.
func (e *Embedded) provingForms(match compare.Match, source, target Value) [2]Value {
	c := e.conversion(match.Meaning, source, target)
	if ticks, ok := c.ticks(); ok {
		return ticks
	}
	if match.Meaning != nil && match.Meaning.Source.Equal(match.Meaning.Target) {
		return c.values
	}
	if forms, ok := e.nativeForms(source, target); ok && match.Meaning == nil {
		for side, form := range forms {
			if lossy := c.lossy(side); lossy != "" && !hasTolerance(match) {
				forms[side].SQL = fmt.Sprintf("CASE WHEN NOT %s THEN %s END", lossy, form.SQL)
			}
		}
		return forms
	}
	as := textType
	if hasTolerance(match) {
		as = longDecimalType
	}
	return [2]Value{{c.formUpTo(0, canon.Exact), as}, {c.formUpTo(1, canon.Exact), as}}
}

// nativeForms is provingForms for the everyday pairs of types, which DuckDB converts faster than Go.
func (e *Embedded) nativeForms(s, t Value) (forms [2]Value, ok bool) {
	both := func(as model.Type, source, target string) ([2]Value, bool) {
		return [2]Value{{source, as}, {target, as}}, true
	}
	source, target := s.Type.Kind, t.Type.Kind
	if common, ok := commonType(s.Type, t.Type); ok {
		return both(common, s.SQL, t.SQL)
	}
	switch {
	case source == model.String:
		return both(textType, s.SQL, e.asText(t))
	case source.IsNumeric() && target == model.String && source != model.Decimal:
		return e.nativeForms(s, numberFor(s.Type, t))
	case source.IsNumeric() && target.IsNumeric() && (source.IsFloat() || target.IsFloat()):
		return both(floatType, exactFloat(s), exactFloat(t))
	case source == model.Date && target == model.String:
		return both(s.Type, s.SQL, e.convert(t, s.Type))
	case source == model.Timestamp && target == model.String:
		return both(hugeType, asNanoseconds(s), e.parseNanoseconds(t.SQL, textual.TimestampFormat, s.Type.Zone))
	case isInstant(s.Type) && isInstant(t.Type):
		return both(hugeType, asNanoseconds(s), asNanoseconds(t))
	case source == model.Boolean && target.IsInteger(), source.IsInteger() && target == model.Boolean:
		return e.nativeForms(asNumber(s), asNumber(t))
	}
	return forms, false
}

// exactFloat is NULL for an integer that a float64 may round.
func exactFloat(v Value) string {
	if isWideInteger(v.Type) {
		return fmt.Sprintf("CASE WHEN abs(%[1]s) < 9e15 THEN %[1]s END", cast(v.SQL, floatType))
	}
	return asFloat(v)
}

// keyConversion is the conversion of a key, of which value is one side.
func (e *Embedded) keyConversion(key *compare.KeyForm, value string) (c conversion, side int) {
	c = e.conversion(key.Match.Meaning, Value{value, key.Source}, Value{value, key.Target})
	return c, slices.Index(BothSides[:], key.Side)
}

// keyForm applies [compare.OpKeyForm].
func (e *Embedded) keyForm(step compare.Step, value string) string {
	if step.To.Kind != model.String {
		return cast(value, step.To)
	}
	c, side := e.keyConversion(step.Key, value)
	return fmt.Sprintf("coalesce(%s, %s)", c.formUpTo(side, canon.Lossy), e.Text(c.values[side]))
}
