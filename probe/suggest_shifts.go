package probe

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
)

// shifts finds the constant factor or offset by which most of the mismatches differ.
// It looks inside text too, since a CSV file's timestamps are text.
func (m mismatches) shifts(ctx context.Context) (best []compare.Shift, _ error) {
	// To six digits for a factor, so that the rounding of either side does not hide it.
	amounts := map[compare.ShiftKind]string{
		compare.Factor:     "CAST(printf('%.6g', TRY_CAST(target AS DOUBLE) / nullif(TRY_CAST(source AS DOUBLE), 0)) AS DOUBLE)",
		compare.Offset:     "CAST(printf('%.6g', TRY_CAST(target AS DOUBLE) - TRY_CAST(source AS DOUBLE)) AS DOUBLE)",
		compare.TimeOffset: "try(epoch_us(CAST(target AS TIMESTAMPTZ)) - epoch_us(CAST(source AS TIMESTAMPTZ))) / 1e6",
	}
	var kinds []compare.ShiftKind
	if m.both(func(kind model.Kind) bool { return kind.IsNumeric() || isText(kind) }) {
		kinds = append(kinds, compare.Offset, compare.Factor)
	}
	if m.both(func(kind model.Kind) bool { return kind == model.Date || kind == model.Timestamp || isText(kind) }) {
		kinds = append(kinds, compare.TimeOffset)
	}
	// One pair fits any constant, so it takes two, and more than half.
	covered := max(1, m.count/2)
	for _, kind := range kinds {
		found, rows, err := m.commonest(ctx, kind, amounts[kind])
		if err != nil {
			return nil, err
		}
		if rows > covered {
			best, covered = found, rows
		}
	}
	return best, nil
}

// commonest finds the amount that most pairs show. For time it finds two, if they are the hour of summer time apart.
func (m mismatches) commonest(ctx context.Context, kind compare.ShiftKind, amount string) (found []compare.Shift, rows int64, _ error) {
	trivial := map[bool]string{true: "0, 1", false: "0"}[kind == compare.Factor]
	shift := compare.Shift{Column: m.column.Name, Kind: kind, Differing: m.count}
	query := fmt.Sprintf("SELECT amount, count(*) AS n FROM (SELECT %s AS amount FROM %s) WHERE isfinite(amount) AND amount NOT IN (%s) GROUP BY amount ORDER BY n DESC, amount LIMIT 2",
		amount, m.from, trivial)
	err := m.sides.engine.Each(ctx, query, []any{&shift.Amount, &shift.Rows}, func() {
		if found == nil || kind == compare.TimeOffset && shift.Rows > 1 && (shift.Amount == found[0].Amount+3600 || shift.Amount == found[0].Amount-3600) {
			found, rows = append(found, shift), rows+shift.Rows
		}
	})
	return found, rows, err
}
