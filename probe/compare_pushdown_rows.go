package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// asCompared is the plan of the rows that leave a server, whose values have been through their steps.
func asCompared(plan compare.Plan) compare.Plan {
	done := compare.Plan{Keys: slices.Clone(plan.Keys), Compared: slices.Clone(plan.Compared)}
	after := func(o compare.Operand) *compare.Operand {
		o.Read, o.Steps = o.Type, nil
		return &o
	}
	for _, columns := range [][]compare.Column{done.Keys, done.Compared} {
		for i, column := range columns {
			columns[i].Source, columns[i].Target = after(*column.Source), after(*column.Target)
		}
	}
	return done
}

// needKeys fetches the key of every differing row, if a server has kept them so far.
func (c *Comparison) needKeys(ctx context.Context) error {
	if !c.lacksKeys {
		return nil
	}
	if err := c.fetchRows(ctx, "fetching the differing keys",
		c.query.AllKeys(c.settings.PushdownSampleRows)); err != nil {
		return err
	}
	var fetched int64
	if err := c.sides.scan(ctx, "counting the keys", "SELECT count(*) FROM "+c.table, &fetched); err != nil {
		return err
	}
	c.index, c.lacksKeys = nil, fetched != c.summary.TotalMismatches()
	if c.lacksKeys {
		return errTablesChanged
	}
	return nil
}

// fetchRows makes the table of differences from a statement's rows, or from none if it is empty.
func (c *Comparison) fetchRows(ctx context.Context, purpose, statement string) (err error) {
	flag := model.Type{Kind: model.Boolean}
	values := []rowsql.Value{{SQL: "kind", Type: model.Type{Kind: model.Int8}}, {SQL: sampledRows, Type: flag}}
	for i := range c.layout.Columns {
		if i < len(c.plan.Keys) {
			values = append(values, c.layout.Key(i))
		} else {
			values = append(values, rowsql.Value{SQL: c.layout.Differs(i), Type: flag},
				c.layout.Read(compare.Source, i), c.layout.Read(compare.Target, i))
		}
	}
	answer := embedded.Relation{From: "range(0)", Columns: slices.Repeat([]embedded.Column{{SQL: "NULL"}}, len(values))}
	if statement != "" {
		if answer, err = c.sides.ask(ctx, purpose, statement); err != nil {
			return err
		}
	}
	columns := make([]string, len(values))
	for i, value := range values {
		columns[i] = fmt.Sprintf("TRY_CAST(%s AS %s) AS %s",
			answer.Columns[i].SQL, embedded.StorageType(value.Type), value.SQL)
	}
	return c.sides.exec(ctx, "storing rows", fmt.Sprintf("CREATE OR REPLACE TABLE %s AS SELECT %s FROM %s",
		c.table, strings.Join(columns, ", "), answer.From))
}

// sampledRows is the column that, under pushdown, marks the rows whose values may be shown.
const sampledRows = "sampled"

// markSample makes a local result show no more than a server would have sent.
func (c *Comparison) markSample(ctx context.Context) error {
	return c.sides.exec(ctx, "choosing the sample", fmt.Sprintf(
		"ALTER TABLE %[1]s ADD %[2]s BOOLEAN DEFAULT false; "+
			"UPDATE %[1]s SET %[2]s = true WHERE rowid IN (SELECT rowid FROM %[1]s WHERE kind = 0 ORDER BY %[3]s "+
			"LIMIT %[4]d)",
		c.table, sampledRows, c.layout.KeyOrder(), c.settings.PushdownSampleRows))
}

// needsValues refuses what cannot be done under pushdown.
func needsValues(what string) error {
	return &compare.ConfigError{
		Message: what + " the differing values, which pushdown leaves in the database; " + rowsql.CompareHere,
	}
}

// shown is the condition on the rows that a reader may see.
func (c *Comparison) shown() string {
	if c.summary.Pushdown {
		return sampledRows
	}
	return "true"
}
