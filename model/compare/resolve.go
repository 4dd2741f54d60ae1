package compare

import (
	"cmp"
	"slices"

	"driftline/model"
)

// Resolve plans the comparison of two sides. An error is a [*ConfigError].
func Resolve(settings Settings, source, target Input) (Plan, error) {
	a, err := align(settings, source, target)
	if err != nil {
		return Plan{}, err
	}
	if err := a.selectColumns(); err != nil {
		return Plan{}, err
	}
	for _, column := range a.columns {
		a.keepLeadingZeros(column)
		a.lendType(column)
		if err := a.planSteps(column); err != nil {
			return Plan{}, err
		}
	}
	plan := Plan{Ignored: a.ignored, UnusedRules: a.unused(source.Schema, target.Schema)}
	if plan.Keys, err = a.keys(); err != nil {
		return Plan{}, err
	}
	for _, column := range a.columns {
		switch {
		case slices.Contains(a.PrimaryKeys, column.Name):
		case column.Target == nil:
			plan.SourceOnly = append(plan.SourceOnly, *column)
		case column.Source == nil:
			plan.TargetOnly = append(plan.TargetOnly, *column)
		default:
			if column.Match, err = a.match(column); err != nil {
				return Plan{}, err
			}
			plan.Compared = append(plan.Compared, *column)
		}
	}
	if len(plan.Compared) == 0 && len(plan.SourceOnly) > 0 && len(plan.TargetOnly) > 0 {
		return Plan{}, configErrorf("no column would be compared: besides the keys, only the source has %s, "+
			"and only the target has %s; "+
			"pair them with rename_to or normalize_column_names, or ignore them to compare keys alone",
			quoteNames(a.onlyIn(Source)), quoteNames(a.onlyIn(Target)))
	}
	if len(plan.Keys)+len(plan.Compared) == 0 && len(plan.Ignored) > 0 {
		return Plan{}, configErrorf("no column would be compared, and there is no key; leave fewer columns out")
	}
	for _, column := range slices.Concat(plan.Keys, plan.Compared) {
		plan.Pairings = append(plan.Pairings, a.pairings(column)...)
	}
	return plan, nil
}

// ValidateSchemas checks the primary keys and the schema mode against two
// schemas' names. An error is a [*ConfigError].
func ValidateSchemas(settings Settings, source, target model.Schema) error {
	_, err := align(settings, Input{Schema: source}, Input{Schema: target})
	return err
}

// ValidateRules goes on to check every rule against its columns' types, and
// returns the columns that a run would compare. An error is a [*ConfigError].
func ValidateRules(settings Settings, source, target model.Schema) ([]string, error) {
	plan, err := Resolve(settings, Input{Schema: source}, Input{Schema: target})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(plan.Compared))
	for i, column := range plan.Compared {
		names[i] = column.Name
	}
	return names, nil
}

// keepLeadingZeros reads 007 as text, unless the rule or the other side says that it is a number.
func (a *alignment) keepLeadingZeros(column *Column) {
	rule := a.rule(column.Rule)
	isNumber := func(value any) bool { return sentinelFits(value, integerType) }
	if rule.PadZeros != nil || rule.CastTo != "" || rule.AbsoluteTolerance != nil || rule.RelativeTolerance != nil ||
		slices.ContainsFunc(rule.NullValues, isNumber) {
		return
	}
	var operands []*Operand
	anyZeros := false
	for _, side := range bothSides {
		operand := column.On(side)
		if operand == nil || a.inputs[side].Untyped {
			continue
		}
		zeros, hasDigits := a.inputs[side].Digits[operand.Name]
		if !hasDigits && operand.Read.Kind != model.String {
			return
		}
		operands = append(operands, operand)
		anyZeros = anyZeros || zeros
	}
	if anyZeros {
		for _, operand := range operands {
			operand.Read = textType
		}
	}
}

func (a *alignment) lendType(column *Column) {
	for _, side := range bothSides {
		if column.Source != nil && column.Target != nil && a.inputs[side].Untyped {
			column.On(side).Read = column.On(side.other()).Read
		}
	}
}

// method chooses how a column's two values are compared. It gives false if their types cannot be.
func (a *alignment) method(column *Column) (_ Match, isComparable bool) {
	source, target := column.Source.Type, column.Target.Type
	if meaning := a.meaning(column); meaning != nil {
		return Match{Method: ByMeaning, Meaning: meaning}, true
	}
	switch {
	case source.Equal(target):
		return Match{Method: SameType}, true
	case source.Kind == model.Null || target.Kind == model.Null:
		return Match{Method: Never}, true
	case source.Kind.IsNumeric() && target.Kind.IsNumeric():
		return Match{Method: ByValue}, true
	case convertible(source, target):
		return Match{Method: Converted}, true
	}
	return Match{Method: Never}, false
}

func (a *alignment) match(column *Column) (Match, error) {
	rule, source, target := a.rule(column.Rule), column.Source.Type, column.Target.Type
	match, isComparable := a.method(column)
	switch {
	case a.StrictTypes && !source.Equal(target):
		match = Match{Method: Never}
	case !isComparable && !a.MatchByMeaning:
		return Match{}, configErrorf("the column %q is %s in the source and %s in the target, "+
			"which cannot be compared; ignore it, or set match_by_meaning: true to compare all that can be",
			column.Name, source, target)
	}
	match.NullsMatch = *cmp.Or(rule.TreatNullAsEqual, &a.DefaultTreatNullAsEqual)
	if match.Method == Never {
		return match, nil
	}
	if source.Kind.IsNumeric() || match.Method == ByMeaning && target.Kind.IsNumeric() {
		match.AbsoluteTolerance = *cmp.Or(rule.AbsoluteTolerance, &a.DefaultAbsoluteTolerance)
		match.RelativeTolerance = *cmp.Or(rule.RelativeTolerance, &a.DefaultRelativeTolerance)
	}
	if source.Kind == model.String {
		match.MaxLevenshteinDistance = *cmp.Or(rule.MaxLevenshteinDistance, new(0))
		match.MinJaroWinklerSimilarity = *cmp.Or(rule.MinJaroWinklerSimilarity, new(0.0))
	}
	return match, nil
}
