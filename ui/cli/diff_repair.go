package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/output/reportfile"
)

// A repairFile is what --repair-sql asks for. Without that flag it is nil, and does nothing.
type repairFile struct {
	run    *rowsRun
	repair probe.Repair
}

// startRepair refuses, before any row is read, a repair that could not be written.
func (r *rowsRun) startRepair(cmd *cobra.Command, configs ...compare.Config) (*repairFile, error) {
	if r.repairSQL == "" {
		return nil, nil
	}
	for _, config := range configs {
		if err := probe.CheckRepair(config); err != nil {
			return nil, err
		}
		probe.ProtectSources(cmd.Context(), config.Source, config.Target)
	}
	return &repairFile{run: r}, probe.CheckOutput(cmd.Context(), r.repairSQL)
}

func (f *repairFile) add(ctx context.Context, comparison *probe.Comparison) error {
	if f == nil {
		return nil
	}
	return f.repair.Add(ctx, comparison)
}

func (f *repairFile) write(cmd *cobra.Command, notes ...string) error {
	if f == nil {
		return nil
	}
	script, path := f.repair.Script(notes...), f.run.repairSQL
	if err := reportfile.Save(cmd.Context(), path, script.SQL); err != nil {
		return fmt.Errorf("cannot write the repair to %s: %w", path, err)
	}
	f.run.noteWritten(cmd, path)
	outcome := "The repair has " + plain.Count(script.Statements, "statement") + ", and has not been run."
	if script.Unrepaired > 0 {
		outcome += " It cannot mend " + plain.Count(script.Unrepaired, "row") + "; its comments say why."
	}
	f.run.note(cmd, "%s", outcome)
	return nil
}

// tablesLeftOut has a sentence for each table that a repair does not mend.
func tablesLeftOut(migration report.Migration) (notes []string) {
	for _, name := range migration.SourceOnly {
		notes = append(notes, fmt.Sprintf("The target lacks the table %s, which this script does not create.", name))
	}
	for _, table := range migration.Tables {
		if table.Error != nil {
			notes = append(notes, fmt.Sprintf("The table %s is not repaired: %s", table.Path, table.Error.Message))
		}
	}
	return notes
}
