package rows

import (
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/repair"
)

// changesAcrossFilter is changes, but looks for each row's partner outside a filter that both sides share.
// A row that passes it on one side only looks added or removed. Deleting it would lose a row
// that the source has, and inserting it would repeat a key.
func (c *Comparison) changesAcrossFilter(ctx context.Context) (*repair.Table, error) {
	c.readStructures(ctx)
	if c.summary.Added+c.summary.Removed == 0 || !c.filterMaySplitPairs() || !c.pairsByTargetsKey() {
		return c.changes(ctx)
	}
	var keys [][]compare.Value
	if err := c.eachDifference(ctx, c.stored, func(row difference) { keys = append(keys, row.key) }); err != nil {
		return nil, err
	}
	config := c.config
	config.Settings, config.Source.Where, config.Target.Where = c.settings, "", ""
	unfiltered, err := compareOnly(ctx, config, c.rereading(), c.plan, keys)
	if err != nil {
		return nil, err
	}
	defer unfiltered.Close()
	if unfiltered.summary.RepeatedKeys.Source > 0 { // only the filter says which row is meant
		return c.changes(ctx)
	}
	for _, baseline := range c.baselines {
		if err := unfiltered.Accept(ctx, baseline); err != nil {
			return nil, err
		}
	}
	return unfiltered.changes(ctx)
}

// filterMaySplitPairs reports whether both sides have one filter, which may name a column outside the key.
func (c *Comparison) filterMaySplitPairs() bool {
	where, key := c.config.Target.Where, c.targetKey()
	return where == c.config.Source.Where && slices.ContainsFunc(c.target.structure.Schema, func(column model.Column) bool {
		return !slices.Contains(key, column.Name) && strings.Contains(strings.ToLower(where), strings.ToLower(column.Name))
	})
}

// pairsByTargetsKey reports whether the key names one row of the whole target, and not only of the part that was read.
func (c *Comparison) pairsByTargetsKey() bool {
	key, structure := c.targetKey(), c.target.structure
	return slices.ContainsFunc(append(structure.UniqueKeys(), structure.PrimaryKey()), func(declared []string) bool {
		return len(declared) > 0 && !slices.ContainsFunc(declared, func(name string) bool { return !slices.Contains(key, name) })
	})
}

func (c *Comparison) targetKey() (names []string) {
	for _, column := range c.plan.Keys {
		names = append(names, column.Target.Name)
	}
	return names
}
