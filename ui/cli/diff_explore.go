package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui"
	"driftline/ui/internal/app"
	"driftline/ui/internal/launch"
	"driftline/ui/internal/output/console"
)

// explores reports whether a person is there, and has asked for nothing that only the text gives.
func (d *rowsDiff) explores(cmd *cobra.Command) bool {
	return canExplore(cmd) && !d.asText && !d.asJSON && !d.verbose && !d.reports.wanted() &&
		d.baseline+d.saveBaseline == ""
}

// explore opens the Rows view, and returns the last result of each table once the user has left it.
func (d *rowsDiff) explore(cmd *cobra.Command, a *app.App, plan app.MigrationPlan) (report.Migration, error) {
	migration := plan.Unfinished()
	var listed []app.NamedComparison
	for _, pair := range plan.Pairs {
		listed = append(listed, app.NamedComparison{
			Name:    pair.Name,
			Config:  pair.Config,
			Options: probe.CompareOptions{MemoryLimit: int64(d.memoryLimit), NoDigest: d.noDigest},
			Err:     pair.Err,
		})
	}
	for _, table := range app.OneSidedTables(migration) {
		listed = append(listed, app.NamedComparison{
			Name: table.Path,
			Err:  &compare.ConfigError{Message: table.Error.Message},
		})
	}
	err := ui.Run(cmd.Context(), launch.Options{
		App: a, Comparisons: listed, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(),
		OnCompared: func(result report.Comparison) { app.RecordTable(&migration, result) },
	})
	return migration, err
}

// exploreOne leaves the summary on the screen, and exits as run does.
func (d *rowsDiff) exploreOne(cmd *cobra.Command, a *app.App, config compare.Config) error {
	one := app.MigrationPlan{Pairs: []app.TablePair{{Name: config.Target.Name(), Config: config}}}
	explored, err := d.explore(cmd, a, one)
	if result := explored.Tables[0]; err == nil && explored.Incomplete {
		err = errors.New("the explorer was closed before the comparison finished")
	} else if err == nil && result.Error != nil {
		err = errors.New(result.Error.Message)
	} else if err == nil {
		err = console.ComparisonText(cmd.OutOrStdout(), result)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return exitForRows(explored.State())
}
