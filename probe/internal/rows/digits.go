package rows

import (
	"context"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// keepDigits reads a side's floats again as decimals, where both sides are text and the
// other needed a decimal. As floats, 0.1 would match 0.10000000000000000001.
func (s *sides) keepDigits(ctx context.Context, settings compare.Settings) error {
	if s.source.WithDecimals == nil || s.target.WithDecimals == nil {
		return nil
	}
	plan, _ := s.resolve(settings) // the comparison reports a fault
	for i, name := range rowsql.BothSides {
		var rounded []string
		for _, column := range plan.Compared {
			own, other := column.On(name), column.On(rowsql.BothSides[1-i])
			if !own.Type.Equal(other.Type) && holds(own.Type, model.Float64) && holds(other.Type, model.Decimal) {
				rounded = append(rounded, own.Name)
			}
		}
		side := s.on(name)
		if rounded != nil {
			exact, err := side.WithDecimals(ctx, rounded)
			if err != nil {
				return s.cannotRead(name, err)
			}
			side.Relation = exact
		}
	}
	return nil
}

// holds reports whether t, or a type inside it, is of a kind.
func holds(t model.Type, kind model.Kind) bool {
	return t.Kind == kind || t.Elem != nil && holds(*t.Elem, kind) ||
		slices.ContainsFunc(t.Fields, func(field model.Column) bool { return holds(field.Type, kind) })
}
