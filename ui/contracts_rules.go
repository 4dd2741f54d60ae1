package ui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"driftline/model/contract"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// sparklineWidth is how many of the latest checks a rule's row charts.
const sparklineWidth = 12

var outcomeRoles = map[contract.Outcome]themes.Role{
	contract.Holds: themes.Equal, contract.Broken: themes.Missing, contract.Warned: themes.Retyped,
	contract.Unchecked: themes.Unchecked, contract.NotRun: themes.Muted, contract.Measured: themes.Muted,
}

// odcsInspection returns the work of checking a data contract.
func (p *contractsPage) odcsInspection(file *contractFile) func(context.Context) (contract.Report, error) {
	launched, path := p.e.opts, file.Path
	opts := app.CheckOptions{Rows: launched.Rows || file.readsRows, Compare: launched.Compare, KeepRows: listedRows}
	return func(ctx context.Context) (contract.Report, error) {
		results, err := launched.App.CheckODCS(ctx, launched.Project, []string{path}, opts)
		if err == nil && results[0].Error != "" {
			err = errors.New(results[0].Error)
		}
		if err != nil {
			return contract.Report{}, err
		}
		return results[0].Report, nil
	}
}

func (p *contractsPage) showRules(item contractItem) {
	rules, r := item.table.Rules, contract.Report{Tables: []contract.Table{item.table}}
	switch broken := r.CountRules(contract.Broken); {
	case broken > 0:
		p.rules.Note = screen.Textf(themes.Missing, "%d of %d broken", broken, len(rules))
	case r.CountRules(contract.NotRun) > 0 && p.e.opts.Saved == nil:
		p.rules.Note = p.e.hint(keys.Open, "runs them, which reads every row")
	default:
		p.rules.Note = nil
	}
	p.rules.Show(item.id, ruleList(rules, item.table.Unproved))
	if !p.rules.Touched() {
		p.rules.SuggestDifference()
	}
}

func isOfRule(finding contract.Finding) bool {
	return finding.Kind == contract.BrokenRule || finding.Kind == contract.UncheckedRule
}

// paneOfDifferences is that of the rules while it has focus, or if only rules are amiss. Otherwise it is the columns.
func (p *contractsPage) paneOfDifferences() *pane.Pane {
	findings := p.item.table.Findings
	onlyRules := len(findings) > 0 && len(slices.DeleteFunc(slices.Clone(findings), isOfRule)) == 0
	if len(p.item.table.Rules) > 0 && (p.focus == &p.rules || onlyRules) {
		return &p.rules
	}
	return &p.columns
}

func isAmiss(rule contract.Rule) bool {
	return rule.Outcome == contract.Broken || rule.Outcome == contract.Warned || rule.Outcome == contract.Unchecked
}

