package probe

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// shownValues is how many values an error gives as examples.
const shownValues = 3

// check finds what stops a run: a value that a cast cannot convert, then a repeated key.
// The query is whole unless a sieve has narrowed it.
func (s *sides) check(ctx context.Context, plan compare.Plan, query *rowsql.Query, whole bool) error {
	for _, name := range rowsql.BothSides {
		if err := s.checkValues(ctx, query, name); err != nil {
			return err
		}
	}
	for _, name := range rowsql.BothSides {
		unique, err := s.server != nil && s.server.isDeclaredUnique(plan, name), error(nil)
		if whole {
			unique, err = s.surelyUnique(ctx, query, name)
		}
		if !unique && err == nil {
			err = s.checkKeys(ctx, plan, query, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sides) checkValues(ctx context.Context, query *rowsql.Query, name compare.Side) error {
	guards, statement := query.Guards(name)
	if len(guards) == 0 {
		return nil
	}
	counts, err := s.counts(ctx, "checking the values of the "+string(name), statement, len(guards))
	if err != nil {
		return err
	}
	for i, guard := range guards {
		if counts[i] == 0 {
			continue
		}
		if guard.Inexact {
			return &compare.ConfigError{
				Message: fmt.Sprintf("the column %q: %s cannot apply %s exactly to %s of %s; change the rule, or %s",
					guard.Column.Name, s.server.dialect.Name, guard.Step.Op, counted(counts[i], "value"),
					s.describe(name),
					rowsql.CompareHere),
			}
		}
		if s.server != nil { // from which no value may leave
			return s.castError(name, guard, counts[i], nil)
		}
		var examples []string
		var text sql.NullString
		err := s.engine.Each(ctx, query.Offenders(name, guard, shownValues), []any{&text}, func() {
			examples = append(examples, brief(valueOf(text, guard.Step.From)))
		})
		if err != nil {
			return err
		}
		return s.castError(name, guard, counts[i], examples)
	}
	return nil
}

func (s *sides) castError(name compare.Side, guard rowsql.Guard, count int64, examples []string) error {
	return &compare.DataIntegrityError{
		Side: name, Columns: []string{guard.Column.Name}, Rows: count,
		Message: fmt.Sprintf("%s cannot make %s of %s in the column %q of %s%s; list such values in null_values, "+
			"or mend them with regex_replace (rules -> %d)",
			guard.Step.Op, guard.Step.To, counted(count, "value"), guard.Column.Name, s.describe(name),
			suchAs(examples), guard.Column.Rule),
	}
}

func (s *sides) checkKeys(ctx context.Context, plan compare.Plan, query *rowsql.Query, name compare.Side) error {
	counts, err := s.counts(ctx, "checking the keys of the "+string(name), query.CountRepeats(name), 1)
	if err != nil || counts[0] == 0 {
		return err
	}
	repeated := counts[0]
	if s.server != nil { // from which no value may leave
		return s.repeatError(plan, name, repeated, nil)
	}
	var examples []string
	var times int64
	parts := make([]sql.NullString, len(plan.Keys))
	err = s.engine.Each(ctx, query.RepeatedKeys(name, shownValues), append([]any{&times}, pointers(parts)...), func() {
		var spelled []string
		for i, key := range plan.Keys {
			spelled = append(spelled, key.Name+"="+brief(valueOf(parts[i], key.On(name).Type)))
		}
		examples = append(examples, fmt.Sprintf("%s (%s)", strings.Join(spelled, " "), counted(times, "row")))
	})
	if err != nil {
		return err
	}
	return s.repeatError(plan, name, repeated, examples)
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
		strings.Join(quoted, ", "), s.describe(name), when, counted(rows, "row"), suchAs(examples))
	return fault
}

func suchAs(examples []string) string {
	if len(examples) == 0 {
		return ""
	}
	return ", such as " + strings.Join(examples, ", ")
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// brief spells a value for a message, cutting a long one short.
func brief(value compare.Value) string {
	if short := fmt.Sprintf("%.60s", value.Text); short != value.Text {
		value.Text = short + "…"
	}
	return value.String()
}

func valueOf(text sql.NullString, t model.Type) compare.Value {
	return compare.Value{Text: text.String, Null: !text.Valid, IsText: t.Kind == model.String && text.Valid}
}

// pointers lets a row be scanned into values.
func pointers[T any](values []T) []any {
	fields := make([]any, len(values))
	for i := range values {
		fields[i] = &values[i]
	}
	return fields
}
