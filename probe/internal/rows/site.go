package rows

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
)

// A site is where a comparison runs. There are four: [local], [twins], [server] and [digests].
// Only they know where the rows are; the rest of the package asks them.
type site interface {
	checker
	// compile turns a plan into the SQL of the engine that holds the rows.
	compile(plan compare.Plan) (*rowsql.Query, error)
	// run fills in the comparison's summary and its table of differences.
	run(ctx context.Context, c *Comparison) error
	// describe says what run would do, and why here.
	describe(c *Comparison) (compare.Execution, error)
	// countDistinct counts as [rowsql.Query.CountDistinct] does, before the comparison has run.
	countDistinct(ctx context.Context, c *Comparison, name compare.Side, compared []int, limit int64) ([]int64, error)
	// canCountForgiven reports whether one more join of the sides is affordable, and would see every forgiven cell.
	canCountForgiven(ctx context.Context, c *Comparison) (bool, error)

	// fetchKeys makes sure that the table of differences has every differing row, if only its key.
	fetchKeys(ctx context.Context, c *Comparison) error
	// fetchCells stores the values of the wanted rows apart. It gives nil if the table of differences has them.
	fetchCells(ctx context.Context, c *Comparison, wanted func(difference) bool) (*rowsql.Stored, error)
	// fetchAllRows makes sure that a query over the sides sees every row, the matching ones too.
	fetchAllRows(ctx context.Context, c *Comparison) error
	// ask turns a query over the sides into one that gives its answer in the embedded engine.
	ask(ctx context.Context, purpose, query string) (string, error)
}

// openSite chooses where a comparison runs, and makes the sides ready there.
// It also sets the configuration's key, if that is to be inferred.
func openSite(ctx context.Context, s *sides, config *compare.Config, schemaOnly bool) (site, error) {
	reason, err := pushdownReason(*config)
	if err != nil {
		return nil, err
	}
	var at site
	switch {
	case runsOnServer(*config, reason):
		at, err = openServer(ctx, s, reason)
	case canDigest(*config) && !s.options.NoDigest:
		at, err = openDigests(ctx, s, &config.Settings, schemaOnly)
	case areFiles(*config) && !schemaOnly:
		at, err = openTwins(ctx, s, config)
	default:
		here := newLocal(s)
		here.pushdown = reason
		at, err = here, s.readAll(ctx, config.Settings, schemaOnly)
	}
	if err != nil {
		return nil, err
	}
	if err := s.chooseKey(ctx, at, &config.Settings, schemaOnly); err != nil {
		return nil, err
	}
	if there, isServer := at.(*server); isServer && !schemaOnly {
		return there.orLocal(ctx, config.Settings)
	}
	return at, nil
}

// pushdownReason says why a comparison runs where its tables are, or is empty if it does not.
func pushdownReason(config compare.Config) (string, error) {
	source, target := config.Source, config.Target
	asked := source.Pushdown || target.Pushdown
	declined := source.NoPushdown || target.NoPushdown
	together := onOneConnection(source, target)
	switch {
	case asked && !together:
		return "", &compare.ConfigError{
			Message: fmt.Sprintf("pushdown needs two tables on one connection, which %s and %s are not; "+
				"remove it to compare here", source, target),
		}
	case asked:
		return "pushdown is set", nil
	case together && !declined && source.Connection.Engine.Traits().IsWarehouse:
		return "both tables are on one warehouse connection", nil
	}
	return "", nil
}

// onOneConnection reports whether two sources are tables that one statement can read.
func onOneConnection(source, target model.Source) bool {
	return len(source.Table) > 0 && len(target.Table) > 0 && source.Connection.Key() == target.Connection.Key()
}

// runsOnServer is false for DuckDB, whose files the embedded engine reads in place.
func runsOnServer(config compare.Config, reason string) bool {
	return reason != "" && config.Source.Connection.Engine != model.DuckDB
}

// canDigest reports whether the sides are on two servers that can digest them.
func canDigest(config compare.Config) bool {
	can := func(s model.Source) bool { return s.Connection.Engine.Traits().CanDigest }
	return can(config.Source) && can(config.Target) &&
		driver.ServerOf(config.Source.Connection) != driver.ServerOf(config.Target.Connection)
}

// RequireValues returns a [*compare.ConfigError] if a comparison would leave its differing values in the database.
func RequireValues(config compare.Config) error {
	reason, err := pushdownReason(config)
	if reason != "" {
		return needsValues("suggestions and saved baselines are made from")
	}
	return err
}

// needsValues refuses what cannot be done under pushdown.
func needsValues(what string) error {
	return &compare.ConfigError{
		Message: what + " the differing values, which pushdown leaves in the database; " + rowsql.CompareHere,
	}
}
