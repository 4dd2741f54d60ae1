package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/render"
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
	}

	d.note(cmd, "Comparing the tables of %s with those of %s...", source.Source().Connection, target.Source().Connection)
	opts, done := d.compareOptions(cmd)
	migration, err := a.CompareTables(cmd.Context(), pairing, opts)
	switch done(); {
	case err != nil:
	case d.asJSON:
		err = render.WriteJSON(cmd.OutOrStdout(), render.MigrationDocument(migration))
	default:
		err = render.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	render.MigrationEvidence(d.notes(cmd), migration)
	return exitForRows(migration.State())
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
