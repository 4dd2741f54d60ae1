package explain

import (
	"context"
	"fmt"
	"math"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// shifts finds the constant factor or offset by which most of the mismatches differ.
// It looks inside text too, since a CSV file's timestamps are text.
func (m mismatches) shifts(ctx context.Context) (best []compare.Shift, _ error) {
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
		found, rows, err := m.shiftsOf(ctx, kind)
		if err != nil {
			return nil, err
		}
		if rows > covered {
			best, covered = found, rows
		}
	}
	return best, nil
}

// amount is the SQL of what takes a pair's source to its target, or NULL.
func (m mismatches) amount(kind compare.ShiftKind) string {
	switch kind {
	case compare.Factor:
		return "(TRY_CAST(target AS DOUBLE) / nullif(TRY_CAST(source AS DOUBLE), 0))"
	case compare.Offset:
		return "(TRY_CAST(target AS DOUBLE) - TRY_CAST(source AS DOUBLE))"
	}
	microseconds := func(v rowsql.Value) string {
		if isText(v.Type.Kind) {
			v.SQL = "TRY_CAST(" + v.SQL + " AS TIMESTAMPTZ)"
		}
		return "CAST(epoch_us(" + v.SQL + ") AS DOUBLE)"
	}
	return fmt.Sprintf("((%s - %s) / 1e6)", microseconds(m.target), microseconds(m.source))
}

// shiftsOf takes the commonest amount in a sample, and counts it in all pairs.
// For time it takes two, if they are the hour of summer time apart.
func (m mismatches) shiftsOf(ctx context.Context, kind compare.ShiftKind) (found []compare.Shift, rows int64, _ error) {
	// Numbers are taken to six digits, so that the rounding of either side hides nothing.
	rounded, slack := "CAST(printf('%.6g', amount) AS DOUBLE)", 5e-6
	if kind == compare.TimeOffset {
		rounded, slack = "amount", 0
	}
	query := fmt.Sprintf("SELECT %s AS rounded, count(*) / (SELECT count(*) FROM %s) AS share FROM (SELECT %s AS "+
		"amount FROM %[2]s) "+
		"WHERE isfinite(amount) AND amount <> 0 GROUP BY rounded ORDER BY share DESC, rounded LIMIT 2", rounded,
		m.sample, m.amount(kind))
	shift := compare.Shift{Column: m.column.Name, Kind: kind, Differing: m.count}
	var share, shares float64
	err := m.Engine.Each(ctx, query, []any{&shift.Amount, &share}, func() {
		if found == nil || kind == compare.TimeOffset && math.Abs(shift.Amount-found[0].Amount) == 3600 {
			found = append(found, shift)
			shares = shares + share
		}
	})
	if err != nil || shares < 0.4 || kind == compare.Factor && found[0].Amount == 1 {
		return nil, 0, err
	}
	for i, shift := range found {
		query := fmt.Sprintf("SELECT count(*) FROM %s WHERE abs(%s - '%g') <= '%g'",
			m.from, m.amount(kind), shift.Amount, slack*math.Abs(shift.Amount))
		if err := m.Scan(ctx, "counting a constant "+string(kind), query, &found[i].Rows); err != nil {
			return nil, 0, err
		}
		rows += found[i].Rows
		if found[i].Rows < 2 {
			return found[:i], rows - found[i].Rows, nil
		}
	}
	return found, rows, nil
}
