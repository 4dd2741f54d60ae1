// Package ui is the explorer: entries, sources, contracts and rows, side by side in a terminal.
package ui

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// Options say what the explorer opens.
type Options struct {
	App     *app.App
	Project catalog.Project
	// Policy decides the exit code that the status bar shows.
	Policy report.Policy
	// Rows starts the project's comparisons at once. Compare bounds them.
	Rows    bool
	Compare probe.CompareOptions

	// Saved, if set, is shown in place of Project, and nothing is probed.
	Saved *report.Report
	// Comparisons start at once, and the explorer opens on them.
	Comparisons []app.NamedComparison
	// OnCompared, if set, is told of each comparison that finishes or fails.
	OnCompared func(report.Comparison)

	// Theme is a built-in or user theme. The default is $DRIFTLINE_THEME, else auto.
	Theme string
	// Watch, if positive, turns watching on with this pause between sweeps.
	Watch time.Duration

	In  io.Reader
	Out io.Writer
}

// Run shows the explorer until the user quits or ctx is cancelled. It changes
// no source, catalog or contract, and leaves no temporary file.
func Run(ctx context.Context, opts Options) error {
	// Closing the terminal's window must not leave differing rows on disk.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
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
