package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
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
	pairing, err := a.PairTables(cmd.Context(), source, target, d.keys)
	if err != nil {
		return d.fail(cmd, err)
	}
	for i := range pairing.Configs {
		pairing.Configs[i].Source.Pushdown, pairing.Configs[i].Target.Pushdown = d.pushdown, d.pushdown
		pairing.Configs[i].Strict = d.strict
	}

	var migration app.Migration
	if !d.explores(cmd) {
		migration, err = d.compareTables(cmd, a, pairing)
	} else if migration, err = d.explore(cmd, a, pairing); err == nil {
		err = console.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err == nil && d.asJSON { // last, so that an error takes its place
		err = console.WriteJSON(cmd.OutOrStdout(), console.MigrationDocument(migration))
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return exitForRows(migration.State())
}

func (d *rowsDiff) compareTables(cmd *cobra.Command, a *app.App, pairing app.Pairing) (app.Migration, error) {
	start := time.Now()
	opts, done := d.compareOptions(cmd)
	migration, err := a.CompareTables(cmd.Context(), pairing, opts, d.reports.shownRows)
	done()
	if err == nil && !d.asJSON {
		err = console.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err != nil {
		return migration, err
	}
	console.MigrationEvidence(d.notes(cmd), migration)
	written, err := d.reports.write(cmd, report.Report{
		Rows: slices.Concat(migration.Tables, migration.Uncompared()),
		At:   start,
	})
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
