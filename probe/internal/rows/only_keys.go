package rows

import (
	"context"
	"database/sql/driver"
	"errors"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// compareOnlyKeys compares the keys that a configuration lists.
func compareOnlyKeys(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	if len(config.PrimaryKeys) == 0 || len(config.OnlyKeys) == 0 {
		return nil, &compare.ConfigError{Message: "to compare only some keys, name the primary key and at least one of its values"}
	}
	columnsOnly := opts
	columnsOnly.NoDigest = true
	execution, err := Describe(ctx, config, columnsOnly)
	if err != nil {
		return nil, err
	}
	c, err := compareOnly(ctx, config, opts, execution.Plan, config.OnlyKeys)
	if err != nil {
		return nil, err
	}
	summary := &c.summary
	summary.OnlyKeys = int64(len(config.OnlyKeys))
	// One side may have been read whole and the other not, so only rows that both sent count as paired.
	paired := min(summary.SourceRows-summary.Removed, summary.TargetRows-summary.Added)
	summary.SourceRows, summary.TargetRows = paired+summary.Removed, paired+summary.Added
	return c, nil
}

// compareOnly compares the rows that have one of some keys, given the plan of the whole comparison.
// A server sends little more than those, where it can be told the keys. Any other difference is discarded here.
func compareOnly(
	ctx context.Context, config compare.Config, opts Options, plan compare.Plan, keys [][]compare.Value,
) (*Comparison, error) {
	narrowed := config
	narrowed.Source = withKeys(config.Source, plan, compare.Source, keys)
	narrowed.Target = withKeys(config.Target, plan, compare.Target, keys)
	isNarrowed := narrowed.Source.Where != config.Source.Where || narrowed.Target.Where != config.Target.Where
	few := opts
	few.NoDigest = opts.NoDigest || isNarrowed
	c, err := compareAll(ctx, narrowed, few)
	if _, failed := errors.AsType[*compare.ConnectorError](err); failed && isNarrowed {
		c, err = compareAll(ctx, config, opts) // the server may take no such literal for the column's type
	}
	if err != nil {
		return nil, err
	}
	if err := c.keepOnly(ctx, keys); err != nil {
		_ = c.Close()
		return nil, c.failure(ctx, err)
	}
	return c, nil
}

func withKeys(source model.Source, plan compare.Plan, side compare.Side, keys [][]compare.Value) model.Source {
	condition := rowsql.AmongKeys(source.Connection.Engine.Traits().NameQuote, plan, side, keys)
	switch {
	case condition == "":
	case source.Where == "":
		source.Where = condition
	default:
		source.Where = "(" + source.Where + ") AND " + condition
	}
	return source
}

// keepOnly discards the differences that have none of these keys.
func (c *Comparison) keepOnly(ctx context.Context, keys [][]compare.Value) error {
	wanted := map[string]bool{}
	for _, key := range keys {
		if len(key) != len(c.identityNames()) {
			return &compare.ConfigError{Message: "a key to compare does not have one value for each primary key"}
		}
		wanted[c.identify(key)] = true
	}
	c.expectsChange = true
	if err := c.site.fetchKeys(ctx, c); err != nil {
		return err
	}
	var others [][]driver.Value
	err := c.eachDifference(ctx, c.stored, func(row difference) {
		if !wanted[c.identify(row.key)] {
			others = append(others, []driver.Value{row.id, int64(rowsql.WholeRow)})
		}
	})
	if err != nil || others == nil {
		return err
	}
	if err := c.clear(ctx, others); err != nil {
		return err
	}
	return c.tally(ctx)
}
