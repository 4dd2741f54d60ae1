package ui

import (
	"github.com/dustin/go-humanize/english"

	"driftline/model/report"
	"driftline/themes"
)

// rowsFigures sum up every comparison. Each frame asks for them, and a migration may have
// thousands of tables, so they are worked out only after a change.
type rowsFigures struct {
	busy bool
	// incomplete is set if a comparison that the command line asked for has no result.
	incomplete bool
	counts     []count
	// state and exitCode are those of a report that holds only the comparisons.
	state    report.State
	exitCode int
}

// migrationFigures sum up the tables of one migration, in the same way.
type migrationFigures struct {
	busy bool
	// done of the total pairs have a result and wait for no other.
	done, total int
	matching    int
	// state leaves out the failure of being incomplete, which a migration is not yet while it runs.
	state report.State
}

// changed must follow any change to a comparison's run or result, or to the list.
func (p *rowsPage) changed() {
	p.stale, p.summed = true, nil
	for _, c := range p.top {
		if c.whole != nil {
			c.whole.summed = nil
		}
	}
}

func (p *rowsPage) figures() *rowsFigures {
	if p.summed != nil {
		return p.summed
	}
	f := &rowsFigures{}
	states := map[report.State]int{}
	oneSided, withLosses := 0, 0
	for _, c := range p.comparisons {
		state := c.State()
		states[state]++
		f.busy = f.busy || c.running()
		f.incomplete = f.incomplete || state == report.Skipped && p.asked(c) && c.runnable()
		if c.onlyIn != "" {
			oneSided++
		}
		if state == report.Equal && c.losses() > 0 {
			withLosses++
		}
	}
	differing := states[report.Drifted]
	differ := english.PluralWord(differing, "comparison differs", "comparisons differ")
	if len(p.top) == 1 && p.top[0].whole != nil {
		differ = english.PluralWord(differing, "differs", "differ")
	}
	f.counts = []count{
		{differing, differ, "", themes.Retyped},
		{oneSided, "on one side only", "", themes.Missing},
		{states[report.Failed], "not compared", "", themes.Failed},
		{withLosses, "lost structure", "*", themes.Unchecked},
	}
	all := report.Report{Policy: p.e.opts.Policy}
	all.Rows, all.Migrations = p.results()
	f.state, f.exitCode = all.State(), all.ExitCode()
	p.summed = f
	return f
}

func (m *migration) figures() *migrationFigures {
	if m.summed != nil {
		return m.summed
	}
	f := &migrationFigures{matching: m.result.Tally()[report.Equal]}
	for _, table := range m.tables {
		f.busy = f.busy || table.pending()
		if table.onlyIn == "" {
			f.total++
		}
		if !table.pending() && table.State() != report.Skipped {
			f.done++
		}
	}
	m.summed = f
	f.state = m.soFar().State()
	return f
}
