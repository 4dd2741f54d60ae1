// Package launch is what a command tells the explorer. It is internal so that none of it is a promise to Go programs.
package launch

import (
	"io"
	"time"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
)

// Options say what the explorer opens.
type Options struct {
	App     *app.App
	Project catalog.Project
	// Discover, if set, looks for the project's files again. It is called on other goroutines.
	Discover func() (catalog.Project, error)
	// Policy decides the exit code that the status bar shows.
	Policy report.Policy
	// Rows starts the project's comparisons at once. Compare bounds them.
	Rows    bool
	Compare probe.CompareOptions

	// Saved, if set, is shown in place of Project, and nothing is probed.
	Saved *report.Report
	// Comparisons start at once, and the explorer opens on them.
	Comparisons []app.NamedComparison
	// Migration, if set, starts at once too, within the bounds of Compare.
	Migration *app.MigrationPlan
	// Command, if set, is what those two were made of, so that it can be saved as a file.
	Command *app.CommandComparison
	// OnCompared, if set, is told of each comparison that finishes or fails as it was asked for.
	OnCompared func(report.Comparison)
	// OnRevised, if set, is told on leaving how the user changed a comparison since.
	OnRevised func(note string)

	// Browse, if set, is a source to open. The explorer starts on its tables.
	Browse string
	// Next, if set, is told what the user chose to open in place of Project. The explorer then quits.
	Next func(Next)
	// OnQuit, if set, is told which variables hold the secrets that were typed, if files now need any.
	OnQuit func(variables []string)

	// ReadOnly turns off all that changes a file or a comparison, and the user's editor.
	ReadOnly bool

	// FirstEntry, if set, names the entry to open on, in place of the worst.
	FirstEntry string
	// Tips are shown one at a time, each until the user has tried it.
	Tips []Tip

	// Theme is a built-in or user theme. The default is $DRIFTLINE_THEME, else auto.
	Theme string
	// Watch, if positive, turns watching on with this pause between sweeps.
	Watch time.Duration

	In  io.Reader
	Out io.Writer
}

// A Tip is something to try. Its words follow the action's key.
type Tip struct {
	Action keys.Action
	Words  string
}

// Next is what to start the explorer on again: the demo, or else the project at Path.
type Next struct {
	Demo bool
	Path string
}

// IsDiff reports whether the command line named what to compare, in place of a project.
func (o Options) IsDiff() bool { return len(o.Comparisons) > 0 || o.Migration != nil }
