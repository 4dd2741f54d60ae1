package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui"
	"driftline/ui/internal/app"
	"driftline/ui/internal/launch"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// explores reports whether a person is there, and has asked for nothing that only the text gives.
func (d *rowsDiff) explores(cmd *cobra.Command) bool {
	return canExplore(cmd) && !d.asText && !d.asJSON && !d.verbose && !d.reports.wanted() &&
		d.baseline+d.saveBaseline == ""
}

// explore opens the Rows view on a migration, and returns the last result of each table once the user has left it.
func (d *rowsDiff) explore(cmd *cobra.Command, plan app.MigrationPlan) (report.Migration, error) {
	migration := plan.Unfinished()
	err := ui.Run(cmd.Context(), launch.Options{
		App: d.app(), Migration: &plan, Compare: d.explorerOptions(), In: cmd.InOrStdin(), Out: cmd.OutOrStdout(),
		ReadOnly: d.readOnly, Command: d.command, OnRevised: d.onRevised,
		OnCompared: func(result report.Comparison) { app.RecordTable(&migration, result) },
	})
	return migration, err
}

func (d *rowsDiff) onRevised(note string) { d.revised = note }

// noteRevised prints even under -q, since what was last on screen is not what is reported.
func (d *rowsDiff) noteRevised(cmd *cobra.Command) {
	if d.revised != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: %s\n  This result and the exit code are those of the command line, "+
			"without those changes.\n", plain.Escape(d.revised))
	}
}

func (d *rowsDiff) explorerOptions() probe.CompareOptions {
	return probe.CompareOptions{MemoryLimit: int64(d.memoryLimit), NoDigest: d.noDigest}
}

// exploreOne leaves the summary on the screen, and exits as run does.
func (d *rowsDiff) exploreOne(cmd *cobra.Command, a *app.App, config compare.Config) error {
	var result report.Comparison
	one := app.NamedComparison{Name: config.Target.Name(), Config: config, Options: d.explorerOptions()}
	err := ui.Run(cmd.Context(), launch.Options{
		App: a, Comparisons: []app.NamedComparison{one}, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(),
		ReadOnly: d.readOnly, Command: d.command, OnRevised: d.onRevised,
		OnCompared: func(latest report.Comparison) { result = latest },
	})
	defer d.noteRevised(cmd)
	switch {
	case err != nil:
	case result.Error != nil:
		err = errors.New(result.Error.Message)
	case result.Summary == nil:
		err = errors.New("the explorer was closed before the comparison finished")
	default:
		err = console.ComparisonText(cmd.OutOrStdout(), result)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return exitForRows(result.State())
}
