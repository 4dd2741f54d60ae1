package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// sweepFlags are the flags of every command that probes schemas.
type sweepFlags struct {
	options   probe.Options
	noHistory bool
	history   catalog.History // in place of the user's
	cmd       *cobra.Command
}

func (f *sweepFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.options.Timeout, "timeout", probe.DefaultTimeout, "give up on a source after this `duration`, such as 2s")
	cmd.Flags().IntVar(&f.options.Jobs, "jobs", probe.DefaultJobs, "probe at most `N` servers, and N local files, at once")
	cmd.Flags().BoolVar(&f.noHistory, "no-history", false, "neither read nor add to the history of schemas")
	f.cmd = cmd
}

// newApp returns the app that the flags ask for, or a usage error.
func (f *sweepFlags) newApp() (*app.App, error) {
	if f.options.Timeout <= 0 {
		return nil, fmt.Errorf("--timeout must be above zero, not %s", f.options.Timeout)
	}
	if f.options.Jobs < 1 {
		return nil, fmt.Errorf("--jobs must be at least 1, not %d", f.options.Jobs)
	}
	if f.noHistory {
		return app.New(f.options), nil
	}
	a := app.NewWithHistory(f.options, cmp.Or(f.history, catalog.UserHistory()))
	f.cmd.SetContext(context.WithValue(f.cmd.Context(), appKey{}, a))
	return a, nil
}

// isTerminal reports whether one of a command's streams is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}
