package rows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/awkward"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// orLocal gives the server if it passes a trial of the comparison's types and rules, and otherwise reads every row.
func (s *server) orLocal(ctx context.Context, settings compare.Settings) (site, error) {
	c, err := prepare(s.sides, s, settings)
	if err != nil {
		return nil, err
	}
	why := s.try(ctx, c.plan)
	if _, isFault := errors.AsType[*compare.ConnectorError](why); why == nil || isFault || ctx.Err() != nil {
		return s, why
	}
	here := newLocal(s.sides)
	here.pushdown = s.reason // so that the files and reports hold no more values than were asked for
	here.whyNoDigests = s.redact(fmt.Sprintf("every row is read, without pushdown, because %v", why))
	s.Log.InfoContext(ctx, here.whyNoDigests)
	return here, s.readAll(ctx, settings, false)
}

// A triedColumn is a column of a plan, with the awkward values of its two sides.
type triedColumn struct {
	compare.Column
	isKey     bool
	values    [2][]awkward.Value
	signature string
}

// try has the server compare literal rows of each type and rule in a plan, as the local engine does too.
// Any error but a [*compare.ConnectorError] says why the server cannot be trusted.
func (s *server) try(ctx context.Context, plan compare.Plan) error {
	defer s.Timed(ctx, "trying the server on known rows")()
	passed := s.options.Pool.passedTrials(s.source.origin.Connection)
	var untried []triedColumn
	for n, column := range slices.Concat(plan.Keys, plan.Compared) {
		tried, ok := s.withValues(column, n < len(plan.Keys))
		_, isTrusted := passed.Load(tried.signature)
		isListed := slices.ContainsFunc(untried, func(c triedColumn) bool { return c.signature == tried.signature })
		if ok && !isTrusted && !isListed {
			untried = append(untried, tried)
		}
	}
	for some := range slices.Chunk(untried, awkward.MostColumns) {
		if err := s.tryColumns(ctx, some); err != nil {
			return err
		}
		for _, column := range some {
			passed.Store(column.signature, true)
		}
	}
	return nil
}

// withValues gives false for a column that has no literals, such as a list, or text that stands for a document.
func (s *server) withValues(column compare.Column, isKey bool) (tried triedColumn, ok bool) {
	if meaning := column.Match.Meaning; meaning != nil && (column.Source.Type.Kind == model.String ||
		column.Target.Type.Kind == model.String) {
		return tried, false
	}
	tried = triedColumn{Column: column, isKey: isKey}
	steps := slices.Concat(column.Source.Steps, column.Target.Steps)
	for i, name := range rowsql.BothSides {
		tried.values[i] = awkward.Values(awkward.Narrowed(column.On(name).Read), steps, s.dialect.Constant)
		if tried.values[i] == nil {
			return tried, false
		}
	}
	signature, err := json.Marshal([]any{
		isKey, column.Source.Read, column.Source.Steps, column.Target.Read, column.Target.Steps, column.Match,
	})
	tried.signature = string(signature)
	if err != nil { // and so it stands for no other column
		tried.signature = s.label(compare.Source) + column.Name
	}
	return tried, true
}

// tryColumns takes the keys first.
func (s *server) tryColumns(ctx context.Context, columns []triedColumn) error {
	plan, rows := literalPlan(columns)
	compile := func(dialect rowsql.Dialect, isHere bool) (*rowsql.Query, error) {
		source, target := literalTable(columns, 0, rows, isHere), literalTable(columns, 1, rows, isHere)
		return rowsql.Compile(plan, dialect, source, target)
	}
	theirs, err := compile(s.dialect, false)
	if err != nil {
		return err
	}
	ours, err := compile(s.Dialect, true)
	if err != nil {
		return err
	}
	known := make([]string, len(columns))
	if err := s.Scan(ctx, "comparing known rows", ours.KnownAnswers(rows), workspace.Pointers(known)...); err != nil {
		return err
	}
	counts, err := s.conn.Counts(ctx, theirs.WrongAnswers(rows, known), 1+len(columns))
	if fault, ok := errors.AsType[*driver.Error](err); ok && fault.Class != "" {
		return s.failed("a trial on known rows", err)
	} else if err != nil {
		return fmt.Errorf("%s could not compare rows whose answer is known: %w", s.dialect.Name, err)
	}
	if counts[0] != int64(rows*rows) {
		return fmt.Errorf("%s miscounted rows whose answer is known", s.dialect.Name)
	}
	if n := slices.IndexFunc(counts[1:], func(wrong int64) bool { return wrong > 0 }); n >= 0 {
		return fmt.Errorf("%s gave a wrong answer for rows whose answer is known, "+
			"with the types and rules of the column %q", s.dialect.Name, columns[n].Name)
	}
	return nil
}

// literalPlan compares two literal tables of some columns, after one that numbers their rows.
func literalPlan(columns []triedColumn) (plan compare.Plan, rows int) {
	integer := model.Type{Kind: model.Int64}
	number := &compare.Operand{Read: integer, Type: integer}
	plan.Keys = []compare.Column{{Source: number, Target: number, Rule: -1}}
	for i, column := range columns {
		source, target := *column.Source, *column.Target
		source.Index, target.Index = 1+i, 1+i
		column.Source, column.Target = &source, &target
		if column.isKey {
			plan.Keys = append(plan.Keys, column.Column)
		} else {
			plan.Compared = append(plan.Compared, column.Column)
		}
		rows = max(rows, len(column.values[0])+1, len(column.values[1])+1)
	}
	return plan, rows
}

// literalTable is one side of [literalPlan], for the server or for here.
func literalTable(columns []triedColumn, side, rows int, isHere bool) (table rowsql.Table) {
	values := make([][]string, 1+len(columns))
	for n := range rows {
		values[0] = append(values[0], strconv.Itoa(n))
	}
	for i, column := range columns {
		for _, value := range column.values[side] {
			if isHere {
				value.SQL = storedValue(value.Known, column.On(rowsql.BothSides[side]).Read)
			}
			values[1+i] = append(values[1+i], value.SQL)
		}
	}
	for i := range values {
		table.Columns = append(table.Columns, fmt.Sprint("x.c", i))
	}
	table.From = awkward.Rows(values, rows)
	return table
}

// storedValue is an awkward value as [embedded.StorageType] holds it.
func storedValue(text string, t model.Type) string {
	switch {
	case t.Kind == model.Binary:
		return "unhex('" + text + "')"
	case t.Kind == model.Time:
		return "epoch_ns(TIMESTAMP '1970-01-01 " + text + "')"
	case t.Kind == model.Decimal && !embedded.FitsDecimal(t) && strings.Contains(text, "."):
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return "CAST(" + embedded.Literal(text) + " AS " + embedded.StorageType(t) + ")"
}
