package ui

import (
	"strings"

	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

const helpColumn = 36

func (e *explorer) showHelp() {
	sections := append(keySections(e.keys), legend()...)
	p := &pane.Pane{Title: "Help"}
	p.Set(pane.Content{Reflow: func(width int) pane.Content {
		return pane.Prose(inColumns(sections, max(1, width/helpColumn))...).Reflow(width)
	}})
	d := e.show(p, 3*helpColumn+4, 0)
	d.opener, d.actions = keys.Help, []keys.Action{keys.Down, keys.Up, keys.Filter}
}

func heading(text string) screen.Line { return screen.Plain(text).Bold() }

func helpLine(term screen.Line, meaning string) screen.Line {
	return screen.Cat(screen.Space(1), term.Fit(max(10, term.Width())), screen.Muted(" "+meaning))
}

func keySections(bindings keys.Map) (sections [][]screen.Line) {
	for i, binding := range bindings {
		if i == 0 || binding.Group != bindings[i-1].Group {
			sections = append(sections, []screen.Line{heading(binding.Group)})
		}
		section := &sections[len(sections)-1]
		if len(binding.Keys()) > 0 {
			*section = append(*section,
				helpLine(screen.Text(themes.Focus, strings.Join(binding.Keys(), " ")), binding.Description))
		}
	}
	return sections
}

func legend() [][]screen.Line {
	verdicts := []screen.Line{heading("Verdicts")}
	for standing, meaning := range []string{
		board.Missing: "table missing", board.Changed: "schema changed",
		board.Unreachable: "unreachable", board.Unreadable: "recording unreadable",
		board.Unchecked: "unchecked: no safe probe", board.Pending: "pending",
		board.Equal: "equal", board.NoSources: "no external sources",
	} {
		verdicts = append(verdicts, helpLine(markOf(board.Standing(standing)), meaning))
	}
	verdicts = append(verdicts, helpLine(newFlag, "changed since last visit"),
		helpLine(screen.Muted("2h"), "drift first seen"))

	changes := []screen.Line{heading("Columns and rows")}
	for _, change := range []sidebyside.Change{
		sidebyside.Dropped, sidebyside.Added, sidebyside.Retyped, sidebyside.Moved,
	} {
		changes = append(changes, helpLine(screen.Text(change.Role, change.Mark).Bold(), change.Word))
	}
	changes = append(changes, helpLine(screen.Text(themes.Retyped, "[18]"), "the part that differs"))

	filters := []screen.Line{heading("Filters")}
	for _, filter := range [][2]string{
		{"text", "rows that hold it"},
		{"!text", "rows that do not"},
		{"is:changed", "rows in that state"},
		{"col:total", "rows with that column"},
	} {
		filters = append(filters, helpLine(screen.Text(themes.Focus, filter[0]), filter[1]))
	}
	return [][]screen.Line{verdicts, changes, filters}
}

// inColumns lays sections out in reading order, in columns of about one height.
func inColumns(sections [][]screen.Line, count int) []screen.Line {
	total := 0
	for _, section := range sections {
		total += len(section) + 1
	}
	var lines []screen.Line
	column, y, done := 0, 0, 0
	for _, section := range sections {
		if next := (done + len(section)/2) * count / total; next > column {
			column, y = next, 0
		}
		for _, line := range section {
			for len(lines) <= y {
				lines = append(lines, nil)
			}
			lines[y] = screen.Cat(lines[y].Fit(column*helpColumn), line)
			y++
		}
		y, done = y+1, done+len(section)+1
	}
	return lines
}
