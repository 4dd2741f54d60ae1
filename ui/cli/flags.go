package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

// sweepFlags are the flags of every command that probes schemas.
type sweepFlags struct {
	options   probe.Options
	noHistory bool
	history   catalog.History // in place of the user's
}

func (f *sweepFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.options.Timeout, "timeout", probe.DefaultTimeout,
		"give up on a source after this `DURATION`, such as 2s")
	cmd.Flags().IntVar(&f.options.Jobs, "jobs", probe.DefaultJobs,
		"probe at most `N` servers, and N local files, at once")
	cmd.Flags().BoolVar(&f.noHistory, "no-history", false, "neither read nor add to the history of schemas")
}

// An action is a command's work, given the app that its flags ask for.
type action func(cmd *cobra.Command, a *app.App, args []string) error

// run makes a command's RunE. A history that could not be written is told of last, when no explorer holds the screen.
func (f *sweepFlags) run(act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		history := cmp.Or(f.history, catalog.UserHistory())
		switch {
		case f.options.Timeout <= 0:
			return fmt.Errorf("--timeout must be above zero, not %s", f.options.Timeout)
		case f.options.Jobs < 1:
			return fmt.Errorf("--jobs must be at least 1, not %d", f.options.Jobs)
		case f.noHistory:
			history = ""
		}
		a := app.NewWithHistory(f.options, history)
		err := act(cmd, a, args)
		if failure := a.HistoryFailure(); failure != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s. The result is not affected; --no-history skips this.\n",
				plain.Escape(failure.Error()))
		}
		return err
	}
}

// isTerminal reports whether one of a command's streams is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(file.Fd())
}
