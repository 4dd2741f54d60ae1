package cli

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
)

func (p commandPair) command() *app.CommandComparison {
	return &app.CommandComparison{Source: p.source, Target: p.target, Settings: p.Migration}
}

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
	draft, err := pair.command().Draft(d.saveConfig)
	if err != nil {
		return nil, cannotSave(err)
	}
	before := lastChanged(d.saveConfig)
	return func() error {
		if !lastChanged(d.saveConfig).Equal(before) { // as by the explorer
			d.note(cmd, "%s was changed meanwhile, so --save-config left it as it is.", d.saveConfig)
			return nil
		}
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

// lastChanged is zero unless path is an ordinary file, and not the one that this run prints to.
func lastChanged(path string) time.Time {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") {
		return info.ModTime()
	}
	return time.Time{}
}

func (f *rowsFlags) noteDraft(cmd *cobra.Command, path string, draft catalog.ComparisonDraft) {
	f.noteWritten(cmd, path)
	for _, variable := range draft.Variables {
		f.note(cmd, "The file holds no password. Before you run it, set %s.", variable)
	}
}
