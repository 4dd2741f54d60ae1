package rows

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// Describe says where a comparison would run, why, and with what SQL. It reads no rows.
func Describe(ctx context.Context, config compare.Config, opts Options) (compare.Execution, error) {
	if keys := candidateKeys(config); len(keys) > 0 {
		config.PrimaryKeys = keys[0]
	}
	if err := config.Validate(); err != nil {
		return compare.Execution{}, err
	}
	if _, err := filtersOf(config); err != nil {
		return compare.Execution{}, err
	}
	s, err := openSides(ctx, config, opts)
	if err != nil {
		return compare.Execution{}, err
	}
	defer s.close()
	at, err := openSite(ctx, s, &config, true)
	if err != nil {
		return compare.Execution{}, s.failure(ctx, err)
	}
	c, err := prepare(s, at, config.Settings)
	if err != nil {
		return compare.Execution{}, err
	}
	execution, err := at.describe(c)
	if err != nil {
		return execution, err
	}
	execution.Plan = c.plan
	for i, statement := range execution.Statements {
		execution.Statements[i].SQL = s.redact(statement.SQL)
	}
	return execution, nil
}

// A script lists statements in the order in which they would run.
type script []compare.Statement

func (s *script) add(purpose, sql string) {
	*s = append(*s, compare.Statement{Purpose: purpose, SQL: sql})
}

// addChecks adds the checks of both sides' values, and of the keys of the sides that may repeat one.
func (s *script) addChecks(c *Comparison, mayRepeat ...compare.Side) {
	for _, name := range rowsql.BothSides {
		if guards, sql := c.query.Guards(name); len(guards) > 0 {
			s.add("count the values of the "+string(name)+" that a rule cannot convert", sql)
		}
	}
	for _, name := range mayRepeat {
		switch {
		case len(c.plan.Keys) == 0:
		case c.settings.AnyKeys:
			s.add("count the keys of the "+string(name)+" that repeat or hold NULL", c.query.KeyFaults(name))
		default:
			s.add("count the rows of the "+string(name)+" that share a key", c.query.CountRepeats(name))
		}
	}
}
