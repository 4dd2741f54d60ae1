package screen

import (
	"strings"

	"charm.land/lipgloss/v2"

	"driftline/themes"
)

// A Rect is an area of the terminal, in cells.
type Rect struct{ X, Y, Width, Height int }

// Contains reports whether a cell lies in r.
func (r Rect) Contains(x, y int) bool {
	return x >= r.X && x < r.X+r.Width && y >= r.Y && y < r.Y+r.Height
}

// CutTop divides r below its first rows.
func (r Rect) CutTop(height int) (top, rest Rect) {
	return Rect{r.X, r.Y, r.Width, height}, Rect{r.X, r.Y + height, r.Width, r.Height - height}
}

// CutLeft divides r after its first columns.
func (r Rect) CutLeft(width int) (left, rest Rect) {
	return Rect{r.X, r.Y, width, r.Height}, Rect{r.X + width, r.Y, r.Width - width, r.Height}
}

// Centered returns the middle of r, at most width by height.
func (r Rect) Centered(width, height int) Rect {
	width, height = min(width, r.Width), min(height, r.Height)
	return Rect{r.X + (r.Width-width)/2, r.Y + (r.Height-height)/2, width, height}
}

// A Box is a bordered panel with labels in its top and bottom edges.
type Box struct {
	Title, Note, Count Line
	Body               []Line
	// Focused boxes have a heavier border, so that focus needs no colour.
	Focused bool
	// The scrollbar's thumb covers these rows of the body.
	ThumbFrom, ThumbTo int
}

// Lines draws b at exactly this size.
func (b Box) Lines(width, height int) []Line {
	border, role := lipgloss.RoundedBorder(), themes.Border
	if b.Focused {
		border, role = lipgloss.ThickBorder(), themes.Focus
	}
	edge := func(left, fill, right string, start, end Line) Line {
		room := width - 4
		end = padded(end.Clip(room - 2))
		start = padded(start.Clip(room - end.Width() - 2))
		gap := strings.Repeat(fill, max(0, room-start.Width()-end.Width()))
		return Cat(Glyph(role, left+fill), start, Glyph(role, gap), end, Glyph(role, fill+right))
	}
	lines := append(make([]Line, 0, height), edge(border.TopLeft, border.Top, border.TopRight, b.Title, nil))
	for y := range height - 2 {
		var body Line
		if y < len(b.Body) {
			body = b.Body[y]
		}
		right := border.Right
		if y >= b.ThumbFrom && y < b.ThumbTo {
			right = "█"
		}
		lines = append(lines, Cat(Glyph(role, border.Left), body.Fit(width-2), Glyph(role, right)))
	}
	return append(lines, edge(border.BottomLeft, border.Bottom, border.BottomRight, b.Note, b.Count))
}

func padded(label Line) Line {
	if len(label) == 0 {
		return nil
	}
	return Cat(Space(1), label, Space(1))
}

// Place writes lines on frame, with their top left corner at that of area.
func Place(frame []Line, area Rect, lines []Line) {
	for y, line := range lines {
		frame[area.Y+y] = frame[area.Y+y].Overlay(area.X, line)
	}
}
