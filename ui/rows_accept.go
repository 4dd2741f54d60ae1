package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// More rows than this are no longer a list that anyone reviews.
const mostRowsAtOnce = 100_000

// accept applies the best rule to the selected column, or adds rows to the baseline.
func (p *rowsPage) accept() {
	e, c := p.e, p.revisableTable()
	switch {
	case c == nil:
	case c.outdated:
		e.say("wait for the new result")
	case c.Summary == nil:
		e.say("there is no result to accept; " + e.key(keys.Key) + " changes the key")
	case c.Summary.TotalMismatches() == 0 || e.focused() == &p.structure:
		e.say("only rows and rules can be accepted; " + e.key(keys.Ignore) + " leaves a column out")
	case c.Summary.Pushdown:
		e.say("a rule or a baseline needs the values, which pushdown leaves in the database")
	case c.live == nil:
		e.say("only the first rows were kept; " + e.key(keys.Recheck) + " reads them again")
	case e.focused() == &p.bars:
		p.applyBestRule(c, pane.Pick(&p.bars, p.columns))
	case !p.canSave(c):
		e.say(cannotSave)
	default:
		p.chooseRows(c)
	}
}

func (p *rowsPage) applyBestRule(c *comparison, column compare.ColumnSummary) {
	e, live := p.e, c.live
	if column.Mismatches == 0 {
		e.say("select a column that has mismatches, or a row")
		return
	}
	instead := fmt.Sprintf("No rule clears any mismatch of %s. %s ignores the column, "+
		"and %s on a row adds that to the baseline.", plain.Name(column.Name), e.key(keys.Ignore), e.key(keys.Adopt))
	const title = "Apply a rule"
	e.await(live.ctx, title, "counting what each rule would clear", func(ctx context.Context) (func(), error) {
		explanation, err := live.Suggest(ctx, probe.SuggestOptions{Column: column.Name})
		return func() {
			if len(explanation.Suggestions) == 0 {
				e.tell(title, screen.Plain(instead))
				return
			}
			p.applyRule(c, slices.MaxFunc(explanation.Suggestions, func(a, b compare.Suggestion) int {
				return int(a.Explained - b.Explained)
			}))
		}, err
	})
}

// applyRule proposes a suggestion for c's file or, if it has none, for this session.
func (p *rowsPage) applyRule(c *comparison, s compare.Suggestion) {
	if !p.e.writable() {
		return
	}
	top, revision := p.topOf(c), c.about(app.Applying(s))
	title := fmt.Sprintf("Clear %s of %s", screen.Number(s.Explained), plain.Count(s.Differing, "mismatch"))
	if top.hasFile() {
		p.proposeSaving(title, top, func(context.Context, app.Saving) (catalog.Edit, app.Revision, error) {
			return nil, revision, nil
		})
		return
	}
	var lines []screen.Line
	for line := range strings.Lines(console.RuleYAML(s.Rule)) {
		lines = append(lines, screen.Text(themes.Added, "+"+strings.TrimSuffix(line, "\n")))
	}
	d, preview := p.e.showProse(title, lines...)
	preview.Note = screen.Dotted(p.e.hint(keys.Open, "applies it to this session"), p.e.hint(keys.Back, "cancels"))
	d.actions, d.labels = []keys.Action{keys.Open, keys.Copy}, map[keys.Action]string{keys.Open: "apply"}
	d.onKey = map[keys.Action]func(){keys.Adopt: p.e.closeDialog, keys.Open: func() {
		p.e.closeDialogs(0)
		p.revise(c, app.Applying(s))
	}}
}

// chooseRows asks whether to accept the selected row, or all that are listed.
func (p *rowsPage) chooseRows(c *comparison) {
	filter, total := compare.RowFilter{}, int(c.Summary.TotalMismatches())
	at, onRow := p.rows.Selected()
	if onRow = onRow && p.e.focused() == &p.rows; onRow && p.pager.grid != nil {
		filter, total = p.pager.loaded.filter, p.pager.total
	} else if p.e.focused() == &p.rows {
		p.e.say("no row is listed")
		return
	}
	add := p.addToBaseline(c, filter)
	if !onRow || total == 1 {
		add(0, total)
		return
	}
	p.e.pick(&picker{
		title:   "Add to the baseline",
		choices: []choice{{name: "this row"}, {name: "all " + screen.Number(total) + " listed rows"}},
		picked: func(places []int) {
			if places[0] == 0 {
				add(at, 1)
			} else {
				add(0, total)
			}
		},
	})
}

// addToBaseline returns what proposes to accept some of the rows that pass a filter, in the result now on screen.
func (p *rowsPage) addToBaseline(c *comparison, filter compare.RowFilter) func(from, count int) {
	live, name, table := c.live, c.config().Baseline, ""
	about := func(r app.Revision) app.Revision { return r }
	if m := c.partOf; m != nil {
		plan := m.plan
		name, table = m.baseline, c.Path
		about = func(r app.Revision) app.Revision { return plan.For(table, r) }
	}
	return func(from, count int) {
		if count > mostRowsAtOnce {
			p.e.say("at most " + screen.Number(mostRowsAtOnce) + " rows can be added at once; a rule suits this many")
			return
		}
		title := "Accept " + plain.Count(count, "row")
		p.proposeSaving(title, p.topOf(c), func(ctx context.Context, s app.Saving) (catalog.Edit, app.Revision, error) {
			more, err := live.BaselineOf(ctx, filter, int64(from), int64(count))
			if err != nil {
				return nil, app.Revision{}, err
			}
			edit, revision, err := s.AddToBaseline(name, table, more)
			return edit, about(revision), err
		})
	}
}

// acceptHint is the action that accepts, if there is a difference that it could.
func (p *rowsPage) acceptHint() []keys.Action {
	c := p.current
	if c == nil || c.live == nil || c.Summary.Pushdown {
		return nil
	}
	if p.focus != &p.bars && !p.canSave(c) { // a baseline needs a file, whereas a rule can last for the session
		return nil
	}
	return []keys.Action{keys.Adopt}
}

func (p *rowsPage) words(action keys.Action) string {
	switch {
	case action != keys.Adopt:
		return ""
	case p.focus == &p.bars:
		return "apply rule"
	}
	return "add to baseline"
}
