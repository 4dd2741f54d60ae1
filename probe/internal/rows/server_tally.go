package rows

import (
	"context"
	"fmt"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

var errTablesChanged = compare.ConnectorErrorf("the tables changed while they were being compared; try again")

// mayRepeatLater reports whether a writer could repeat a key after it was checked, and so pair a row twice.
func (s *server) mayRepeatLater(c *Comparison) bool {
	return len(c.plan.Keys) > 0 && !c.cancels && s.mayRepeatKeys(c.plan) != nil
}

// tally has the server count the differences into the summary.
func (s *server) tally(ctx context.Context, c *Comparison) error {
	summary := &c.summary
	columns := summary.Columns
	var mostChanged int64
	for _, part := range s.parts {
		tally, err := s.tallyPart(ctx, part, s.mayRepeatLater(c))
		if err != nil {
			return err
		}
		summary.SourceRows, summary.TargetRows = tally.SourceRows, tally.TargetRows
		summary.Removed, summary.Added = tally.SourceRows-tally.Pairs, tally.TargetRows-tally.Pairs
		mostChanged = max(mostChanged, tally.Changed)
		for i, counts := range tally.Columns {
			if err := s.takeColumn(summary, &columns[i], counts, part.Matches()[i]); err != nil {
				return err
			}
		}
		columns = columns[len(tally.Columns):]
	}
	summary.Changed = mostChanged
	if len(s.parts) == 1 || mostChanged == 0 {
		return nil
	}
	counts, err := s.counts(ctx, "counting the changed rows", s.parts[0].CountChanged(), 1)
	if err != nil {
		return err
	}
	summary.Changed = counts[0]
	if summary.Changed < mostChanged {
		return errTablesChanged
	}
	return nil
}

func (s *server) tallyPart(ctx context.Context, part *rowsql.Query, mayRepeat bool) (*rowsql.Tally, error) {
	statement, tally, fields := part.Tally(mayRepeat)
	counts, err := s.counts(ctx, "comparing rows", statement, len(fields))
	if err != nil {
		return nil, err
	}
	for i, field := range fields {
		*field = counts[i]
	}
	addsUp := !mayRepeat || tally.Joined == tally.SourceRows+tally.TargetRows-tally.Pairs
	if !addsUp || tally.Pairs > min(tally.SourceRows, tally.TargetRows) {
		return nil, errTablesChanged
	}
	return tally, nil
}

func (s *server) takeColumn(
	summary *compare.Summary, column *compare.ColumnSummary, counts rowsql.ColumnTally, match rowsql.Condition,
) error {
	if counts.Inexact > 0 {
		return &compare.ConfigError{
			Message: fmt.Sprintf("the column %q: %s cannot compare %s %s exactly; change its rule's %s, or %s",
				column.Name, s.dialect.Name, workspace.Counted(counts.Inexact, "pair"), match.Limit, match.Setting,
				rowsql.CompareHere),
		}
	}
	column.Mismatches = counts.Mismatches
	if counts.Mismatches > 0 && match.Caveat != "" {
		summary.Notes = append(summary.Notes, fmt.Sprintf("column %q: %s", column.Name, match.Caveat))
	}
	if counts.Lossy > 0 {
		warning := compare.Warning{Column: column.Name, Count: counts.Lossy, Reason: match.Loss}
		summary.Warnings = append(summary.Warnings, warning)
	}
	return nil
}
