package ui

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

func (c *comparison) name() string { return cmp.Or(c.title, c.label) }

// losses counts what the target lost of the structure.
func (c *comparison) losses() int {
	if c.Summary == nil {
		return 0
	}
	return len(console.Losses(*c.Summary))
}

func (c *comparison) standing() board.Standing {
	switch {
	case c.whole != nil:
		return c.whole.standing()
	case c.onlyIn != "":
		return board.Missing
	case c.Error != nil:
		return board.Unreadable
	case c.State() == report.Equal && c.losses() > 0:
		return board.Unchecked
	}
	return standingOfState(c.State())
}

// outcome is a few words for the list.
func (c *comparison) outcome() string {
	switch {
	case c.whole != nil:
		return c.whole.outcome()
	case c.queued:
		return "queued"
	case c.running():
		return "running"
	case c.onlyIn != "":
		return c.oneSidedWords()
	case !c.runnable():
		return "not compared"
	case c.Error != nil:
		return "failed"
	case c.Summary == nil:
		return "not run"
	case c.Summary.TotalMismatches() == 1:
		return "1 differs"
	case c.Summary.TotalMismatches() > 0:
		return screen.Number(c.Summary.TotalMismatches()) + " differ"
	case c.losses() > 0:
		return plain.Count(c.losses(), "loss")
	}
	return "equal"
}

// id tells a row from the tables of other migrations.
func (c *comparison) id() string {
	if c.partOf != nil {
		return c.partOf.scope.Path + "\x00" + c.Path + "\x00" + string(c.onlyIn)
	}
	return c.Path + "\x00"
}

// states are the words by which a filter finds c.
func (c *comparison) states() []string {
	if c.losses() > 0 {
		return append(c.standing().States(), "lost")
	}
	return c.standing().States()
}

func (p *rowsPage) listContent() pane.Content {
	comparisons := slices.Clone(p.comparisons)
	p.listWidth = widestName(comparisons) + wordWidth + 8
	content := pane.Content{
		Len: len(comparisons), Headings: []string{"comparison", "result"},
		ID:      func(i int) string { return comparisons[i].id() },
		Differs: func(i int) bool { return comparisons[i].standing().Differs() },
		Facts: func(i int) pane.Facts {
			c := comparisons[i]
			return pane.Facts{
				Cells: []string{c.name(), c.outcome()}, Search: []string{c.name(), c.label}, Copy: c.Path,
				States:    c.states(),
				HasColumn: func(name string) bool { return c.Summary != nil && columnNamed(c.Summary, name) != "" },
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			c := comparisons[i]
			edge := screen.Text(c.standing().Role(), c.outcome())
			if c.running() {
				edge = p.e.waiting(c.started)
			}
			mark := screen.Cat(markOf(c.standing()), screen.Space(1))
			if c.partOf != nil {
				mark = screen.Cat(screen.Space(2), mark)
			}
			name := screen.Name(themes.Text, c.name()).ClipMiddle(w.Width - edge.Width() - mark.Width() - 1)
			if c.whole != nil {
				name = name.Bold()
			}
			return screen.Spread(screen.Cat(mark, name), edge, w.Width)
		},
		Empty: welcome("No driftline.yaml or veridelta.yaml here", nil, compareTip),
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
