// Package ui is the explorer: entries, sources, contracts and rows, side by side in a terminal.
package ui

import (
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"driftline/ui/internal/launch"
)

// Run shows the explorer until the user quits or ctx is cancelled. It changes no source,
// changes the project's own files only as the user confirms, and leaves no temporary file.
// Other programs reach it through [driftline/ui/cli.Run].
func Run(ctx context.Context, opts launch.Options) error {
	e := newExplorer(ctx, opts)
	defer e.close()
	programOptions := []tea.ProgramOption{tea.WithContext(ctx)}
	if opts.In != nil {
		programOptions = append(programOptions, tea.WithInput(opts.In))
	}
	if opts.Out != nil {
		programOptions = append(programOptions, tea.WithOutput(opts.Out))
	}
	if noColor() {
		programOptions = append(programOptions, tea.WithColorProfile(colorprofile.ASCII))
	}
	_, err := tea.NewProgram(e, programOptions...).Run()
	e.rows.reportRevisions()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tea.ErrInterrupted):
		return nil
	}
	return err
}

// Bubble Tea reads NO_COLOR as a boolean, and so misses values such as "yes".
func noColor() bool { return os.Getenv("NO_COLOR") != "" }
