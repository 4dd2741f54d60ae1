package rows

import (
	"context"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/rowsql"
)

// retype reads some of a side's columns again, where the other side shows that their types would mislead.
func (s *sides) retype(ctx context.Context, settings compare.Settings) error {
	if s.source.Reread == nil && s.target.Reread == nil || s.source.Untyped || s.target.Untyped {
		return nil
	}
	retypings := map[compare.Side]*embedded.Retyping{compare.Source: {}, compare.Target: {}}
	for range 2 { // the second time for floats that no decimal could hold
		plan, _ := s.resolve(settings) // the comparison reports a fault
		var changed []compare.Side
		for _, name := range rowsql.BothSides {
			if s.on(name).Reread != nil && s.extend(retypings[name], plan, name, settings.MatchByMeaning) {
				changed = append(changed, name)
			}
		}
		if changed == nil {
			break
		}
		for _, name := range changed {
			if err := s.on(name).reread(ctx, *retypings[name]); err != nil {
				return s.cannotRead(name, err)
			}
		}
	}
	return nil
}

// extend adds the columns of a side that need another type, and reports whether there were any.
func (s *sides) extend(retyping *embedded.Retyping, plan compare.Plan, name compare.Side, byMeaning bool) bool {
	before := len(retyping.Decimals) + len(retyping.Texts)
	for _, column := range slices.Concat(plan.Keys, plan.Compared) {
		own, other := column.On(name), column.On(opposite(name))
		pair := facing{column, s.on(name).Columns[own.Index], s.on(opposite(name)).Columns[other.Index]}
		isExact := byMeaning && !pair.hasRuleFor(own)
		triedDecimals := slices.Contains(retyping.Decimals, own.Name)
		switch {
		case slices.Contains(retyping.Texts, own.Name):
		case !triedDecimals && (pair.needsDecimals() || isExact && pair.facesLongDecimal()):
			retyping.Decimals = append(retyping.Decimals, own.Name)
		case isExact && (pair.needsText() || pair.facesLongDecimal()):
			retyping.Texts = append(retyping.Texts, own.Name)
		}
	}
	return len(retyping.Decimals)+len(retyping.Texts) > before
}

func (s *side) reread(ctx context.Context, retyping embedded.Retyping) error {
	if retyping.Decimals == nil && s.takeDigits(retyping.Texts) {
		return nil
	}
	exact, err := s.Reread(ctx, retyping)
	if err == nil {
		s.Relation = exact
	}
	return err
}

// facing is one side of a column, and the other.
type facing struct {
	compare.Column
	own, other embedded.Column
}

// needsDecimals is true of a text file's floats, where another text file needed a decimal.
// As floats, 0.1 would match 0.10000000000000000001.
func (f facing) needsDecimals() bool {
	isConverted := f.Match.Method != "" && f.Match.Method != compare.SameType
	return isConverted && f.own.Typing != embedded.Declared && f.other.Typing != embedded.Declared &&
		embedded.Holds(f.own.Type, model.Float64) && embedded.Holds(f.other.Type, model.Decimal)
}

// facesLongDecimal is true of CSV that looks like floats and faces a declared decimal, if either has more
// digits than a float keeps.
func (f facing) facesLongDecimal() bool {
	isLong := canon.RoundsAsFloat(f.other.Type) || f.other.Type.Kind == model.Decimal && f.own.Digits > canon.FloatKeeps
	return f.own.Typing == embedded.BySpelling && f.own.Type.Kind == model.Float64 &&
		f.other.Typing == embedded.Declared && isLong
}

// needsText is true of CSV that looks like numbers or booleans, but faces declared text or bytes: as numbers,
// the version 1.10 would match 1.1. It is also true of a variant that faces CSV, which keeps only its text.
func (f facing) needsText() bool {
	own, other := f.own.Type, f.other.Type
	if embedded.IsVariant(own) {
		return f.other.Typing == embedded.BySpelling
	}
	isTyped := other.Kind.IsNumeric() || slices.Contains(typedKinds, other.Kind) || embedded.IsDuration(other)
	return f.own.Typing == embedded.BySpelling && (own.Kind.IsNumeric() || own.Kind == model.Boolean) &&
		f.other.Typing == embedded.Declared && !isTyped
}

// typedKinds are those, beside numbers, that a number or a boolean can be compared with as it is.
var typedKinds = []model.Kind{model.Null, model.Boolean, model.Date, model.Time, model.Timestamp}

// hasRuleFor reports whether a rule takes an operand for what it looks like.
func (f facing) hasRuleFor(operand *compare.Operand) bool {
	isRule := func(step compare.Step) bool { return step.Op.IsRule() }
	return f.Match.AbsoluteTolerance != 0 || f.Match.RelativeTolerance != 0 || slices.ContainsFunc(operand.Steps, isRule)
}

// takeDigits makes text of some columns without reading them again, if all are integers whose digits were kept.
func (s *side) takeDigits(names []string) bool {
	columns := slices.Clone(s.Columns)
	for i, column := range columns {
		if !slices.Contains(names, column.Name) {
			continue
		}
		if column.DigitsSQL == "" {
			return false
		}
		columns[i] = embedded.Column{Column: column.Column, SQL: column.DigitsSQL, Typing: column.Typing}
		columns[i].Type = model.Type{Kind: model.String}
	}
	s.Columns = columns
	return true
}

func opposite(name compare.Side) compare.Side {
	if name == compare.Source {
		return compare.Target
	}
	return compare.Source
}