// ruleList has each rule, and then each promise that no rule covers.
func ruleList(rules []contract.Rule, unproved []string) pane.Content {
	measured, bound := len("measured"), len("must be")
	for _, rule := range rules {
		measured, bound = max(measured, len(rule.Measurement())), max(bound, len(rule.Bound))
	}
	// The title gives way last, and the chart first.
	row := func(width int, word, title, value, limit, chart screen.Line) screen.Line {
		const wordWidth, narrowestTitle = len("unchecked "), 24
		rest := screen.Cat(screen.Space(1), value.FitRight(measured), screen.Space(2), limit.Fit(bound))
		if width-wordWidth-rest.Width()-sparklineWidth-2 >= narrowestTitle {
			rest = screen.Cat(rest, screen.Space(2), chart.Fit(sparklineWidth))
		}
		return screen.Cat(word.Fit(wordWidth), title.Fit(max(width-wordWidth-rest.Width(), 8)), rest)
	}
	return pane.Content{
		Len: len(rules) + len(unproved), Headings: []string{"state", "rule", "measured", "must be"},
		ID:      func(i int) string { return fmt.Sprint(i) },
		Differs: func(i int) bool { return i < len(rules) && isAmiss(rules[i]) },
		Header: func(w pane.Window) []screen.Line {
			return []screen.Line{row(w.Width, nil, screen.Muted("rule"), screen.Muted("measured"),
				screen.Muted("must be"),
				screen.Muted("history"))}
		},
		Facts: func(i int) pane.Facts {
			if i >= len(rules) {
				return pane.Facts{Cells: []string{"not checked", unproved[i-len(rules)], "", ""},
					Copy: unproved[i-len(rules)]}
			}
			rule := rules[i]
			return pane.Facts{
				Cells: []string{console.OutcomeWord(rule.Outcome), rule.Title(), rule.Measurement(), rule.Bound},
				Copy:  rule.String(), States: []string{string(rule.Outcome)},
				HasColumn: func(name string) bool { return name == rule.Column },
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			if i >= len(rules) {
				return screen.Muted("not checked: " + unproved[i-len(rules)])
			}
			rule := rules[i]
			role, value := outcomeRoles[rule.Outcome], screen.Plain(rule.Measurement())
			if isAmiss(rule) {
				value = screen.Text(role, rule.Measurement()).Bold()
			}
			latest := rule.History[max(0, len(rule.History)-sparklineWidth):]
			var chart screen.Line
			if len(latest) > 1 {
				chart = screen.Glyph(role, plain.Sparkline(console.SampleValues(latest)))
			}
			return row(w.Width, screen.Text(role, console.OutcomeWord(rule.Outcome)), screen.Plain(rule.Title()), value,
				screen.Muted(rule.Bound), chart)
		},
	}
}

// selectedRule is the one under the cursor or, from another pane, the first that is amiss.
func (p *contractsPage) selectedRule() (contract.Rule, bool) {
	rules := p.item.table.Rules
	for i, rule := range rules {
		if p.focus == &p.rules && p.rules.SelectedID() == fmt.Sprint(i) {
			return rule, true
		}
	}
	if p.focus == &p.rules || len(rules) == 0 {
		return contract.Rule{}, false
	}
	return rules[max(0, slices.IndexFunc(rules, isAmiss))], true
}

// openRule runs the rules if they have not run, lists the rows that count against one, or else tells about it.
func (p *contractsPage) openRule() {
	switch rule, ok := p.selectedRule(); {
	case !ok:
	case rule.Outcome == contract.NotRun && p.e.opts.Saved == nil:
		p.item.file.readsRows = true
		p.check([]*contractFile{p.item.file})
	case rule.HasRows && p.e.opts.Saved == nil:
		p.showBreakingRows(rule)
	default:
		p.showRule(rule)
	}
}

// showRule tells all that is known of a rule, with a chart of its history.
func (p *contractsPage) showRule(rule contract.Rule) {
	role := outcomeRoles[rule.Outcome]
	lines := []screen.Line{
		screen.Cat(screen.Text(role, console.OutcomeWord(rule.Outcome)).Bold(), screen.Plain("  "+rule.String())),
		screen.Muted(fmt.Sprintf("%s:%d", p.item.table.File, rule.Line)),
	}
	if since := console.RuleSince(rule, time.Local); since != "" {
		lines = append(lines, screen.Plain(since))
	}
	if rule.HasRows && p.e.opts.Saved != nil {
		lines = append(lines, screen.Muted("a saved report holds none of the rows"))
	}
	if rule.Query != "" {
		lines = slices.Concat(lines, []screen.Line{nil}, screen.Paragraphs(themes.Focus, rule.Query))
	}
	lines = append(append(lines, nil), historyChart(rule, role, p.e.clock.now())...)
	_, detail := p.e.showProse("Rule", lines...)
	detail.Subtitle = screen.Name(themes.Text, p.item.name())
}

// historyChart draws a bar for each of the latest checks, and lists those at which the number changed.
func historyChart(rule contract.Rule, role themes.Role, now time.Time) (lines []screen.Line) {
	const mostBars, widestBar, height, mostChanges = 48, 4, 5, 6
	samples := rule.History[max(0, len(rule.History)-mostBars):]
	if len(samples) < 2 {
		return []screen.Line{screen.Muted("Each check with --rows adds its number to a chart here.")}
	}
	values := console.SampleValues(samples)
	labels := map[int]string{height - 1: rule.Unit.Spell(slices.Max(values)),
		0: rule.Unit.Spell(min(0, slices.Min(values)))}
	labelWidth, eighths := max(len(labels[0]), len(labels[height-1])), []rune(" ▁▂▃▄▅▆▇█")
	barWidth := min(mostBars/len(samples), widestBar)
	for level := height - 1; level >= 0; level-- {
		var bars []rune
		for _, bar := range plain.Heights(values, height*8-1) {
			bars = append(bars, slices.Repeat([]rune{eighths[min(max(bar+1-level*8, 0), 8)]}, barWidth)...)
		}
		lines = append(lines, screen.Cat(screen.Muted(labels[level]).FitRight(labelWidth),
			screen.Glyph(themes.Muted, " │"), screen.Glyph(role, string(bars))))
	}
	lines = append(lines, screen.Muted(fmt.Sprintf("%*s%s, from %s", labelWidth+2, "",
		plain.Count(len(samples), "check"), screen.Moment(samples[0].At.Local(), now))), nil)
	changes := slices.CompactFunc(slices.Clone(samples), func(a, b contract.Sample) bool { return a.Value == b.Value })
	for _, sample := range slices.Backward(changes[max(0, len(changes)-mostChanges):]) {
		lines = append(lines, screen.Cat(screen.Muted(screen.Moment(sample.At.Local(), now)+"  "),
			screen.Plain(rule.Unit.Spell(sample.Value))))
	}
	return lines
}

// adoptODCS proposes the edit that makes a data contract declare the selected table's live columns.
func (p *contractsPage) adoptODCS() {
	launched, path, table := p.e.opts, p.item.file.Path, p.item.table
	p.e.propose("Adopt", table.Resource, func(ctx context.Context) (proposal, error) {
		edit, notes, err := launched.App.AdoptODCS(ctx, launched.Project, path, table.Resource)
		adoption := proposal{edit: edit, done: "adopted " + table.Resource}
		if slices.ContainsFunc(table.Rules, func(rule contract.Rule) bool { return rule.Outcome == contract.Broken }) {
			notes = append(notes, "A broken rule is not adopted: mend the data, or change its bound in "+path+".")
		}
		for _, note := range notes {
			adoption.notes = append(adoption.notes, screen.Paragraphs(themes.Unchecked, note)...)
		}
		return adoption, err
	})
}
