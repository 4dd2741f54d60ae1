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
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

func (p *rowsPage) showSummary() {
	c := p.current
	p.summary.Title, p.summary.Subtitle, p.summary.Note = "Comparison", nil, nil
	if c == nil {
		p.summary.Show(c, pane.Prose(screen.Muted("nothing is selected")))
		return
	}
	p.summary.Title = cmp.Or(c.tables, c.label, "Comparison")
	if c.tables != "" {
		p.summary.Subtitle = screen.Muted(c.label)
	}
	p.summary.Note = p.progressOf(c)
	var lines []screen.Line
	sides := p.sidesLine(c.Source, c.Target)
	switch {
	case c.whole != nil:
		p.summary.Show(c, p.signOffPage(c.whole))
		return
	case c.onlyIn != "":
		lines = []screen.Line{screen.Cat(verdictBadge(false),
			screen.Plain(" only the "+string(c.onlyIn)+" has a table of this name"))}
	case c.Summary != nil:
		p.showResultSummary(*c.Summary, sides)
		return
	case c.pending():
		lines = []screen.Line{sides, nil, p.progressOf(c), nil, p.e.hint(keys.Cancel, "cancels")}
		p.summary.Note = nil
	case c.Error != nil:
		title := screen.Cat(markOf(board.Unreadable), screen.Text(themes.Failed, " "+plain.Failure(c.Error.Type)).Bold())
		lines = append([]screen.Line{sides, title}, screen.Paragraphs(themes.Text, c.Error.Message)...)
		if c.runnable() {
			lines = append(lines, p.e.retryHint()...)
		}
	case p.e.opts.Saved != nil && c.partOf != nil:
		lines = []screen.Line{sides, screen.Muted("The run stopped before it reached this table.")}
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

// showResultSummary puts the sides and the key beside the verdict where they fit, and otherwise further down.
func (p *rowsPage) showResultSummary(s compare.Summary, sides screen.Line) {
	caveats := caveat.Of(s)
	verdict, key := verdictLine(s, caveats), labelled("key", console.KeyWords(s))
	whole := screen.Join(screen.Space(2), verdict, sides, key)
	rest := summaryLines(s, caveats)
	p.bars.Note = nil
	if p.zoomed || p.e.body().Height < shortestLayout {
		p.bars.Note = whole // the summary is out of sight
	}
	p.summary.Show(p.current, pane.Content{Reflow: func(width int) pane.Content {
		lines := slices.Concat([]screen.Line{whole}, rest)
		if whole.Width() > width {
			lines[0] = screen.Join(screen.Space(2), verdict, key)
			if lines[0].Width() > width {
				lines[0] = verdict
				lines = slices.Insert(lines, 2, key)
			}
			if sides != nil {
				lines = append(lines, sides)
			}
		}
		return pane.Prose(lines...).Reflow(width)
	}})
}

func (p *rowsPage) sidesLine(source, target string) screen.Line {
	if source == "" {
		return nil
	}
	return screen.Cat(screen.Plain(p.e.shortened(source)), screen.Glyph(themes.Muted, " → "),
		screen.Plain(p.e.shortened(target)))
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

// summaryLines have the counts, then the causes, then what the result does not prove.
func summaryLines(s compare.Summary, caveats caveat.List) []screen.Line {
	lines := []screen.Line{countsLine(s)}
	if repeated := console.RepeatedKeyWords(s); repeated != "" {
		lines = append(lines, screen.Cat(screen.Text(themes.Unchecked, "! Repeated keys: "), screen.Plain(repeated)))
	}
	for _, cause := range s.Causes {
		lines = append(lines, screen.Text(themes.Retyped, "~ "+console.CauseLine(cause)))
	}
	for _, c := range caveats.Only(caveat.Lost, caveat.Partial) {
		lines = append(lines, caveatLine(c))
	}
	// The title of the bars says it too, if there are bars and it is short.
	if left := leftOut(s); left != "" && (!hasBars(s) || len(left) > 40) {
		lines = append(lines, screen.Text(themes.Unchecked, "* "+left))
	}
	others := s // what was left out besides columns
	others.SourceOnly, others.TargetOnly, others.Ignored = nil, nil, nil
	for _, c := range caveat.Of(others).Only(caveat.LeftOut) {
		lines = append(lines, caveatLine(c))
	}
	// What bears least on the verdict comes last, where it may take scrolling to see.
	minor := caveats.Only(caveat.Differs, caveat.NotChecked, caveat.Pairing)
	for _, c := range append(caveats.Only(caveat.Filter, caveat.Rule, caveat.Lossy), minor...) {
		lines = append(lines, caveatLine(c))
	}
	if s.Pushdown {
		lines = append(lines, screen.Muted("compared in the database; a sampled row has its values after the rules"))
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

func verdictLine(s compare.Summary, caveats caveat.List) screen.Line {
	line := verdictBadge(s.IsMatch())
	threshold := " threshold " + strconv.FormatFloat(100*s.Threshold, 'g', 10, 64) + "%"
	ratio := screen.Plain(" " + percent(s.MismatchRatio())).Bold()
	switch {
	case s.MismatchRatio() > s.Threshold:
		line = screen.Cat(line, ratio, screen.Muted(" >"+threshold))
	case s.TotalMismatches() > 0:
		line = screen.Cat(line, ratio, screen.Muted(" <="+threshold))
	case !s.IsMatch():
		return screen.Cat(line, screen.Text(themes.Dropped, " "+console.LossWords(console.Losses(s))),
			screen.Muted("; no row differs"))
	case len(caveats) == 0:
		line = screen.Cat(line, screen.Plain(" every row matches"))
	default:
		line = screen.Cat(line, screen.Plain(" what was compared matches"))
	}
	// Where rows differ, the lines below say what was lost.
	if losses := console.LossWords(console.Losses(s)); losses != "" && s.MismatchRatio() <= s.Threshold {
		line = screen.Cat(line, screen.Text(themes.Dropped, "; "+losses))
	}
	return line
}

func labelled(label, text string) screen.Line {
	return screen.Cat(screen.Muted(label+" "), screen.Plain(text))
}

func countsLine(s compare.Summary) screen.Line {
	figure := func(role themes.Role, mark string, n int64, word string) screen.Line {
		if n == 0 {
			role = themes.Muted
		}
		return screen.Text(role, mark+screen.Number(n)+" "+word)
	}
	return screen.Join(screen.Space(2),
		labelled("source", screen.Number(s.SourceRows)), labelled("target", screen.Number(s.TargetRows)),
		figure(themes.Added, "+", s.Added, "added"), figure(themes.Dropped, "-", s.Removed, "removed"),
		figure(themes.Retyped, "~", s.Changed, "changed"))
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
