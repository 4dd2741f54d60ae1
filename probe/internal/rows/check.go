package rows

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// A checker finds what stops a run, at one site.
type checker interface {
	// counts runs a query over the sides that gives one row of n counts.
	counts(ctx context.Context, purpose, query string, n int) ([]int64, error)
	// guardError reports the values that a guard found.
	guardError(ctx context.Context, query *rowsql.Query, name compare.Side, guard rowsql.Guard, count int64) error
}

// checkValues finds the values of one side that a step cannot convert.
func checkValues(ctx context.Context, site checker, query *rowsql.Query, name compare.Side) error {
	guards, statement := query.Guards(name)
	if len(guards) == 0 {
		return nil
	}
	counts, err := site.counts(ctx, "checking the values of the "+string(name), statement, len(guards))
	if err != nil {
		return err
	}
	for i, guard := range guards {
		if counts[i] > 0 {
			return site.guardError(ctx, query, name, guard, counts[i])
		}
	}
	return nil
}

// countRepeats counts the rows of one side that share their key.
func countRepeats(ctx context.Context, site checker, query *rowsql.Query, name compare.Side) (int64, error) {
	counts, err := site.counts(ctx, "checking the keys of the "+string(name), query.CountRepeats(name), 1)
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

func (s *sides) castError(name compare.Side, guard rowsql.Guard, count int64, examples []string) error {
	return &compare.DataIntegrityError{
		Side: name, Columns: []string{guard.Column.Name}, Rows: count,
		Message: fmt.Sprintf("%s cannot make %s of %s in the column %q of %s%s; list such values in null_values, "+
			"or mend them with regex_replace (rules -> %d)",
			guard.Step.Op, guard.Step.To, workspace.Counted(count, "value"), guard.Column.Name, s.label(name),
			suchAs(examples), guard.Column.Rule),
	}
}

func (s *sides) repeatError(plan compare.Plan, name compare.Side, rows int64, examples []string) error {
	fault := &compare.DataIntegrityError{Side: name, Rows: rows}
	var quoted []string
	when := ""
	for _, key := range plan.Keys {
		fault.Columns = append(fault.Columns, key.Name)
		quoted = append(quoted, strconv.Quote(key.Name))
		if len(key.On(name).Steps) > 0 {
			when = " once its rules are applied"
		}
	}
	fault.Message = fmt.Sprintf("the primary key %s is not unique in %s%s: %s share a key%s; "+
		"add a column to primary_keys, or remove the duplicates",
		strings.Join(quoted, ", "), s.label(name), when, workspace.Counted(rows, "row"), suchAs(examples))
	return fault
}

func suchAs(examples []string) string {
	if len(examples) == 0 {
		return ""
	}
	return ", such as " + strings.Join(examples, ", ")
}
