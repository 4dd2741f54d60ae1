package ui

import (
	"slices"
	"time"

	"driftline/catalog"
	"driftline/ui/internal/board"
)

// An idle explorer looks for new files this often. Where a search is slow it
// waits longer, so that searching never takes more than a fiftieth of the time.
const searchPause, searchPauseFactor = 2 * time.Second, 50

// A search looks for the project's files again, so that new ones appear and removed ones go without a restart.
type search struct {
	// latest numbers the searches. Only the last one's result counts.
	latest  int
	running bool
	// beforeSweep is set while a sweep waits for the search.
	beforeSweep bool
	next        time.Time
}

// searchWhenDue searches if the explorer has been idle for long enough. That opens no source.
func (e *explorer) searchWhenDue() {
	if e.opts.Discover != nil && !e.search.running && !e.sweeping() && !e.clock.now().Before(e.search.next) {
		e.startSearch()
	}
}

func (e *explorer) startSearch() {
	e.search.latest++
	e.search.running = true
	number, discover := e.search.latest, e.opts.Discover
	e.background(func() func() {
		started := time.Now()
		project, err := discover()
		listing := board.List(project)
		pause := max(searchPause, searchPauseFactor*time.Since(started))
		return func() {
			if number != e.search.latest {
				return
			}
			sweep := e.search.beforeSweep
			e.search = search{latest: number, next: e.clock.now().Add(pause)}
			e.rows.partFromChangedFiles()
			if err == nil { // else the checks say what is wrong with the files that are known
				e.takeProject(project)
			}
			switch {
			case sweep:
				e.checkAll()
			case err == nil && !e.sweeping():
				e.checkWhatIsNew(listing)
			}
		}
	})
}

func filesOf(project catalog.Project) []string {
	return slices.Concat(project.Catalogs, project.Contracts, project.Comparisons, project.DBT, project.ODCS)
}

// takeProject lists the files that are new, and drops those that are gone. The others keep their results.
func (e *explorer) takeProject(project catalog.Project) {
	before := e.opts.Project
	if slices.Equal(filesOf(before), filesOf(project)) {
		return // the old one remembers the dbt artifacts that it has read
	}
	e.opts.Project = project
	e.browser.withdrawLoan(project.ODCS)
	e.board.SetProject(project)
	e.contracts.takeFiles(newContractsPage(e).files)
	e.rows.takeFiles(before.Comparisons, project.Comparisons)
	if before.Empty() && len(e.dialogs) == 0 && e.view == e.entries {
		e.view = e.firstView()
	}
}

// checkWhatIsNew probes only what has no verdict yet.
func (e *explorer) checkWhatIsNew(listing board.Listing) {
	if !e.board.Holds(listing) {
		e.checkEntries([]*board.Group{})
	}
	e.contracts.check(slices.DeleteFunc(e.contracts.filesOfDBT(false), func(file *contractFile) bool {
		return !file.isNew
	}))
}

func (p *contractsPage) takeFiles(found []*contractFile) {
	for i, file := range found {
		file.isNew = true
		if at := slices.IndexFunc(p.files, func(f *contractFile) bool { return f.Path == file.Path }); at >= 0 {
			found[i] = p.files[at]
		}
	}
	for _, file := range p.files {
		if !slices.Contains(found, file) {
			file.stop()
		}
	}
	p.files = found
	p.relist()
}

// takeFiles leaves alone the comparisons that no file of the project gave.
func (p *rowsPage) takeFiles(before, now []string) {
	wasAlone := len(p.comparisons) <= 1
	p.top = slices.DeleteFunc(p.top, func(c *comparison) bool {
		gone := c.given == nil && slices.Contains(before, c.Path) && !slices.Contains(now, c.Path)
		if gone {
			p.drop(c)
		}
		return gone
	})
	var added []*comparison
	for _, path := range now {
		if !slices.ContainsFunc(p.top, func(c *comparison) bool { return c.standsFor(path) }) {
			added = append(added, p.e.comparisonOfFile(path))
		}
	}
	p.top = append(p.top, added...)
	p.list.Pin()
	p.sort()
	if wasAlone && p.result == nil || !slices.Contains(p.comparisons, p.current) {
		p.opened, p.focus = len(p.comparisons) == 1, nil
	}
	p.start(func(c *comparison) bool { return p.asked(c) && slices.Contains(added, c) })
}

// drop stops a comparison that is no longer listed, or each table of a migration, and lets go of its rows.
func (p *rowsPage) drop(c *comparison) {
	if c.running() {
		c.stop()
	}
	p.letGo(c)
	if c.whole != nil {
		for _, table := range c.whole.tables {
			p.drop(table)
		}
		p.release(c.whole)
	}
}
