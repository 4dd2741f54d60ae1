package ui

import (
	"cmp"
	"slices"
	"time"

	"driftline/model/report"
	"driftline/ui/internal/app"
	"driftline/ui/internal/board"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
)

// A migration is listed as one row that sums it up, and under that a row for each table.
type migration struct {
	// scope is the outcome but for its tables.
	scope  report.Migration
	tables []*comparison
	// fixed is set if the command line gave the plan, so that there is no file to read anew.
	fixed bool
	// plan is that of the file or the command line, and the tables run with these revisions of it.
	plan      app.MigrationPlan
	revisions []app.Revision
	baseline  string // its name, with those revisions
	// shared runs each table for the first time. A recheck does without it, as it remembers the structure.
	shared  *app.App
	release func()

	// These follow the tables' results, as of the last refresh.
	result  report.Migration
	signOff console.SignOff
	// summed and page, which shows the sign-off, are nil until they are asked for.
	summed *migrationFigures
	page   *pane.Content
	// refreshed is when that was, and stale is set if a table has moved on since.
	refreshed time.Time
	stale     bool
}

// While tables finish one after another, they are summed up no more often than this.
const refreshPause = 250 * time.Millisecond

// plannedMigration has a table for each pair of a plan. None has run yet.
func (e *explorer) plannedMigration(plan app.MigrationPlan) *migration {
	m := migrationOf(plan.Unfinished(), time.Time{})
	m.plan, m.baseline = plan, plan.BaselineName()
	m.shared, m.release = e.opts.App.Sharing()
	opts := e.opts.Compare
	for i, pair := range plan.Pairs {
		m.tables[i].given = &app.NamedComparison{Name: pair.Name, Config: pair.Config, Options: opts, Err: pair.Err}
	}
	return m
}

// migrationOf lists an outcome's tables in its order, and then those that one side lacks.
func migrationOf(outcome report.Migration, finished time.Time) *migration {
	m := &migration{scope: outcome}
	m.scope.Tables = nil
	for _, table := range outcome.Tables {
		m.add(&comparison{Comparison: table, finished: finished})
	}
	m.listOneSided()
	return m
}

func (m *migration) add(table *comparison) {
	table.label, table.partOf = table.Path, m
	m.tables = append(m.tables, table)
}

// listOneSided has a row for each table of the scope that one side lacks, in place of any earlier such rows.
func (m *migration) listOneSided() {
	m.tables = slices.DeleteFunc(m.tables, func(table *comparison) bool { return table.onlyIn != "" })
	for _, name := range m.scope.SourceOnly {
		m.add(&comparison{Comparison: report.Comparison{Path: name}, onlyIn: "source"})
	}
	for _, name := range m.scope.TargetOnly {
		m.add(&comparison{Comparison: report.Comparison{Path: name}, onlyIn: "target"})
	}
	m.refresh()
}

// overview returns the row that stands for m in the list.
func (m *migration) overview(label string) *comparison {
	return &comparison{Comparison: report.Comparison{Path: m.scope.Path}, label: cmp.Or(label, m.title()), whole: m}
}

// refreshMigrations sums up those that are stale, and reports whether there was one.
func (p *rowsPage) refreshMigrations() (refreshed bool) {
	now := p.e.clock.now()
	for _, c := range p.top {
		if m := c.whole; m != nil && m.stale && (now.Sub(m.refreshed) >= refreshPause || !m.busy()) {
			m.refresh()
			m.refreshed = now
			refreshed, p.summed = true, nil
			if !m.busy() {
				p.release(m)
			}
		}
	}
	return refreshed
}

func (m *migration) refresh() {
	m.stale, m.summed, m.page = false, nil, nil
	m.result = m.scope
	for _, table := range m.tables {
		if table.onlyIn == "" {
			m.result.Tables = append(m.result.Tables, table.Comparison)
		}
	}
	slices.SortStableFunc(m.result.Tables, func(a, b report.Comparison) int { return cmp.Compare(a.Path, b.Path) })
	m.result.Incomplete = slices.ContainsFunc(m.result.Tables, func(table report.Comparison) bool {
		return table.State() == report.Skipped
	})
	m.signOff = console.SignOffOf(m.result)
}

// sort also puts tables whose rows differ before those that fail only by their structure.
func (m *migration) sort(order board.Order) {
	sortByRank(m.tables, order, func(c *comparison) int {
		rank := 2 * int(c.standing())
		if c.Summary != nil && c.Summary.TotalMismatches() == 0 {
			rank++
		}
		return rank
	})
}

func (m *migration) busy() bool { return m.figures().busy }

// running names the tables that are being compared.
func (m *migration) running() (names []string) {
	for _, table := range m.tables {
		if table.running() {
			names = append(names, table.label)
		}
	}
	return names
}

// progress counts the pairs that have a result and wait for no other.
func (m *migration) progress() (done, total int) { return m.figures().done, m.figures().total }

// soFar is the outcome without the failure of being incomplete, which it is not yet while it runs.
func (m *migration) soFar() report.Migration {
	outcome := m.result
	outcome.Incomplete = outcome.Incomplete && !m.busy()
	return outcome
}

func (m *migration) standing() board.Standing {
	switch state := m.figures().state; {
	case state == report.Failed:
		return board.Unreadable
	case state == report.Equal && m.busy():
		return board.Pending
	case state == report.Equal && m.signOff.Losses > 0:
		return board.Unchecked
	default:
		return standingOfState(state)
	}
}

// expand puts the tables of a file's migration under its row, and starts them.
func (p *rowsPage) expand(file *comparison, plan app.MigrationPlan) {
	plan.Scope.Path = file.Path
	file.Comparison = report.Comparison{Path: file.Path}
	file.started = time.Time{}
	file.stop()
	file.whole, file.outdated = p.e.plannedMigration(plan), false
	if _, ok := file.whole.revise(plan, file.tuning.revisions); !ok {
		p.e.say("the unsaved changes no longer fit " + file.label + ", and were dropped")
		file.tuning = tuning{}
	}
	if file == p.current {
		p.opened, p.focus = false, &p.list
	}
	p.sort()
	p.start(file.sumsUp)
}

// collapse forgets the tables of each wanted file, so that the file is read anew and its tables are listed again.
func (p *rowsPage) collapse(wanted func(*comparison) bool) {
	for _, c := range p.top {
		if c.whole == nil || c.whole.fixed || c.whole.busy() || !wanted(c) {
			continue
		}
		for _, table := range c.whole.tables {
			p.letGo(table)
		}
		p.release(c.whole)
		c.whole = nil
		p.sort()
	}
}

// release closes the connections and engines that m's tables have shared.
func (p *rowsPage) release(m *migration) {
	if m.release != nil {
		p.e.workers.Go(m.release)
	}
	m.release = nil
}

func (p *rowsPage) releaseMigrations() {
	for _, c := range p.top {
		if c.whole != nil {
			p.release(c.whole)
		}
	}
}
