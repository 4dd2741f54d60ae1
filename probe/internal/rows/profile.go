package rows

import (
	"context"
	"database/sql"
	"slices"
	"strconv"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// addProfiles sums up the columns that changed. The verdict stands without that, so a failure is only a note.
func (c *Comparison) addProfiles(ctx context.Context) error {
	columns := c.mayHaveChanged()
	if len(columns) == 0 {
		return nil
	}
	profiles, err := c.profile(ctx, columns)
	if err != nil {
		c.summary.NotChecked = append(c.summary.NotChecked,
			"the totals of the changed columns, which the engine could not work out")
		return ctx.Err()
	}
	c.summary.Profiles = slices.DeleteFunc(profiles, func(p compare.ColumnProfile) bool {
		return !p.Moved() && !c.hasMismatches(p.Name)
	})
	return nil
}

func (c *Comparison) hasMismatches(name string) bool {
	return slices.ContainsFunc(c.summary.Columns, func(column compare.ColumnSummary) bool {
		return column.Name == name && column.Mismatches > 0
	})
}

// mayHaveChanged has every column but the keys if rows came or went.
func (c *Comparison) mayHaveChanged() []compare.Column {
	compared := slices.DeleteFunc(slices.Clone(c.plan.Compared), func(column compare.Column) bool {
		return c.summary.Added+c.summary.Removed == 0 && !c.hasMismatches(column.Name)
	})
	return slices.Concat(compared, c.plan.SourceOnly, c.plan.TargetOnly)
}

func (c *Comparison) profile(ctx context.Context, columns []compare.Column) ([]compare.ColumnProfile, error) {
	const mostAtOnce = 200 // so that no statement is too wide for a server
	if err := c.site.fetchAllRows(ctx, c); err != nil {
		return nil, err
	}
	var profiles []compare.ColumnProfile
	for some := range slices.Chunk(columns, mostAtOnce) {
		source, err := c.figures(ctx, compare.Source, some)
		if err != nil {
			return nil, err
		}
		target, err := c.figures(ctx, compare.Target, some)
		if err != nil {
			return nil, err
		}
		for _, column := range some {
			name := column.Name
			profiles = append(profiles, compare.ColumnProfile{Name: name, Source: source[name], Target: target[name]})
		}
	}
	return profiles, nil
}

// figures sums up those of the columns that one side has, by name.
func (c *Comparison) figures(
	ctx context.Context, side compare.Side, columns []compare.Column,
) (map[string]*compare.Figures, error) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(column compare.Column) bool { return column.On(side) == nil })
	if len(columns) == 0 {
		return map[string]*compare.Figures{}, nil
	}
	query, err := c.site.compile(compare.Plan{SourceOnly: columns}) // as such, they are read and never matched
	if err != nil {
		return nil, err
	}
	purpose := "summing up the " + string(side)
	answer, err := c.site.ask(ctx, purpose, query.Profile(side))
	if err != nil {
		return nil, err
	}
	texts := make([]sql.NullString, rowsql.FiguresPerColumn*len(columns))
	if err := c.Scan(ctx, purpose, rowsql.AsTexts(answer), workspace.Pointers(texts)...); err != nil {
		return nil, err
	}
	figures := map[string]*compare.Figures{}
	for i, column := range columns {
		own := texts[rowsql.FiguresPerColumn*i:]
		nulls, _ := strconv.ParseInt(own[0].String, 10, 64)
		distinct, _ := strconv.ParseInt(own[4].String, 10, 64)
		figures[column.Name] = &compare.Figures{
			Nulls: nulls, Total: own[1].String, Min: own[2].String, Max: own[3].String, Distinct: distinct,
			IsFloat: column.On(side).Read.Kind.IsFloat(),
		}
	}
	return figures, nil
}
