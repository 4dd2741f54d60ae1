package ui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"driftline/themes"
	"driftline/ui/internal/finder"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

const paletteWidth, paletteHeight = 88, 24

// A paletteRow is an item, or an action with its key.
type paletteRow struct {
	item
	key string
}

// A palette finds any action or item by a few of its letters, and runs it or goes to it.
type palette struct {
	e       *explorer
	list    pane.Pane
	input   textinput.Model
	choices []paletteRow
	targets []finder.Target
	matches []finder.Match
}

func (e *explorer) showPalette() {
	p := &palette{e: e, input: newInput(), choices: e.choices()}
	p.list.Title = "Find an action or an item"
	p.input.Focus()
	p.targets = make([]finder.Target, len(p.choices))
	for i, c := range p.choices {
		p.targets[i] = finder.Target{Name: plain.Name(c.name), Detail: c.kind}
	}
	p.search()
	e.dialogs = append(e.dialogs, &dialog{
		opener: keys.Palette, isMenu: true, place: p.place,
		onKey: map[keys.Action]func(){keys.Open: p.choose},
		field: &field{take: p.take, line: p.prompt, enter: "choose", escape: "close"},
	})
}

// choices are in the order that an empty palette shows, which also settles ties:
// what works here, the other actions, the items of this view, those of the others, and the themes.
func (e *explorer) choices() (choices []paletteRow) {
	for _, offer := range e.offers() {
		if offer.Action != keys.Palette && offer.Action != keys.ForceQuit {
			choices = append(choices, e.actionChoice(offer))
		}
	}
	add := func(v view) {
		if lister, ok := v.(itemLister); ok {
			for _, found := range lister.paletteItems() {
				choices = append(choices, paletteRow{item: found})
			}
		}
	}
	add(e.view)
	for _, other := range e.views() {
		if other != e.view {
			add(other)
		}
	}
	for _, name := range themes.Names(e.looks.dir) {
		choices = append(choices, paletteRow{item: item{name: name, kind: "theme", open: func() { e.useTheme(name) }}})
	}
	return choices
}

func (e *explorer) actionChoice(o offer) paletteRow {
	c := paletteRow{key: o.Help().Key}
	c.name, c.kind = strings.ReplaceAll(string(o.Action), "_", " "), o.Description
	if where := onlyFor[o.Action]; where != "" && !o.here {
		c.kind = "for " + where
	}
	if c.kind == c.name {
		c.kind = ""
	}
	c.open = func() { e.do(o.Action) }
	return c
}

// place lets the list shrink from below, so that the prompt stays where it is.
func (p *palette) place(area screen.Rect) []placed {
	const promptLines = 2
	box := dialogArea(area, max(paletteWidth, area.Width/2), max(paletteHeight, area.Height*2/3))
	box.Height = min(box.Height, max(len(p.matches), 1)+promptLines+borders)
	return []placed{{&p.list, box}}
}

func (p *palette) take(msg tea.Msg) {
	press, _ := msg.(tea.KeyPressMsg)
	switch press.Keystroke() {
	case "enter":
		p.choose()
	case "esc":
		p.e.closeDialog()
	case "down", "tab", "ctrl+n":
		p.list.Move(1)
	case "up", "shift+tab", "ctrl+p":
		p.list.Move(-1)
	case "pgdown":
		p.list.Move(p.list.PageSize())
	case "pgup":
		p.list.Move(-p.list.PageSize())
	default:
		before := p.input.Value()
		if p.input, _ = p.input.Update(msg); p.input.Value() != before {
			p.search()
		}
	}
}

func (p *palette) choose() {
	if at, ok := p.list.Selected(); ok {
		p.e.closeDialog()
		p.choices[p.matches[at].Index].open()
		p.e.visit()
	}
}

func (p *palette) search() {
	query := p.input.Value()
	p.matches = finder.Find(query, p.targets)
	const measured = 200 // measuring more rows would slow the frame
	nameWidth := 20
	for _, match := range p.matches[:min(len(p.matches), measured)] {
		nameWidth = max(nameWidth, screen.Plain(p.targets[match.Index].Name).Width())
	}
	p.list.Show(query, pane.Content{
		Len: len(p.matches), Empty: []screen.Line{screen.Muted(" nothing has those letters in that order")},
		Header: func(w pane.Window) []screen.Line {
			prompt, _ := p.prompt(w.Width)
			return []screen.Line{prompt, screen.Glyph(themes.Border, strings.Repeat("─", w.Width))}
		},
		Line: func(i int, w pane.Window) screen.Line {
			return p.line(p.matches[i].Index, min(nameWidth, w.Width*2/3), w.Width)
		},
	})
}

func (p *palette) line(index, nameWidth, width int) screen.Line {
	c, target := p.choices[index], p.targets[index]
	mark := screen.Space(1)
	if c.mark != nil {
		mark = c.mark()
	}
	var name screen.Line
	for text, matched := range finder.Parts(p.input.Value(), target.Name) {
		if matched {
			name = append(name, screen.Text(themes.Focus, text).Bold()...)
		} else {
			name = append(name, screen.Plain(text)...)
		}
	}
	left := screen.Cat(mark, screen.Space(1), name.ClipMiddle(nameWidth).Fit(nameWidth+2), screen.Muted(c.kind))
	return screen.Spread(left, screen.Text(themes.Focus, c.key).Bold(), width)
}

func (p *palette) prompt(width int) (line screen.Line, cursor int) {
	return inputLine(": ", p.input.Value(), p.input.Position(), width)
}
