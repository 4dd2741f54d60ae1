package rows

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// checkKeys reports whether rows must cancel. Without AnyKeys, a repeated key is an error instead.
func (l *local) checkKeys(ctx context.Context, c *Comparison, rest remainder) (mustCancel bool, _ error) {
	keys, err := rest.query.KeysOnly()
	if err != nil {
		return false, err
	}
	var unsure []compare.Side
	for _, name := range rowsql.BothSides {
		isUnique := l.on(name).wasReadUnique(c.plan, name)
		if !isUnique && rest.isWhole {
			if isUnique, err = l.surelyUnique(ctx, keys, name); err != nil {
				return false, err
			}
		}
		if !isUnique {
			unsure = append(unsure, name)
		}
	}
	if c.settings.AnyKeys {
		return c.findKeyFaults(ctx, keys, unsure)
	}
	for _, name := range unsure {
		if err := l.refuseRepeats(ctx, c.plan, keys, name); err != nil {
			return false, err
		}
	}
	return false, nil
}

// wasReadUnique reports whether the reader saw that the side's key has no NULL and no repeat.
func (s *side) wasReadUnique(plan compare.Plan, name compare.Side) bool {
	if len(plan.Keys) != 1 || s.Untyped {
		return false
	}
	key := plan.Keys[0].On(name)
	return len(key.Steps) == 0 && slices.Contains(s.Unique, s.Columns[key.Index].SQL)
}

func (l *local) refuseRepeats(ctx context.Context, plan compare.Plan, query *rowsql.Query, name compare.Side) error {
	repeated, err := countRepeats(ctx, l, query, name)
	if err != nil || repeated == 0 {
		return err
	}
	var examples []string
	var times int64
	parts := make([]sql.NullString, len(plan.Keys))
	fields := append([]any{&times}, workspace.Pointers(parts)...)
	err = l.Engine.Each(ctx, query.RepeatedKeys(name, shownValues), fields, func() {
		var spelled []string
		for i, key := range plan.Keys {
			spelled = append(spelled, key.Name+"="+workspace.Brief(workspace.ValueOf(parts[i], key.On(name).Type)))
		}
		examples = append(examples, fmt.Sprintf("%s (%s)", strings.Join(spelled, " "), workspace.Counted(times, "row")))
	})
	if err != nil {
		return err
	}
	return l.repeatError(plan, name, repeated, examples)
}

// countDistinct tries a sieve first on every row of one column, since that takes far less time and memory.
func (l *local) countDistinct(
	ctx context.Context, c *Comparison, name compare.Side, compared []int, limit int64,
) ([]int64, error) {
	if limit == 0 && len(compared) == 1 {
		if err := l.countRows(ctx); err != nil {
			return nil, err
		}
		column := c.plan.Compared[compared[0]]
		column.Source, column.Target = column.On(name), column.On(name) // so that the key has this side's type
		table := l.on(name).table(c.plan, name)
		query, err := rowsql.Compile(compare.Plan{Keys: []compare.Column{column}}, l.Dialect, table, table)
		if err != nil {
			return nil, err
		}
		if unique, err := l.surelyUnique(ctx, query, name); unique || err != nil {
			return []int64{l.on(name).Rows, l.on(name).Rows}, err
		}
	}
	return l.counts(ctx, "trying keys", c.query.CountDistinct(name, compared, limit), 1+len(compared))
}
