package ui

import (
	"cmp"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"driftline/catalog"
	"driftline/model/redact"
	"driftline/ui/internal/launch"
	"driftline/ui/internal/output/plain"
)

// A start is something that the browser offers to open.
type start struct {
	kind, about string
	do          func()
}

// starts are what is known of the surroundings. They are looked at once, when the browser is first shown.
type starts struct {
	sought bool
	// dbtProject is the folder of one that encloses the project's, or lies below it.
	dbtProject string
	dataFiles  int
	recent     []string
}

func (p *browsePage) folder() string { return cmp.Or(p.e.opts.Project.Root, ".") }

// hasNothing reports whether the explorer was started with nothing to check or to compare.
func (e *explorer) hasNothing() bool {
	return e.opts.Project.Empty() && !e.opts.IsDiff() && e.opts.Saved == nil
}

func (p *browsePage) lookAround() {
	e, folder := p.e, p.folder()
	if p.starts.sought || e.opts.Saved != nil {
		return
	}
	p.starts.sought = true
	mayBeInDBT := len(e.opts.Project.DBT) == 0
	e.background(func() func() {
		found := starts{sought: true}
		if mayBeInDBT {
			if project, err := catalog.DiscoverDBT(folder); err == nil && len(project.DBT) > 0 {
				found.dbtProject = filepath.Dir(project.DBT[0])
			}
		}
		paths, _ := catalog.Datasets(folder) // a folder that cannot be listed is not offered
		found.dataFiles = len(paths)
		isDataFolder := slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) == folder })
		var err error
		found.recent, err = e.opts.App.RecentSources()
		return func() {
			p.starts, p.stale = found, true
			if err != nil {
				e.say(err.Error())
			}
			isUntouched := len(p.open)+len(e.dialogs) == 0 && !p.list.Touched() && e.view == p
			if isDataFolder && found.dbtProject == "" && e.hasNothing() && isUntouched {
				p.add(folder)
			}
		}
	})
}

// startRows lists what could be opened and is not.
func (p *browsePage) startRows() (rows []*node) {
	e := p.e
	if e.opts.Saved != nil {
		return nil
	}
	offer := func(name, kind, about string, do func()) {
		rows = append(rows, &node{id: "\x00" + kind + name, name: name, start: &start{kind, about, do}})
	}
	isOpen := func(locator string) bool {
		return slices.ContainsFunc(p.open, func(source *openSource) bool { return source.locator == locator })
	}
	if path := p.starts.dbtProject; path != "" && e.opts.Next != nil {
		absolute, _ := filepath.Abs(path)
		offer("The dbt project "+filepath.Base(absolute), "project",
			"There is a dbt project at "+absolute+". The explorer starts again on that.",
			func() { e.leaveFor(launch.Next{Path: path}) })
	}
	offer("Open a URL or a path", "open",
		"A database, a data file, a lake's table or a folder. Open two to compare them.", p.askForSource)
	if n := p.starts.dataFiles; n > 0 && !isOpen(p.folder()) {
		offer("The data in this folder", "open", plain.Count(n, "dataset")+", here or in the folders below.",
			func() { p.openLocator(p.folder()) })
	}
	if e.hasNothing() && len(p.open) == 0 && e.opts.Next != nil {
		offer("Try the demo", "demo", "A small project that has drifted, in a temporary folder.",
			func() { e.leaveFor(launch.Next{Demo: true}) })
	}
	for _, locator := range p.starts.recent {
		if !isOpen(locator) && locator != p.folder() {
			offer(redact.Locator(locator), "recent", "You opened this before: "+locator,
				func() { p.openLocator(locator) })
		}
	}
	return rows
}

// leaveFor ends the explorer, for the command to start it again on something else.
func (e *explorer) leaveFor(next launch.Next) {
	e.opts.Next(next)
	e.queue(tea.Quit)
}
