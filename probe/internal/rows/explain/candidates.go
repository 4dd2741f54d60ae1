package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// candidates proposes what suits the column's types, then null values, then both together.
func (m mismatches) candidates(ctx context.Context, opts SuggestOptions) (proposed []candidate, err error) {
	var changes []compare.Rule
	var largestGap float64
	switch {
	case m.both(model.Kind.IsNumeric):
		changes, largestGap, err = m.tolerance(ctx, opts)
	case m.both(isText):
		changes, err = m.folding(ctx)
	default:
		for _, reading := range m.readings() {
			changes = append(changes, reading.change)
		}
	}
	if err != nil {
		return nil, err
	}
	sentinels, err := m.sentinels(ctx)
	if err != nil {
		return nil, err
	}
	if len(sentinels) > 0 {
		withSentinels := []compare.Rule{{NullValues: sentinels}}
		if len(changes) > 0 {
			withSentinels = append(withSentinels, changes[0])
			withSentinels[1].NullValues = sentinels
		}
		changes = append(changes, withSentinels...)
	}
	for _, change := range changes {
		found, err := m.proposeUnder(ctx, m.Settings, change)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 && cmp.Or(change.AbsoluteTolerance, change.RelativeTolerance) != nil {
			found[0].LargestGap = largestGap
		}
		proposed = append(proposed, found...)
	}
	return proposed, nil
}

// folding proposes trimming and lowercasing, first the least that equates all that both would.
func (m mismatches) folding(ctx context.Context) (changes []compare.Rule, _ error) {
	var byTrimming, byLowering, byBoth int64
	err := m.Scan(ctx, "folding text", m.CountFolded(), &byTrimming, &byLowering, &byBoth)
	if byBoth > max(byTrimming, byLowering) {
		changes = append(changes, compare.Rule{WhitespaceMode: compare.TrimBoth, CaseInsensitive: new(true)})
	}
	if byTrimming > 0 {
		changes = append(changes, compare.Rule{WhitespaceMode: compare.TrimBoth})
	}
	if byLowering > byTrimming && byLowering == byBoth {
		changes = slices.Insert(changes, 0, compare.Rule{CaseInsensitive: new(true)})
	} else if byLowering > 0 {
		changes = append(changes, compare.Rule{CaseInsensitive: new(true)})
	}
	return changes, err
}

var (
	nullWords   = []string{"", "-", "--", "?", "n/a", "na", "#n/a", "null", "(null)", "<null>", "none", "nil", "nan"}
	nullNumbers = []string{"-1", "-9", "-99", "-999", "-9999", "-99999"}
)

// sentinels lists the values that face a NULL and are commonly written for one.
func (m mismatches) sentinels(ctx context.Context) (found []any, _ error) {
	for _, side := range rowsql.BothSides {
		kind, among := m.column.On(side).Type.Kind, nullWords
		if kind.IsNumeric() {
			among = nullNumbers
		} else if !isText(kind) {
			continue
		}
		var sentinel any
		err := m.Engine.Each(ctx, m.FacingNull(side, among), []any{&sentinel}, func() {
			if number, ok := sentinel.(float64); ok && !kind.IsFloat() {
				sentinel = int64(number)
			}
			if !slices.ContainsFunc(found, func(known any) bool { return fmt.Sprint(known) == fmt.Sprint(sentinel) }) {
				found = append(found, sentinel)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b any) int { return cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)) })
	return found, nil
}
