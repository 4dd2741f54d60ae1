package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

func (c *comparison) name() string { return c.label }

func (c *comparison) standing() board.Standing {
	if c.Error != nil {
		return board.Unreadable
	}
	return standingOfState(c.State())
}

// outcome is a few words for the list.
func (c *comparison) outcome() string {
	switch {
	case c.queued:
		return "queued"
	case c.running():
		return "running"
	case !c.runnable():
		return "not compared"
	case c.Error != nil:
		return "failed"
	case c.Summary == nil:
		return "not run"
	case c.Summary.IsPerfectMatch():
		return "equal"
	}
	return screen.Number(c.Summary.TotalMismatches()) + " differ"
}

func (p *rowsPage) listContent() pane.Content {
	comparisons := slices.Clone(p.comparisons)
	p.listWidth = widestName(comparisons) + wordWidth + ageWidth + 8
	content := pane.Content{
		Len: len(comparisons), Headings: []string{"comparison", "result"},
		ID:      func(i int) string { return comparisons[i].Path + "\x00" },
		Differs: func(i int) bool { return comparisons[i].standing().Differs() },
		Facts: func(i int) pane.Facts {
			c := comparisons[i]
			return pane.Facts{
				Cells: []string{c.name(), c.outcome()}, Search: []string{c.name()}, Copy: c.Path,
				States:    c.standing().States(),
				HasColumn: func(name string) bool { return c.Summary != nil && columnNamed(c.Summary, name) != "" },
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			c := comparisons[i]
			edge := screen.Text(c.standing().Role(), c.outcome())
			if c.running() {
				edge = p.e.waiting(c.started)
			}
			name := screen.Name(themes.Text, c.name()).ClipMiddle(w.Width - edge.Width() - 3)
			return screen.Spread(screen.Cat(markOf(c.standing()), screen.Space(1), name), edge, w.Width)
		},
		Empty: welcome("No veridelta.yaml here", nil, wayToCompare),
	}
	if p.e.opts.Saved != nil {
		content.Empty = []screen.Line{screen.Muted(" the report holds no comparisons")}
	}
	return content
}

// columnNamed finds a compared column by its name in any letter case.
func columnNamed(summary *compare.Summary, name string) string {
	for _, column := range summary.Columns {
		if strings.EqualFold(column.Name, name) {
			return column.Name
		}
	}
	return ""
}

func (p *rowsPage) showSummary() {
	c := p.current
	p.summary.Title, p.summary.Subtitle, p.summary.Note = "Comparison", nil, nil
	if c == nil {
		p.summary.Show(c, pane.Prose(screen.Muted("nothing is selected")))
		return
	}
	p.summary.Title, p.summary.Note = cmp.Or(c.name(), "Comparison"), p.progressOf(c)
	var lines []screen.Line
	var sides screen.Line
	if c.Source != "" {
		sides = screen.Cat(screen.Plain(p.e.shortened(c.Source)), screen.Glyph(themes.Muted, " → "),
			screen.Plain(p.e.shortened(c.Target)))
	}
	switch {
	case c.Summary != nil:
		lines = summaryLines(*c.Summary, sides)
		p.bars.Note = nil
		if p.zoomed || p.e.body().Height < shortestLayout {
			p.bars.Note = lines[0] // the summary is out of sight
		}
	case c.running() || c.queued:
		lines = []screen.Line{sides, nil, p.progressOf(c), nil, p.e.hint(keys.Cancel, "cancels")}
		p.summary.Note = nil
	case c.Error != nil:
		title := screen.Cat(markOf(board.Unreadable), screen.Text(themes.Failed, " "+c.Error.Type).Bold())
		lines = append([]screen.Line{sides, title}, screen.Paragraphs(themes.Text, c.Error.Message)...)
		if c.runnable() {
			lines = append(lines, p.e.retryHint()...)
		}
	case p.e.opts.Saved != nil:
		lines = []screen.Line{screen.Muted("It was not run for this report; `driftline check --rows` runs it.")}
	default:
		lines = []screen.Line{
			sides, screen.Muted("A comparison reads both datasets whole, so it starts only when you ask."), nil,
			p.e.hint(keys.Open, "runs it"),
		}
	}
	p.summary.Show(c, pane.Prose(lines...))
}

func (p *rowsPage) progressOf(c *comparison) screen.Line {
	switch {
	case c.queued:
		return screen.Muted("waiting for other comparisons")
	case c.running():
		progress := cmp.Or(c.progress.Load(), &compare.Progress{Stage: "starting"})
		rows := screen.Muted("rows read: source " + screen.Number(progress.SourceRows) + ", target " +
			screen.Number(progress.TargetRows))
		return screen.Join(screen.Space(2), p.e.waiting(c.started), screen.Plain(progress.Stage), rows)
	case c.State() != report.Skipped && !c.finished.IsZero():
		return screen.Muted(screen.Age(p.e.clock.now().Sub(c.finished)) + " ago")
	}
	return nil
}

// percent spells a share to three figures, and never rounds a difference away.
func percent(share float64) string {
	if share > 0 && share < 0.0001 {
		return "<0.01%"
	}
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 2, 64), ".00") + "%"
}

