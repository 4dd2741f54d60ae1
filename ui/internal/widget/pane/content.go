package pane

import (
	"strings"

	"driftline/ui/internal/widget/screen"
)

// A Window is the room in which rows are drawn.
type Window struct {
	Width, Height int
	// Left counts the steps scrolled sideways.
	Left int
}

// Content is what a pane lists. Only the rows on screen are ever drawn.
// All but Len and Line may be left out.
type Content struct {
	Len  int
	Line func(i int, w Window) screen.Line
	// ID lets the cursor follow its row when the content is replaced.
	ID       func(i int) string
	Differs  func(i int) bool
	Facts    func(i int) Facts
	Headings []string
	// Continues marks the later lines of a row that takes several.
	Continues func(i int) bool

	// Header stays above the rows.
	Header func(w Window) []screen.Line
	// Finish may draw over the rows and the blank lines after them.
	Finish func(body []screen.Line, w Window)
	// MaxLeft says how many steps there are to scroll sideways.
	MaxLeft func(width int) int
	// Empty says why there are no rows.
	Empty []screen.Line

	// Prose scrolls without a cursor.
	Prose bool
	// Paged content has been filtered by its owner, and may be too long to walk.
	Paged bool
	// Uncut, if set, gives the content with nothing cut short, if that takes at most so many lines.
	Uncut func(height int) (_ Content, fits bool)
	// Reflow, if set, stands for all the rest: it makes the content for a width.
	Reflow func(width int) Content
}

// Prose returns content that wraps to its pane. Copying gives all of it.
func Prose(lines ...screen.Line) Content {
	whole := make([]string, len(lines))
	for i, line := range lines {
		whole[i] = line.String()
	}
	text := strings.Join(whole, "\n")
	var latest []screen.Line
	latestWidth := -1
	return Content{Reflow: func(width int) Content {
		if width != latestWidth {
			latest, latestWidth = screen.WrapAll(lines, width), width
		}
		wrapped := latest
		return Content{
			Len: len(wrapped), Prose: true,
			Line:  func(i int, _ Window) screen.Line { return wrapped[i] },
			Facts: func(i int) Facts { return Facts{Cells: []string{wrapped[i].String()}, Copy: text} },
		}
	}}
}
