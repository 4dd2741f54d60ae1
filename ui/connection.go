package ui

import (
	"context"
	"slices"
	"sync"

	"driftline/probe"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// waits are what probes wait for, such as a person's sign-in. They are added from the probes' goroutines.
type waits struct {
	mu      sync.Mutex
	notices []string
}

func (w *waits) add(notice string) (over func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notices = append(w.notices, notice)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		at := slices.Index(w.notices, notice)
		w.notices = slices.Delete(w.notices, at, at+1)
	}
}

// oldest is "" if nothing is awaited.
func (w *waits) oldest() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.notices) == 0 {
		return ""
	}
	return w.notices[0]
}

// connectionsHere returns what finds the connections behind the selection, or nil if nothing is selected.
func (e *explorer) connectionsHere() func(context.Context) []app.ConnectionTest {
	given := func(tests ...app.ConnectionTest) func(context.Context) []app.ConnectionTest {
		return func(context.Context) []app.ConnectionTest { return tests }
	}
	only := e.opts.Project
	only.Catalogs, only.Contracts, only.Comparisons, only.DBT, only.ODCS = nil, nil, nil, nil, nil
	inFile := func(paths *[]string, path string) func(context.Context) []app.ConnectionTest {
		*paths = []string{path}
		return func(ctx context.Context) []app.ConnectionTest { return app.ConnectionsOf(ctx, only) }
	}
	switch view := e.view.(type) {
	case *schemasPage:
		if r := view.reading; r != nil && r.WhyUnchecked == "" {
			return given(app.TestOfRecording(r.Recording, ""))
		}
	case *browsePage:
		if n := view.current; n != nil && n.source != nil {
			locator := n.source.locator
			if n.table != nil {
				locator = n.table.Locator
			}
			return func(context.Context) []app.ConnectionTest {
				test, _ := app.TestOfLocator(locator) // which shows its own error
				return []app.ConnectionTest{test}
			}
		}
	case *contractsPage:
		if file := view.item.file; file != nil && file.DBT {
			return inFile(&only.DBT, file.Path)
		} else if file != nil && file.ODCS {
			return inFile(&only.ODCS, file.Path)
		} else if file != nil {
			return inFile(&only.Contracts, file.Path)
		}
	case *rowsPage:
		c := view.current
		if c != nil && c.whole != nil && len(c.whole.tables) > 0 {
			c = c.whole.tables[0]
		}
		if c != nil && c.given != nil && c.given.Err == nil {
			config := c.given.Config
			return given(app.ConnectionTest{Source: config.Source}, app.ConnectionTest{Source: config.Target})
		} else if c != nil && view.current.Path != "" {
			return inFile(&only.Comparisons, view.current.Path)
		}
	}
	return nil
}

// showConnectionTest tests the selection's connections, step by step, in a dialog.
func (e *explorer) showConnectionTest() {
	find := e.connectionsHere()
	if !e.online() {
		return
	} else if find == nil {
		e.say("no source is selected")
		return
	}
	e.closeDialogs(0)
	d, steps := e.showProse("Connection")
	ctx, cancel := context.WithCancel(e.ctx)
	isRunning := false
	run := func() {
		if isRunning {
			return
		}
		isRunning = true
		steps.Set(pane.Prose(screen.Muted("testing each step")))
		e.background(func() func() {
			tests, err := e.opts.App.TestConnections(ctx, find(ctx))
			return func() {
				if isRunning = false; err == nil {
					steps.Set(pane.Prose(connectionLines(tests)...))
				}
			}
		})
	}
	d.opener, d.onClose = keys.TestConnection, cancel
	d.onKey, d.labels = map[keys.Action]func(){keys.Recheck: run}, map[keys.Action]string{keys.Recheck: "test again"}
	d.actions = []keys.Action{keys.Recheck, keys.CopyView}
	run()
}

func connectionLines(tests []app.ConnectionTest) (lines []screen.Line) {
	roles := map[probe.Outcome]themes.Role{
		probe.StepPassed: themes.Equal, probe.StepFailed: themes.Failed, probe.StepWarned: themes.Retyped,
		probe.StepSkipped: themes.Muted,
	}
	for i, test := range tests {
		if i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, screen.Name(themes.Text, test.Name()).Bold())
		for _, step := range test.Steps {
			head := screen.Cat(screen.Textf(roles[step.Outcome], "%-9s", step.Outcome),
				screen.Textf(themes.Text, "%-12s", step.Name))
			if step.Outcome == probe.StepPassed || step.Outcome == probe.StepSkipped {
				lines = append(lines, screen.Cat(head, screen.Muted(step.Detail)))
			} else { // a cause is long, and wraps at its own indent
				lines = append(lines, head, screen.Cat(screen.Space(9), screen.Plain(step.Detail)))
			}
		}
	}
	if console.ConnectionsExitCode(tests) == 0 {
		lines = append(lines, nil, screen.Muted(console.ConnectionsCaveat))
	}
	return lines
}
