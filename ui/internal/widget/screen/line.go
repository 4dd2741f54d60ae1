// Package screen composes a frame from lines of text that carry roles. It
// measures in cells, cuts between graphemes and escapes all that it is given.
package screen

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"driftline/themes"
	"driftline/ui/internal/output/plain"
)

// A Line is one row of styled text. Its methods return copies.
type Line []span

type span struct {
	text  string
	cells int
	look  look
}

func lineOf(text string, k look) Line { return Line{{text, cellsOf(text), k}} }

type look struct {
	role                    themes.Role
	bold, reverse, selected bool
	glyph                   bool // decoration, which has an ASCII form
	link                    string
}

// Text returns text in a role, with control and hidden characters spelled out.
func Text(role themes.Role, text string) Line {
	if text == "" {
		return nil
	}
	return lineOf(plain.Escape(text), look{role: role})
}

// Textf is Text with a format.
func Textf(role themes.Role, format string, args ...any) Line {
	return Text(role, fmt.Sprintf(format, args...))
}

// Plain returns ordinary text.
func Plain(text string) Line { return Text(themes.Text, text) }

// Muted returns secondary text.
func Muted(text string) Line { return Text(themes.Muted, text) }

// Name returns a user's name for something, quoted if it has a space at an edge.
func Name(role themes.Role, name string) Line { return Text(role, plain.Name(name)) }

// Glyph returns decoration, such as a border, which an ASCII terminal gets in another form.
func Glyph(role themes.Role, glyphs string) Line {
	return lineOf(glyphs, look{role: role, glyph: true})
}

// Divider parts two columns. It is made late, since measuring the first glyph would cost every command a millisecond.
var Divider = sync.OnceValue(func() Line { return Glyph(themes.Border, " │ ") })

// Space returns n blank cells.
func Space(n int) Line { return Plain(strings.Repeat(" ", max(n, 0))) }

// Paragraphs returns a line for each of text's.
func Paragraphs(role themes.Role, text string) []Line {
	var lines []Line
	for line := range strings.Lines(text) {
		lines = append(lines, Text(role, strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// Cat puts lines end to end.
func Cat(parts ...Line) Line { return slices.Concat(parts...) }

// Join puts a separator between the parts that are not empty.
func Join(separator Line, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, separator...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Dotted joins the parts with a dot between them.
func Dotted(parts ...Line) Line { return Join(Glyph(themes.Muted, " · "), parts...) }

// Bold returns l in bold.
func (l Line) Bold() Line { return l.restyled(func(k *look) { k.bold = true }) }

// Badge returns l as a padded block of its own colour.
func (l Line) Badge() Line {
	if len(l) == 0 {
		return nil
	}
	pad := Text(l[0].look.role, " ")
	return Cat(pad, l, pad).Reversed()
}

// Reversed returns l in bold, on its own colour.
func (l Line) Reversed() Line { return l.restyled(func(k *look) { k.bold, k.reverse = true, true }) }

// Selected returns l as the cursor's row.
func (l Line) Selected() Line { return l.restyled(func(k *look) { k.selected = true }) }

// Faded returns l as the backdrop of a dialog. Its text can still be read, and no longer clicked.
func (l Line) Faded() Line {
	return l.restyled(func(k *look) {
		*k = look{role: themes.Muted, glyph: k.glyph}
		if k.glyph {
			k.role = themes.Border
		}
	})
}

// Linked returns l with the name of what a click on it does.
func (l Line) Linked(link string) Line { return l.restyled(func(k *look) { k.link = link }) }

// LinkAt returns the link at a cell, or "".
func (l Line) LinkAt(x int) string {
	for _, s := range l {
		if x < s.cells {
			return s.look.link
		}
		x -= s.cells
	}
	return ""
}

func (l Line) restyled(change func(*look)) Line {
	l = slices.Clone(l)
	for i := range l {
		change(&l[i].look)
	}
	return l
}

// String returns the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Width counts cells.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.cells
	}
	return width
}
