package compare

import (
	"fmt"
	"strings"

	"driftline/model"
)

// keys plans the key columns. Under AnyKeys, one whose values do not pair as they are gets a last step.
func (a *alignment) keys() ([]Column, error) {
	var keys []Column
	var faults []string
	for _, name := range a.PrimaryKeys {
		key := a.byName[name]
		source, target := key.Source.Type, key.Target.Type
		match, isComparable := a.method(key)
		switch {
		case match.Method == ByMeaning && (a.AnyKeys || source.Equal(target)):
			convertKey(key, match)
		case pairAsTheyAre(source, target):
		case a.AnyKeys && isComparable:
			convertKey(key, match)
		default:
			faults = append(faults, fmt.Sprintf("the key %q is %s in the source and %s in the target",
				name, source, target))
		}
		keys = append(keys, *key)
	}
	switch {
	case len(faults) == 0:
		return keys, nil
	case a.AnyKeys:
		return nil, configErrorf("%s, which cannot be compared; choose another key", strings.Join(faults, ", and "))
	}
	return nil, configErrorf("%s; rows pair only on one type, two integer types or two float types, "+
		"so add a rule with cast_to, such as cast_to: Int64 or String",
		strings.Join(faults, ", and "))
}

func pairAsTheyAre(source, target model.Type) bool {
	family := familyOf(source)
	return source.Equal(target) || family == familyOf(target) && family&(integers|floats) != 0
}

func convertKey(key *Column, match Match) {
	key.Match = match
	source, target := key.Source.Type, key.Target.Type
	common := commonKeyType(source, target)
	for _, side := range bothSides {
		key.On(side).add(Step{Op: OpKeyForm, Key: &KeyForm{side, source, target, match}}, common)
	}
}

// commonKeyType holds every value of two types exactly. Text does where no other type does.
func commonKeyType(source, target model.Type) model.Type {
	const widestDecimal = 38
	isExact := func(t model.Type) bool {
		return t.Kind.IsInteger() || t.Precision > 0 && t.Scale >= 0 && t.Scale <= t.Precision
	}
	switch {
	case source.Kind == model.Timestamp && target.Kind == model.Timestamp && (source.Scale > 6) == (target.Scale > 6):
		if source.Zone != target.Zone {
			source.Zone = "UTC"
		}
		source.Scale = max(source.Scale, target.Scale)
		return source
	case isExact(source) && isExact(target):
		scale := max(source.Scale, target.Scale)
		precision := max(wholeDigits(source), wholeDigits(target)) + scale
		if precision <= widestDecimal {
			return model.Type{Kind: model.Decimal, Precision: precision, Scale: scale, HasScale: true}
		}
	}
	return textType
}

// wholeDigits is how many digits an integer or a decimal can have before the point.
func wholeDigits(t model.Type) int {
	const digitsInBit = 0.30103
	if t.Kind.IsInteger() {
		return int(float64(integerBits[t.Kind])*digitsInBit) + 1
	}
	return t.Precision - t.Scale
}

// valueType is the type that the rule leaves, before a key is given the form in which it pairs.
func (o *Operand) valueType() model.Type {
	if n := len(o.Steps); n > 0 && o.Steps[n-1].Op == OpKeyForm {
		return o.Steps[n-1].From
	}
	return o.Type
}
