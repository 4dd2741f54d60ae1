package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"driftline/model/compare"
)

// Explain gives the summary its causes and hints, in place of any that it has.
func (r *Result) Explain(ctx context.Context) error {
	r.Summary.Causes = nil
	for n := range r.Summary.Columns {
		r.Summary.Columns[n].Hint = ""
	}
	if r.Summary.Pushdown || r.Summary.IsPerfectMatch() {
		return nil
	}
	defer r.Timed(ctx, "counting causes")()
	return r.withMismatches(ctx, func(columns []mismatches) error {
		causes := make([][]compare.Cause, len(columns))
		if err := together(ctx, len(columns), func(ctx context.Context, i int) (err error) {
			causes[i], err = columns[i].causes(ctx)
			return err
		}); err != nil {
			return err
		}
		r.Summary.Causes = slices.Concat(causes...)
		slices.SortStableFunc(r.Summary.Causes, func(a, b compare.Cause) int { return cmp.Compare(b.Count, a.Count) })
		return r.addHints(ctx, columns)
	})
}

// A suspect is a cause that is not yet counted.
type suspect struct {
	kind   compare.CauseKind
	detail string
	fits   test
	// count is a query of how many pairs fit, if the engine can tell without spelling each.
	count string
}

// causes counts each mismatch under at most one cause.
func (m mismatches) causes(ctx context.Context) (causes []compare.Cause, _ error) {
	if !m.both(isSpelled) {
		return nil, nil
	}
	suspects := m.suspects()
	if suspects == nil && !m.either(isText) {
		return nil, nil
	}
	tallies, err := m.tallySuspects(ctx, suspects)
	if err != nil {
		return nil, err
	}
	for i, one := range append(suspects, suspect{kind: compare.CauseEmptyAgainstNull}) {
		if one.kind == compare.CauseTruncated && one.detail == "" {
			one.detail = tallies[i].cutLength()
		}
		if count := tallies[i].count; count > 0 {
			causes = append(causes, compare.Cause{Column: m.column.Name, Kind: one.kind, Count: count, Detail: one.detail})
		}
	}
	return causes, nil
}

// tallySuspects leaves the engine a lone suspect that it can count, as a shift of every row often is.
func (m mismatches) tallySuspects(ctx context.Context, suspects []suspect) ([]tally, error) {
	if len(suspects) == 1 && suspects[0].count != "" && !m.isAllSampled() {
		tallies := make([]tally, 2)
		return tallies, m.Engine.DB.QueryRowContext(ctx, suspects[0].count).Scan(&tallies[0].count)
	}
	var tests []test
	for _, one := range suspects {
		tests = append(tests, one.fits)
	}
	return m.tally(ctx, tests...)
}

// suspects lists what may have happened to the column. A pair can fit two by chance, so
// those that fit most of the sample come first.
func (m mismatches) suspects() (ranked []suspect) {
	var ofText []suspect
	if m.both(isText) {
		ofText = textSuspects
	}
	// Among many pairs some fit almost any measure, so one that comes from the sample must fit a tenth of it.
	least := max(1, (len(m.sample)+9)/10)
	measures := []func([]pair) []suspect{m.roundings, m.shiftSuspects}
	for left := slices.Clone(m.sample); len(left) > 0; {
		best, fitted, from := suspect{}, least-1, -1
		for i, measure := range measures {
			for _, one := range measure(left) {
				if count := one.fits.countIn(left); count > fitted {
					best, fitted, from = one, count, i
				}
			}
		}
		if from < 0 {
			break
		}
		ranked = append(ranked, best)
		left = slices.DeleteFunc(left, best.fits)
		measures = slices.Delete(measures, from, from+1)
	}
	return append(ranked, ofText...)
}

// cutLength words the length to which texts were cut.
func (t tally) cutLength() string {
	const longestCharacter = 4
	switch {
	case t.characters.least == 1 && t.characters.most == 1:
		return "to 1 character"
	case t.characters.least == t.characters.most:
		return fmt.Sprintf("to %d characters", t.characters.most)
	case t.bytes.most-t.bytes.least < longestCharacter && t.bytes.most > t.characters.most:
		return fmt.Sprintf("to at most %d bytes", t.bytes.most)
	}
	return fmt.Sprintf("to at most %d characters", t.characters.most)
}
