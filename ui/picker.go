package ui

import (
	"slices"
	"strconv"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A picker asks for one of some choices, or for several.
type picker struct {
	title, subject string
	choices        []choice
	// many lets the user mark several. marked has their places among the choices, in the order of marking.
	many   bool
	marked []int
	// picked gets the marked choices, or else the one under the cursor, once the picker has closed.
	picked func(places []int)
}

// A choice is one row of a picker.
type choice struct {
	name, note string
	// alone is set on one that cannot be marked, and that stands for all the marks when it is picked.
	alone bool
}

// pick opens a picker.
func (e *explorer) pick(p *picker) {
	list := &pane.Pane{Title: p.title, Subtitle: screen.Plain(p.subject), Note: e.hint(keys.Open, "chooses")}
	list.Set(p.content())
	d := e.show(list, 72, 0)
	d.actions, d.labels = []keys.Action{keys.Open, keys.Filter}, map[keys.Action]string{keys.Open: "choose"}
	d.onKey = map[keys.Action]func(){keys.Open: func() {
		at, ok := list.Selected()
		places := p.marked
		if ok && (len(places) == 0 || p.choices[at].alone) {
			places = []int{at}
		}
		if len(places) > 0 {
			e.closeDialog()
			p.picked(places)
		}
	}}
	if !p.many {
		return
	}
	list.Note = screen.Dotted(e.hint(keys.Mark, "marks several"), list.Note)
	d.actions = append(d.actions, keys.Mark)
	d.onKey[keys.Mark] = func() {
		if at, ok := list.Selected(); ok && !p.choices[at].alone {
			p.toggle(at)
		}
	}
}

func (p *picker) toggle(at int) {
	if nth := slices.Index(p.marked, at); nth >= 0 {
		p.marked = slices.Delete(p.marked, nth, nth+1)
	} else {
		p.marked = append(p.marked, at)
	}
}

func (p *picker) content() pane.Content {
	width := 0
	for _, c := range p.choices {
		width = max(width, screen.Name(themes.Text, c.name).Width())
	}
	return pane.Content{
		Len: len(p.choices), Headings: []string{"choice", "note"},
		Empty: []screen.Line{screen.Muted("there is nothing to choose from")},
		Facts: func(i int) pane.Facts {
			return pane.Facts{Cells: []string{p.choices[i].name, p.choices[i].note}, Copy: p.choices[i].name}
		},
		Line: func(i int, w pane.Window) screen.Line {
			name := screen.Name(themes.Text, p.choices[i].name).Fit(min(width, w.Width*2/3))
			return screen.Cat(p.mark(i), name, screen.Space(2), screen.Muted(p.choices[i].note))
		},
	}
}

func (p *picker) mark(at int) screen.Line {
	switch nth := slices.Index(p.marked, at); {
	case !p.many:
		return nil
	case p.choices[at].alone:
		return screen.Space(4)
	case nth >= 0:
		return screen.Text(themes.Focus, "["+strconv.Itoa(nth+1)+"] ").Bold()
	}
	return screen.Muted("[ ] ")
}
