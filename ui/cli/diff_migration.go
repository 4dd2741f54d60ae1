package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/saved"
)

// singleFlags make sense for one comparison only.
var singleFlags = []string{"baseline", "save-baseline"}

// migration compares every table of two databases.
func (d *rowsDiff) migration(cmd *cobra.Command, source, target catalog.Locator) error {
	if source.AllTables() != target.AllTables() {
		return errors.New("to compare every table, end both sides in #* or #schema.*")
	}
	for _, name := range singleFlags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for one table, not #*", name)
		}
	}
	a := app.New(probe.Options{})
	settings := compare.Migration{
		Config: compare.Config{
			Source: source.Source(), Target: target.Source(), Settings: compare.DiffSettings(d.keys...),
		},
		SourceSchema: source.Schema(),
		TargetSchema: target.Schema(),
	}
	settings.Source.Pushdown, settings.Target.Pushdown = d.pushdown, d.pushdown
	settings.Strict = d.strict
	plan, err := a.PlanMigration(cmd.Context(), settings)
	if err != nil {
		return d.fail(cmd, err)
	}

	var migration report.Migration
	if !d.explores(cmd) {
		migration, err = d.compareTables(cmd, a, plan)
	} else if migration, err = d.explore(cmd, a, plan); err == nil {
		err = console.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err == nil && d.asJSON { // last, so that an error takes its place
		err = saved.WriteMigration(cmd.OutOrStdout(), migration, 0)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return exitForRows(migration.State())
}

func (d *rowsDiff) compareTables(cmd *cobra.Command, a *app.App, plan app.MigrationPlan) (report.Migration, error) {
	start := time.Now()
	opts, done := d.compareOptions(cmd)
	migration := a.RunMigration(cmd.Context(), plan, app.MigrationOptions{Compare: opts, Pick: d.reports.shownRows})
	done()
	err := cmd.Context().Err()
	if err == nil && !d.asJSON {
		err = console.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err != nil {
		return migration, err
	}
	console.MigrationEvidence(d.notes(cmd), migration)
	written, err := d.reports.write(cmd, report.Report{Migrations: []report.Migration{migration}, At: start})
	d.noteWritten(cmd, written...)
	return migration, err
}

func exitForRows(state report.State) error {
	switch state {
	case report.Equal:
		return nil
	case report.Drifted:
		return exitWith(exitRowsDiffer)
	}
	return exitWith(exitRowsFailed)
}
