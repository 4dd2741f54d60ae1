package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// Causes are sought unasked only in a comparison of at most so many cells, where that costs a moment.
const smallComparison = 2_000_000

// lookForCauses notes beside each bar what would clear it, where that puts no load on a server.
func (p *rowsPage) lookForCauses(c *comparison) {
	live, findings := c.live, c.findings
	if live == nil || c.Summary.Changed == 0 || live.betweenServers || c.sought == live ||
		c.Summary.SourceRows*int64(len(c.Summary.Columns)) > smallComparison {
		return
	}
	c.sought = live
	p.e.background(func() func() {
		explanation, _ := live.Suggest(live.ctx, probe.SuggestOptions{}) // explain shows the error, if asked
		return func() { noteCauses(findings, explanation) }
	})
}

func noteCauses(findings map[string]string, explanation compare.Explanation) {
	for _, shift := range explanation.Shifts {
		findings[shift.Column] = shift.String()
	}
	best := map[string]int64{}
	for _, s := range explanation.Suggestions {
		if s.Explained <= best[s.Column] {
			continue
		}
		count := screen.Number(s.Explained)
		best[s.Column] = s.Explained
		if s.Explained == s.Differing {
			count = "all"
		}
		findings[s.Column] = count + " match with " + console.SettingsText(s.Change)
	}
}

func (p *rowsPage) selectedColumn() compare.ColumnSummary {
	switch {
	case p.result == nil:
		return compare.ColumnSummary{}
	case p.focus == &p.rows && p.pager.grid != nil:
		return p.column(p.pager.grid.Column(p.rows.Left()))
	}
	return pane.Pick(&p.bars, p.columns)
}

// column returns a compared column, or the zero value.
func (p *rowsPage) column(name string) (column compare.ColumnSummary) {
	if at := slices.IndexFunc(p.columns, func(c compare.ColumnSummary) bool { return c.Name == name }); at >= 0 {
		column = p.columns[at]
	}
	return column
}

// An explainDialog lists the rules that would clear a column's mismatches, and shows one as YAML.
type explainDialog struct {
	suggestions []compare.Suggestion
	shifts      []screen.Line
	list, rule  pane.Pane
	yaml        string
}

func (p *rowsPage) showExplanation(column compare.ColumnSummary) {
	e := p.e
	switch {
	case e.opts.Saved != nil:
		e.say("explaining needs the data, and this is a saved report")
		return
	case p.result != nil && p.result.Pushdown:
		e.say("explaining needs the values, which pushdown leaves in the database")
		return
	case column.Mismatches == 0:
		e.say("select a column that has mismatches")
		return
	case p.current.live == nil:
		e.say("explaining needs every row, and only the first were kept; " + e.key(keys.Recheck) + " reads them again")
		return
	}
	live, findings := p.current.live, p.current.findings
	x := &explainDialog{}
	x.list.Title, x.rule.Title, x.list.Leads = "Explain", "Rule", true
	x.list.Subtitle = screen.Dotted(screen.Name(themes.Text, column.Name),
		screen.Muted(plain.Count(column.Mismatches, "mismatch")))
	x.list.Note = screen.Muted("measured; the verdict stays as configured")
	x.rule.Note = screen.Dotted(e.hint(keys.Adopt, "applies it"),
		e.hint(keys.Copy, "copies it; it goes first among the rules"))
	x.list.Set(pane.Content{Empty: []screen.Line{screen.Muted("counting what each rule would clear")}})

	ctx, cancel := context.WithCancel(live.ctx)
	copyRule := func() { e.copy(x.yaml, "the rule as YAML") }
	c := p.current
	applyRule := func() {
		if at, ok := x.list.Selected(); ok && c.live == live && !c.outdated {
			p.applyRule(c, x.suggestions[at])
		}
	}
	e.dialogs = append(e.dialogs, &dialog{
		opener: keys.Explain, place: x.layout, onSync: x.sync, onClose: cancel,
		onKey:   map[keys.Action]func(){keys.Copy: copyRule, keys.Open: copyRule, keys.Adopt: applyRule},
		labels:  map[keys.Action]string{keys.Adopt: "apply rule"},
		actions: []keys.Action{keys.Adopt, keys.Copy, keys.CopyView},
	})
	e.background(func() func() {
		explanation, err := live.Suggest(ctx, probe.SuggestOptions{Column: column.Name, Each: true})
		return func() {
			noteCauses(findings, explanation)
			x.show(explanation, err)
		}
	})
}

func (x *explainDialog) show(explanation compare.Explanation, err error) {
	x.suggestions = explanation.Suggestions
	slices.SortStableFunc(x.suggestions, func(a, b compare.Suggestion) int {
		return cmp.Compare(b.Explained, a.Explained)
	})
	for _, shift := range explanation.Shifts {
		x.shifts = append(x.shifts, screen.Textf(themes.Retyped, "In %s of %s, %s.", screen.Number(shift.Rows),
			screen.Number(shift.Differing), shift))
	}
	counted := func(s compare.Suggestion) string {
		return screen.Number(s.Explained) + " of " + screen.Number(s.Differing)
	}
	content := pane.Content{
		Len: len(x.suggestions), Headings: []string{"rule", "clears"},
		Empty: []screen.Line{
			screen.Muted("No rule of case, whitespace, null values, tolerance or format clears any of them."),
		},
		Header: func(w pane.Window) []screen.Line { return screen.WrapAll(x.shifts, w.Width) },
		Facts: func(i int) pane.Facts {
			return pane.Facts{Cells: []string{console.SettingsText(x.suggestions[i].Change), counted(x.suggestions[i])}}
		},
		Line: func(i int, w pane.Window) screen.Line {
			s := x.suggestions[i]
			return screen.Join(screen.Space(2), screen.Bar(themes.Equal, s.Explained, s.Differing, min(16, w.Width/6)),
				screen.Plain(counted(s)).FitRight(len(counted(x.suggestions[0]))).Bold(),
				screen.Plain(console.SettingsText(s.Change)))
		},
	}
	if err != nil {
		content.Empty = screen.Paragraphs(themes.Failed, err.Error())
	}
	x.list.Set(content)
}

func (x *explainDialog) layout(area screen.Rect) []placed {
	const width, ruleHeight = 96, 8
	shifts := len(screen.WrapAll(x.shifts, min(width, area.Width)-12))
	if len(x.suggestions) == 0 {
		return []placed{{&x.list, dialogArea(area, width, shifts+3+borders)}}
	}
	listHeight := min(shifts+len(x.suggestions)+borders, area.Height/2)
	list, rule := dialogArea(area, width, listHeight+ruleHeight).CutTop(listHeight)
	return []placed{{&x.list, list}, {&x.rule, rule}}
}

func (x *explainDialog) sync() {
	yaml := ""
	if at, ok := x.list.Selected(); ok {
		yaml = console.RuleYAML(x.suggestions[at].Rule)
	}
	if yaml != x.yaml {
		x.yaml = yaml
		x.rule.Show(yaml, pane.Prose(screen.Paragraphs(themes.Text, strings.TrimSpace(yaml))...))
	}
}
