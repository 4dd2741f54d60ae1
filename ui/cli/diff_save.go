package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// draftConfig refuses at once what --save-config could not write, and returns what writes it.
func (d *rowsDiff) draftConfig(cmd *cobra.Command, pair commandPair) (save func() error, _ error) {
	if d.saveConfig == "" {
		return func() error { return nil }, nil
	}
	cannotSave := func(err error) error {
		return &compare.ConfigError{Message: fmt.Sprintf("cannot save the configuration as %s: %v", d.saveConfig, err)}
	}
	if err := probe.CheckOutput(cmd.Context(), d.saveConfig, pair.Source, pair.Target); err != nil {
		return nil, cannotSave(err)
	}
	pair.RequiredColumns = nil // they only caught slips in this command line
	draft, err := catalog.DraftComparison(d.saveConfig, pair.source, pair.target, pair.Migration)
	if err != nil {
		return nil, cannotSave(err)
	}
	return func() error {
		if err := app.WriteOutput(cmd.Context(), d.saveConfig, draft.Text); err != nil {
			return cannotSave(err)
		}
		d.noteDraft(cmd, d.saveConfig, draft)
		if flag := firstGiven(cmd, "baseline", "settle", "recheck"); flag != "" {
			d.note(cmd, "The file does not hold --%s, so give that to run too.", flag)
		}
		return nil
	}, nil
}

func (f *rowsFlags) noteDraft(cmd *cobra.Command, path string, draft catalog.ComparisonDraft) {
	f.noteWritten(cmd, path)
	for _, variable := range draft.Variables {
		f.note(cmd, "The file holds no password. Before you run it, set %s.", variable)
	}
}
