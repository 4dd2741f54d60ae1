package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// hasBars reports whether a result counts mismatches by column. Rows that are compared whole have none.
func hasBars(s compare.Summary) bool {
	return s.TotalMismatches() > 0 && len(s.Keys) > 0 && len(s.Columns) > 0
}

func (p *rowsPage) showBars() {
	p.columns = slices.Clone(p.result.Columns)
	slices.SortStableFunc(p.columns, func(a, b compare.ColumnSummary) int {
		if p.order == board.ByName {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(b.Mismatches, a.Mismatches)
	})
	p.bars.Show(p.current, p.barsContent())
}

// barsContent draws a bar for each compared column, scaled to the worst.
func (p *rowsPage) barsContent() pane.Content {
	c, summary, columns := p.current, p.result, p.columns
	p.bars.Subtitle = nil
	if left := leftOut(*summary); left != "" {
		p.bars.Subtitle = screen.Text(themes.Unchecked, "("+left+")")
	}
	var worst int64
	nameWidth, remarkWidth := 0, 0
	for _, column := range columns {
		worst = max(worst, column.Mismatches)
		nameWidth = max(nameWidth, screen.Name(themes.Text, column.Name).Width())
		remarkWidth = max(remarkWidth, screen.Plain(c.remarkOn(column)).Width())
	}
	countWidth := len(screen.Number(worst))
	const shortestBar, longestBar = 6, 24 // a bar gives way to the remarks
	const shareWidth, gap = len("00.00%"), 2
	share := func(column compare.ColumnSummary) string {
		return percent(float64(column.Mismatches) / float64(max(summary.SourceRows, 1)))
	}
	return pane.Content{
		Len: len(columns), Headings: []string{"column", "mismatches", "share", "note"},
		Empty:   []screen.Line{screen.Muted(" only keys were compared")},
		ID:      func(i int) string { return columns[i].Name + "\x00" },
		Differs: func(i int) bool { return columns[i].Mismatches > 0 },
		Facts: func(i int) pane.Facts {
			column, state := columns[i], "equal"
			if column.Mismatches > 0 {
				state = "changed"
			}
			return pane.Facts{
				Cells:  []string{column.Name, screen.Number(column.Mismatches), share(column), c.remarkOn(column)},
				Search: []string{column.Name}, Copy: column.Name, States: []string{state},
				HasColumn: func(name string) bool { return strings.EqualFold(name, column.Name) },
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			column, role, width := columns[i], themes.Text, min(nameWidth, w.Width/3)
			if column.Mismatches == 0 {
				role = themes.Muted
			}
			spare := w.Width - width - countWidth - shareWidth - remarkWidth - 4*gap
			barWidth := min(longestBar, w.Width/6, max(spare, shortestBar))
			return screen.Join(screen.Space(gap),
				screen.Name(role, column.Name).ClipMiddle(width).Fit(width),
				screen.Bar(themes.Retyped, column.Mismatches, worst, barWidth),
				screen.Text(role, screen.Number(column.Mismatches)).FitRight(countWidth),
				screen.Muted(share(column)).FitRight(shareWidth),
				screen.Muted(c.remarkOn(column)))
		},
	}
}

func (c *comparison) remarkOn(column compare.ColumnSummary) string {
	var remarks []string
	advice := cmp.Or(c.findings[column.Name], column.Hint)
	for _, cause := range c.Summary.Causes {
		if cause.Column != column.Name {
			continue
		}
		remarks = append(remarks, console.CauseWords(cause))
		if cause.Kind == compare.CauseTruncated || cause.Kind == compare.CauseRounded {
			advice = column.Hint // a rule that would forgive lost data is shown only on request
		}
	}
	if column.SourceName != "" {
		how := cmp.Or(caveat.NamePairing(*c.Summary, column), "as configured")
		remarks = append(remarks, "paired with "+column.SourceName+" "+how)
	}
	if column.LargestGap > 0 {
		remarks = append(remarks, "max delta "+strconv.FormatFloat(column.LargestGap, 'g', 6, 64))
	}
	if advice != "" {
		remarks = append(remarks, advice)
	}
	return strings.Join(remarks, "; ")
}
