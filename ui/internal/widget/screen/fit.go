package screen

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"driftline/themes"
)

// ellipsis is no variable, since measuring it would slow the start of every command.
func ellipsis() Line { return Glyph(themes.Muted, "…") }

// split cuts l after at most width cells, and reads no further. used is the width of head.
func (l Line) split(width int) (head, tail Line, used int) {
	for i, s := range l {
		if used+s.cells <= width {
			used += s.cells
			continue
		}
		for at, taken := 0, 0; at < len(s.text); {
			cluster, cells := ansi.FirstGraphemeCluster(s.text[at:], method())
			if used+cells > width {
				return append(l[:i:i], span{s.text[:at], taken, s.look}), Cat(Line{
					{s.text[at:], s.cells - taken, s.look},
				}, l[i+1:]), used
			}
			at, taken, used = at+len(cluster), taken+cells, used+cells
		}
	}
	return l, nil, used
}

// firstWidth is that of the first grapheme of a tail.
func (l Line) firstWidth() int {
	_, cells := ansi.FirstGraphemeCluster(l[0].text, method())
	return cells
}

// Clip shortens l to width, ending in an ellipsis if anything was cut.
func (l Line) Clip(width int) Line {
	if width <= 0 {
		return nil
	}
	if l.Width() <= width {
		return l
	}
	head, _, _ := l.split(width - 1)
	return Cat(head, ellipsis())
}

// ClipMiddle shortens l to width and keeps both ends, where long names tend to differ.
func (l Line) ClipMiddle(width int) Line {
	full := l.Width()
	if full <= width || width < 5 {
		return l.Clip(width)
	}
	head, _, used := l.split((width - 1) / 2)
	return Cat(head, ellipsis(), l.Skip(full-(width-1-used)))
}

// ClipStart shortens l to width and keeps its end.
func (l Line) ClipStart(width int) Line {
	if full := l.Width(); full > width && width > 0 {
		return Cat(ellipsis(), l.Skip(full-width+1))
	}
	return l.Clip(width)
}

// Skip drops the first cells of l. What is left of a wide character becomes spaces.
func (l Line) Skip(cells int) Line {
	_, tail, used := l.split(cells)
	if tail != nil && used < cells {
		wide := tail.firstWidth()
		_, tail, _ = tail.split(wide)
		return Cat(Space(used+wide-cells), tail)
	}
	return tail
}

// Fit clips or pads l to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return Cat(l, Space(width-l.Width()))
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

// hanging matches what the later lines of a wrapped one stand clear of: its indent, and its mark.
var hanging = regexp.MustCompile(`^ *(?:[-+~*!=] )?`)

// Wrap breaks l into lines of at most width, after a space where it can, and
// repeats its indent. No character is lost.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2)
	start, _, _ := l.split(width / 2)
	indent := len(hanging.FindString(start.String()))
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
			head, tail, _ = l.split(cellsOf(text[:space+1]))
		}
		if head.Width() == 0 { // one grapheme is wider than the line
			head, tail, _ = l.split(tail.firstWidth())
		}
		lines = append(lines, Cat(Space(lead), head))
		l = tail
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