func summaryLines(s compare.Summary, sides screen.Line) []screen.Line {
	threshold := " threshold " + strconv.FormatFloat(100*s.Threshold, 'g', 10, 64) + "%"
	verdict := screen.Cat(screen.Text(themes.Missing, "FAIL").Badge(),
		screen.Plain(" "+percent(s.MismatchRatio())).Bold(), screen.Muted(" >"+threshold))
	if s.IsPerfectMatch() {
		verdict = screen.Cat(screen.Text(themes.Equal, "PASS").Badge(), screen.Plain(" every row matches"))
	} else if s.IsMatch() {
		verdict = screen.Cat(screen.Text(themes.Equal, "PASS").Badge(),
			screen.Plain(" "+percent(s.MismatchRatio())).Bold(), screen.Muted(" <="+threshold))
	}
	figure := func(role themes.Role, mark string, n int64, word string) screen.Line {
		if n == 0 {
			role = themes.Muted
		}
		return screen.Text(role, mark+screen.Number(n)+" "+word)
	}
	labelled := func(label, text string) screen.Line { return screen.Cat(screen.Muted(label+" "), screen.Plain(text)) }
	lines := []screen.Line{
		screen.Join(screen.Space(2), verdict, sides, labelled("key", strings.Join(s.Keys, ", "))),
		screen.Join(screen.Space(2), labelled("source", screen.Number(s.SourceRows)),
			labelled("target", screen.Number(s.TargetRows)),
			figure(themes.Added, "+", s.Added, "added"), figure(themes.Dropped, "-", s.Removed, "removed"),
			figure(themes.Retyped, "~", s.Changed, "changed")),
	}
	if s.Accepted > 0 {
		lines = append(lines, screen.Muted(screen.Number(s.Accepted)+" more accepted by the baseline"))
	}
	if s.Pushdown {
		lines = append(lines, screen.Muted("compared in the database; a sampled row has its values after the rules"))
	}
	// The title of the bars says it too, if there are bars and it is short.
	if left := leftOut(s); left != "" && (s.IsPerfectMatch() || len(s.Columns) == 0 || len(left) > 40) {
		lines = append(lines, screen.Text(themes.Unchecked, left))
	}
	for _, warning := range s.Warnings {
		lines = append(lines, screen.Text(themes.Failed, warning.String()))
	}
	for _, rule := range s.UnusedRules {
		lines = append(lines,
			screen.Textf(themes.Failed, "rules[%d]: %q selects no column", rule.Rule, cmp.Or(rule.Name, rule.Pattern)))
	}
	for _, note := range s.Notes {
		lines = append(lines, screen.Muted(note))
	}
	return lines
}

func leftOut(s compare.Summary) string {
	var parts []string
	for i, names := range [][]string{s.SourceOnly, s.TargetOnly, s.Ignored} {
		if len(names) > 0 {
			parts = append(parts, strings.Join(names, ", ")+", "+[]string{"source only", "target only", "ignored"}[i])
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "left out: " + strings.Join(parts, "; ")
}
