package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"driftline/themes"
)

var ellipsis = Glyph(themes.Muted, "…")

// split cuts l after at most width cells, and reads no further. used is the width of head.
func (l Line) split(width int) (head, tail Line, used int) {
	for i, s := range l {
		for at := 0; at < len(s.text); {
			size, cells := 1, 1
			if s.text[at] >= 0x80 || at+1 < len(s.text) && s.text[at+1] >= 0x80 {
				cluster, clusterCells := ansi.FirstGraphemeCluster(s.text[at:], ansi.GraphemeWidth)
				size, cells = len(cluster), clusterCells
			}
			if used+cells > width {
				return append(slices.Clone(l[:i]), span{s.text[:at], s.look}), Cat(Line{{s.text[at:], s.look}}, l[i+1:]), used
			}
			at, used = at+size, used+cells
		}
	}
	return l, nil, used
}

// Clip shortens l to width, ending in an ellipsis if anything was cut.
func (l Line) Clip(width int) Line {
	if width <= 0 {
		return nil
	}
	if _, tail, _ := l.split(width); tail == nil {
		return l
	}
	head, _, _ := l.split(width - 1)
	return Cat(head, ellipsis)
}

// ClipMiddle shortens l to width and keeps both ends, where long names tend to differ.
func (l Line) ClipMiddle(width int) Line {
	full := l.Width()
	if full <= width || width < 5 {
		return l.Clip(width)
	}
	head, _, used := l.split((width - 1) / 2)
	return Cat(head, ellipsis, l.Skip(full-(width-1-used)))
}

// ClipStart shortens l to width and keeps its end.
func (l Line) ClipStart(width int) Line {
	if full := l.Width(); full > width && width > 0 {
		return Cat(ellipsis, l.Skip(full-width+1))
	}
	return l.Clip(width)
}

// Skip drops the first cells of l. Half of a wide character becomes a space.
func (l Line) Skip(cells int) Line {
	_, tail, used := l.split(cells)
	if tail != nil && used < cells {
		_, tail, _ = tail.split(2)
		return Cat(Space(1), tail)
	}
	return tail
}

// Fit clips or pads l to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	_, _, used := l.split(width)
	return Cat(l, Space(width-used))
}

// FitRight is Fit with the padding in front.
func (l Line) FitRight(width int) Line {
	l = l.Clip(width)
	return Cat(Space(width-l.Width()), l)
}

// Spread puts left and right at the two ends of width. Left gives way.
func Spread(left, right Line, width int) Line {
	right = right.Clip(width)
	if len(right) == 0 {
		return left.Fit(width)
	}
	room := width - right.Width()
	return Cat(left.Clip(room-1).Fit(room), right)
}

// Wrap breaks l into lines of at most width, after a space where it can, and
// repeats its indent. No character is lost.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2)
	start, _, _ := l.split(width / 2)
	indent := len(start.String()) - len(strings.TrimLeft(start.String(), " "))
	if width-indent < 2 {
		indent = 0
	}
	var lines []Line
	for lead := 0; ; lead = indent {
		head, tail, _ := l.split(width - lead)
		if tail == nil {
			return append(lines, Cat(Space(lead), head))
		}
		text := head.String()
		if space := strings.LastIndex(text, " "); space > indent {
			head, tail, _ = l.split(ansi.StringWidth(text[:space+1]))
		}
		if head.Width() == 0 { // one grapheme is wider than the line
			return append(lines, l.Clip(width))
		}
		lines, l = append(lines, Cat(Space(lead), head)), tail
	}
}

// WrapAll wraps each of lines.
func WrapAll(lines []Line, width int) []Line {
	var wrapped []Line
	for _, line := range lines {
		wrapped = append(wrapped, line.Wrap(width)...)
	}
	return wrapped
}

// Overlay returns l with over written on it, from cell x.
func (l Line) Overlay(x int, over Line) Line {
	head, _, used := l.split(x)
	return Cat(head, Space(x-used), over, l.Skip(x+over.Width()))
}

// Bar draws part of whole in width cells. Any part above zero leaves a mark.
func Bar(role themes.Role, part, whole int64, width int) Line {
	filled := 0
	if part > 0 {
		filled = min(width, max(1, int(float64(width)*float64(part)/float64(max(whole, 1)))))
	}
	return Cat(Glyph(role, strings.Repeat("■", filled)), Glyph(themes.Border, strings.Repeat("·", width-filled)))
}
