package ui

import (
	"slices"
	"strings"
	"time"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

// A tuning is what the user has changed in a comparison, or in a whole migration, on top of its file or command line.
type tuning struct {
	revisions []app.Revision
	// savedAs is the file in which a command line's comparison was saved, with the first few of its revisions.
	savedAs string
	saved   int
	// savedText is what was written there.
	savedText []byte
}

func (t tuning) with(revisions ...app.Revision) tuning {
	t.revisions = slices.Concat(t.revisions, revisions)
	return t
}

func (t tuning) unsaved() []app.Revision { return t.revisions[t.saved:] }

func wordsOf(revisions []app.Revision) string {
	words := make([]string, len(revisions))
	for i, revision := range revisions {
		words[i] = revision.Words
	}
	return strings.Join(words, "; ")
}

// topOf returns the row that holds c's tuning: c itself, or the one that sums up its migration.
func (p *rowsPage) topOf(c *comparison) *comparison {
	if at := slices.IndexFunc(p.top, func(top *comparison) bool { return top.sumsUp(c) }); at >= 0 {
		return p.top[at]
	}
	return c
}

// config returns the settings that c runs with, or nil if its file has not been read.
func (c *comparison) config() *compare.Config {
	if c.given != nil {
		return new(app.Revised(c.given.Config, c.tuning.revisions))
	}
	if c.read != nil {
		return new(app.Revised(*c.read, c.tuning.revisions))
	}
	return nil
}

// about makes a revision one of c, which may be a table of a migration.
func (c *comparison) about(revision app.Revision) app.Revision {
	if c.partOf != nil {
		return c.partOf.plan.For(c.Path, revision)
	}
	return revision
}

// revise changes c's settings for this session, and compares it again.
func (p *rowsPage) revise(c *comparison, revision app.Revision) {
	top, revision := p.topOf(c), c.about(revision)
	before := top.tuning
	if m := top.whole; m != nil {
		if _, err := m.plan.Revised(before.with(revision).revisions); err != nil {
			p.e.showProse("Nothing was changed", screen.Paragraphs(themes.Failed, err.Error())...)
			return
		}
	}
	top.tuning = before.with(revision)
	p.rerun(top)
	p.e.did(step{done: revision.Words, undone: func() { top.tuning = before }, recheck: func() { p.rerun(top) }})
}

// rerun compares again after a change to a file or a tuning. Of a migration, only the tables run that it reaches.
func (p *rowsPage) rerun(top *comparison) {
	p.list.Pin()
	changed := map[*comparison]bool{top: true}
	if top.whole != nil {
		var ok bool
		if changed, ok = p.replan(top); !ok {
			for _, table := range top.whole.tables {
				table.halt()
			}
			changed = map[*comparison]bool{top: true}
			top.whole.refresh()
			p.collapse(func(c *comparison) bool { return c == top })
		}
		p.sort()
	}
	for c := range changed {
		c.halt()
		c.outdated = true
	}
	p.start(func(c *comparison) bool { return changed[c] })
}

// replan gives a migration's tables their settings anew. It reports false if the tables must be listed again.
func (p *rowsPage) replan(top *comparison) (changed map[*comparison]bool, ok bool) {
	m := top.whole
	if m.fixed {
		return m.revise(m.plan, top.tuning.revisions)
	}
	file, err := p.e.opts.Project.ReadComparison(top.Path)
	if err != nil || file.Migration == nil {
		return nil, false
	}
	plan, ok := m.plan.With(*file.Migration)
	if !ok {
		return nil, false
	}
	return m.revise(plan, top.tuning.revisions)
}

// revise has m's tables go by a plan with revisions, and returns those for which that makes a difference.
func (m *migration) revise(plan app.MigrationPlan, revisions []app.Revision) (changed map[*comparison]bool, ok bool) {
	before, _ := m.plan.Revised(m.revisions) // they have been tried
	asked, _ := plan.Revised(nil)
	after, err := plan.Revised(revisions)
	if err != nil {
		return nil, false
	}
	m.plan, m.revisions, changed = plan, revisions, map[*comparison]bool{}
	was, asAsked, is := before.ConfigsByName(), asked.ConfigsByName(), after.ConfigsByName()
	for _, table := range m.tables {
		if name := table.Path; table.given != nil && !app.IsSameComparison(was[name], is[name]) {
			given := *table.given
			given.Config = is[name]
			table.given, table.revised = &given, !app.IsSameComparison(asAsked[name], is[name])
			changed[table] = true
		}
	}
	m.baseline = after.BaselineName()
	if scope := plan.RevisedScope(revisions); !slices.Equal(scope.Excluded, m.scope.Excluded) {
		m.scope.SourceOnly, m.scope.TargetOnly, m.scope.Excluded = scope.SourceOnly, scope.TargetOnly, scope.Excluded
		m.listOneSided()
	}
	return changed, true
}

// halt stops c's run, if it has one.
func (c *comparison) halt() {
	if c.running() {
		c.stop()
	}
	c.queued = false
	c.started = time.Time{}
	c.stop = nil
}

// forget drops a result that is not that of c's settings any more.
func (p *rowsPage) forget(c *comparison) {
	p.letGo(c)
	c.Comparison = report.Comparison{Path: c.Path, Source: c.Source, Target: c.Target}
	c.outdated = false
}

// hasUnsaved reports whether check would miss something that is on screen: a revision, or a whole comparison.
func (p *rowsPage) hasUnsaved() bool {
	return slices.ContainsFunc(p.top, func(c *comparison) bool {
		return len(c.tuning.unsaved()) > 0 || c.command != nil && c.tuning.savedAs == ""
	})
}

// tuningNote marks the summary of a comparison that is not as its file or command line has it.
func (p *rowsPage) tuningNote(c *comparison) screen.Line {
	if c == nil {
		return nil
	}
	t := p.topOf(c).tuning
	unsaved := slices.DeleteFunc(slices.Clone(t.unsaved()), func(r app.Revision) bool {
		return c.partOf != nil && r.Table != "" && r.Table != c.Path
	})
	switch {
	case len(unsaved) > 0:
		return screen.Text(themes.Unchecked, "Not saved: "+wordsOf(unsaved))
	case t.savedAs != "":
		return screen.Muted("Saved as " + t.savedAs)
	}
	return nil
}

// revisingHints are the actions that change the selected comparison.
func (p *rowsPage) revisingHints() (hints []keys.Action) {
	c := p.current
	if c == nil {
		return nil
	}
	top := p.topOf(c)
	if len(top.tuning.unsaved()) > 0 || !top.hasFile() && top.tuning.savedAs == "" && p.commandOf(top) != nil {
		hints = append(hints, keys.Save)
	}
	switch {
	case c.whole != nil, c.onlyIn != "" && p.canSave(top):
		hints = append(hints, keys.Ignore)
	case c.config() != nil:
		hints = append(hints, keys.Ignore, keys.Key, keys.Where)
	}
	if top.hasFile() || top.tuning.savedAs != "" && !p.e.opts.IsDiff() {
		hints = append(hints, keys.Edit)
	}
	return hints
}

// reportRevisions tells the command, as the explorer closes, that what was last on screen is not what it asked for.
func (p *rowsPage) reportRevisions() {
	for _, c := range p.top {
		if p.e.opts.OnRevised == nil || c.command != nil || c.hasFile() || len(c.tuning.revisions) == 0 {
			continue
		}
		note := "In the explorer you " + wordsOf(c.tuning.revisions) + "."
		if c.whole == nil && c.Summary != nil && !c.outdated {
			note += " That left " + plain.Count(c.Summary.TotalMismatches(), "differing row") + "."
		}
		if c.tuning.savedAs != "" && len(c.tuning.unsaved()) == 0 {
			note += " It is saved as " + c.tuning.savedAs + "."
		}
		p.e.opts.OnRevised(note)
	}
}

// hasFile reports whether a row at the top is read from a file, and not given by the command line.
func (c *comparison) hasFile() bool { return c.given == nil && (c.whole == nil || !c.whole.fixed) }
