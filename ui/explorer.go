package ui

import (
	"context"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"driftline/probe"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/launch"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// The explorer is the one Bubble Tea model. Its pages and their panes are plain structs.
type explorer struct {
	opts   launch.Options
	ctx    context.Context
	cancel context.CancelFunc
	// workers may hold temporary files, or a query on a server.
	workers sync.WaitGroup
	queued  []tea.Cmd
	clock   clock
	waits   waits
	// execute gives the terminal to another program.
	execute func(*exec.Cmd, tea.ExecCallback) tea.Cmd

	board            *board.Board
	entries, sources *schemasPage
	contracts        *contractsPage
	rows             *rowsPage
	browser          *browsePage
	view             view
	dialogs          []*dialog
	watch            watch
	search           search
	steps            []step // what can be undone, the latest last

	root, place   string // the project's folder: in full, and for the header
	keys          keys.Map
	looks         looks
	width, height int
	mouse         bool
	filtering     *pane.Pane // whose filter is being typed
	input         textinput.Model
	notice        notice
	tips          []launch.Tip  // those that are still to try
	drawn         []screen.Line // the last frame, in which a click looks for a link
}

// A resultMsg is what background work has to do on the explorer's goroutine.
type resultMsg func()

func newExplorer(ctx context.Context, opts launch.Options) *explorer {
	e := &explorer{opts: opts, mouse: true, input: newInput(), clock: clock{now: time.Now, after: after}}
	e.ctx, e.cancel = context.WithCancel(probe.OnWait(ctx, e.waits.add))
	e.execute = tea.ExecProcess
	folder, _ := filepath.Abs(opts.Project.Root)
	e.root, e.place = folder+string(filepath.Separator), opts.Project.Root
	if e.place == "." {
		e.place = filepath.Base(folder)
	}
	e.board = board.New(opts.App, opts.Project, opts.Policy, e.shortened)
	if opts.Saved != nil {
		e.opts.Policy, e.board = opts.Saved.Policy, board.FromReport(*opts.Saved, e.shortened)
	}
	e.loadSettings()
	e.startTips()
	e.watch = newWatch(opts.Watch, opts.Saved == nil)
	e.entries, e.sources = newSchemasPage(e, false), newSchemasPage(e, true)
	e.contracts, e.rows = newContractsPage(e), newRowsPage(e)
	e.browser = newBrowsePage(e)
	e.view = e.firstView()
	return e
}

// firstView is the first that has something to show or, in a saved report, the first that failed.
func (e *explorer) firstView() view {
	hasEntries := len(e.opts.Project.Catalogs)+len(e.opts.Project.DBT)+len(e.board.Entries) > 0
	failing := e.opts.Saved != nil && e.opts.Saved.ExitCode() != 0
	switch {
	case e.opts.Browse != "" || e.hasNothing():
		return e.browser
	case e.opts.IsDiff():
		return e.rows
	case hasEntries && (!failing || e.board.Tally.ExitCode != 0):
		return e.entries
	case len(e.contracts.files) > 0 && (!failing || e.contracts.exitCode() != 0):
		return e.contracts
	case len(e.rows.comparisons) > 0:
		return e.rows
	}
	return e.entries
}

func (e *explorer) views() []view {
	return []view{e.entries, e.sources, e.contracts, e.rows, e.browser}
}

// page returns the page that takes keys: the top dialog, or else the view.
func (e *explorer) page() page {
	if n := len(e.dialogs); n > 0 {
		return e.dialogs[n-1]
	}
	return e.view
}

func (e *explorer) Init() tea.Cmd {
	e.queue(tea.RequestBackgroundColor)
	if e.opts.Browse != "" {
		e.browser.add(e.opts.Browse)
	}
	if e.opts.Saved == nil {
		e.search.next = e.clock.now().Add(searchPause)
		e.checkAll()
		e.rows.start(e.rows.asked)
	}
	return e.settle()
}

func (e *explorer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		e.width, e.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		e.looks.darkBackground = msg.IsDark()
		_ = e.looks.apply() // a bad theme has been reported already
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore { // as Bubble Tea's renderer decides it
			screen.MeasureByGrapheme(msg.Value.IsSet() || msg.Value == ansi.ModeReset)
		}
	case tea.KeyPressMsg:
		e.press(msg)
	case tea.PasteMsg:
		e.typeText(msg)
	case tea.MouseClickMsg:
		e.click(msg.Mouse())
	case tea.MouseWheelMsg:
		e.wheel(msg.Mouse())
	case tickMsg:
		e.tick(msg)
	case resultMsg:
		msg()
	}
	return e, e.settle()
}

// settle brings the pages up to date, and returns the commands that were queued.
func (e *explorer) settle() tea.Cmd {
	e.view.sync()
	for _, dialog := range e.dialogs {
		dialog.sync()
	}
	e.announceChanges()
	e.schedule()
	queued := e.queued
	e.queued = nil
	return tea.Batch(queued...)
}

func (e *explorer) queue(cmd tea.Cmd) { e.queued = append(e.queued, cmd) }

// background runs work off the explorer's goroutine, and what it returns back on it.
func (e *explorer) background(work func() (apply func())) {
	done := make(chan resultMsg, 1)
	e.workers.Go(func() { done <- work() })
	e.queue(func() tea.Msg { return <-done })
}

// close stops all work, and waits for temporary files to go.
func (e *explorer) close() {
	e.cancel()
	e.rows.releaseMigrations()
	e.workers.Wait()
	e.browser.forgetVariables()
}
