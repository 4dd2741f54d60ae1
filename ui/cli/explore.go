package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/probe"
	"driftline/themes"
	"driftline/ui"
	"driftline/ui/internal/app"
	"driftline/ui/internal/launch"
)

// exploreFlags are those of the commands that open the explorer.
type exploreFlags struct {
	checkFlags
	theme    string
	watch    time.Duration
	readOnly bool
	// firstEntry and tips are the demo's.
	firstEntry string
	tips       []launch.Tip
}

func (f *exploreFlags) addTo(cmd *cobra.Command) {
	f.checkFlags.addTo(cmd)
	cmd.Flags().StringVar(&f.theme, "theme", "", "draw the explorer in `THEME`: "+
		"auto, dark, light, mono or one of your own (default: $DRIFTLINE_THEME, else auto)")
	cmd.Flags().DurationVar(&f.watch, "watch", 0, "have the explorer check again this `DURATION` after each sweep, "+
		"such as 60s")
	addReadOnly(cmd, &f.readOnly)
	_ = cmd.RegisterFlagCompletionFunc("theme",
		cobra.FixedCompletions(themes.Names(""), cobra.ShellCompDirectiveNoFileComp))
}

func addReadOnly(cmd *cobra.Command, readOnly *bool) {
	cmd.Flags().BoolVar(readOnly, "read-only", false,
		"have the explorer change none of the project's files and open no editor")
}

// explore opens the explorer on what is at path, or checks it if no person is there.
func (f *exploreFlags) explore(cmd *cobra.Command, a *app.App, path string) error {
	if f.watch < 0 {
		return errors.New("--watch must be a positive duration, such as 60s")
	}
	if f.asJSON || f.reports.wanted() || !canExplore(cmd) {
		if f.watch > 0 {
			fmt.Fprintln(cmd.ErrOrStderr(),
				"Warning: the explorer is not open, so this checks once; `driftline check --watch` needs no terminal.")
		}
		return f.check(cmd, a, path)
	}
	project, saved, source, err := f.whatToOpen(cmd, path)
	if err != nil {
		return failWith(1, err)
	}
	var discover func() (catalog.Project, error)
	if source != "" {
		discover = f.discoverHere
	} else if saved == nil {
		discover = func() (catalog.Project, error) { return f.discover(path) }
	}
	var next *launch.Next
	err = ui.Run(cmd.Context(), launch.Options{
		App: a, Project: project, Discover: discover, Saved: saved, Policy: f.options.Policy,
		Rows: f.options.Rows, Compare: probe.CompareOptions{MemoryLimit: int64(f.rows.memoryLimit)},
		Theme: f.theme, Watch: f.watch, ReadOnly: f.readOnly, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(),
		FirstEntry: f.firstEntry, Tips: f.tips,
		Browse: source, Next: func(chosen launch.Next) { next = &chosen }, OnQuit: noteVariables(cmd),
	})
	switch {
	case err != nil:
		return failWith(1, err)
	case next == nil:
		return nil
	case next.Demo:
		return f.demo(cmd, "")
	}
	return f.explore(cmd, a, next.Path)
}

// canExplore reports whether a person is there, at a terminal that can draw a screen.
func canExplore(cmd *cobra.Command) bool {
	return isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout()) && os.Getenv("TERM") != "dumb"
}
