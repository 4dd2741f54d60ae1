package probe

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
)

// PlanComparison checks a configuration against its sources' columns, and reads
// no rows. A text file's types are those of a sample. Errors are as for [Prober.Compare].
func (p *Prober) PlanComparison(ctx context.Context, config compare.Config) (compare.Plan, error) {
	execution, err := p.DescribeComparison(ctx, config, CompareOptions{})
	return execution.Plan, err
}

// DescribeComparison is [Prober.PlanComparison], and also says where the comparison would run, why, and with what SQL.
func (p *Prober) DescribeComparison(
	ctx context.Context, config compare.Config, opts CompareOptions,
) (execution compare.Execution, err error) {
	if err := config.Validate(); err != nil {
		return execution, err
	}
	s, err := openSides(ctx, opts)
	if err != nil {
		return execution, err
	}
	defer s.close()
	if err := p.reach(ctx, s, config, true); err != nil {
		return execution, s.explain(ctx, err)
	}
	plan, query, err := s.compile(config.Settings)
	if err != nil {
		return execution, err
	}
	execution = compare.Execution{
		Plan:   plan,
		Place:  "here, in the embedded DuckDB",
		Reason: "pushdown is not set, so both sides' rows are read",
	}
	if s.pushdown != "" {
		execution.Place, execution.Reason = "in "+config.Source.Connection.String(), s.pushdown
	} else if config.Source.Connection.Key() != config.Target.Connection.Key() || len(config.Source.Table) == 0 ||
		len(config.Target.Table) == 0 {
		execution.Reason = "the sides are not two tables on one connection, so their rows are read"
	}
	execution.Statements = s.statements(config.Settings, plan, query)
	s.digests.describe(&execution)
	return execution, nil
}

func (s *sides) statements(
	settings compare.Settings, plan compare.Plan, query *rowsql.Query,
) (statements []compare.Statement) {
	add := func(purpose, sql string) {
		statements = append(statements, compare.Statement{Purpose: purpose, SQL: s.redact(sql)})
	}
	for _, name := range rowsql.BothSides {
		if guards, sql := query.Guards(name); len(guards) > 0 {
			add("count the values of the "+string(name)+" that a rule cannot convert", sql)
		}
	}
	for _, name := range rowsql.BothSides {
		if s.server == nil || !s.server.isDeclaredUnique(plan, name) {
			add("count the rows of the "+string(name)+" that share a key", query.CountRepeats(name))
		}
	}
	if s.server == nil {
		add("find the rows that differ (of large sides, among those not proven equal by their digests)",
			query.Differences())
		return statements
	}
	add("count the differences", query.Tally(s.server.mayRepeatKeys(plan)))
	if limit := settings.PushdownSampleRows; limit > 0 {
		add("fetch pushdown_sample_rows changed rows", query.Sample(limit))
	}
	if settings.OutputPath != "" {
		add("fetch the keys of the differing rows, for output_path", query.AllKeys(settings.PushdownSampleRows))
	}
	return statements
}
