package ui

import (
	"context"
	"slices"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A dialog is a page over the view.
type dialog struct {
	pageState
	// opener, if set, is the action that opened the dialog. It closes it too.
	opener  keys.Action
	place   func(area screen.Rect) []placed
	onSync  func()
	onKey   map[keys.Action]func()
	onClose func()
	actions []keys.Action
	// labels are the dialog's own words for some actions.
	labels map[keys.Action]string
	// field, if set, takes the keys that type.
	field *field
	// isMenu is set if each row does something, so that one click is enough.
	isMenu bool
}

func (d *dialog) layout(area screen.Rect) []placed { return d.place(area) }
func (d *dialog) hints() []keys.Action             { return append([]keys.Action{keys.Back}, d.actions...) }

func (d *dialog) words(action keys.Action) string { return d.labels[action] }

func (d *dialog) act(action keys.Action) bool {
	do, ok := d.onKey[action]
	if ok {
		do()
	}
	return ok
}

func (d *dialog) sync() {
	if d.onSync != nil {
		d.onSync()
	}
}

// dialogArea leaves a margin of the view around a dialog, where there is room for one.
func dialogArea(area screen.Rect, width, height int) screen.Rect {
	if area.Width >= wideLayout {
		width = min(width, area.Width-8)
	} else if area.Width-width <= 8 { // a sliver of the view at each side would only be noise
		width = area.Width
	}
	if area.Height >= 32 {
		height = min(height, area.Height-2)
	}
	return area.Centered(width, height)
}

// show opens a dialog of one pane, as tall as its content.
func (e *explorer) show(p *pane.Pane, width, headerLines int) *dialog {
	d := &dialog{actions: []keys.Action{keys.Filter, keys.Copy}, place: func(area screen.Rect) []placed {
		p.FitWidth(dialogArea(area, width, 0).Width)
		return []placed{{p, dialogArea(area, width, max(p.Unfiltered(), 2)+headerLines+borders)}}
	}}
	e.dialogs = append(e.dialogs, d)
	return d
}

func (e *explorer) showProse(title string, lines ...screen.Line) (*dialog, *pane.Pane) {
	p := &pane.Pane{Title: title}
	p.Set(pane.Prose(lines...))
	return e.show(p, 96, 0), p
}

// tell shows a message, which enter closes too.
func (e *explorer) tell(title string, lines ...screen.Line) *dialog {
	d, _ := e.showProse(title, lines...)
	d.onKey = map[keys.Action]func(){keys.Open: e.closeDialog}
	return d
}

func (e *explorer) closeDialog() { e.closeDialogs(max(0, len(e.dialogs)-1)) }

// closeDialogs closes all but the lowest few.
func (e *explorer) closeDialogs(keep int) {
	for _, open := range e.dialogs[keep:] {
		if open.onClose != nil {
			open.onClose()
		}
	}
	e.dialogs = slices.Delete(e.dialogs, keep, len(e.dialogs))
}

// await keeps a dialog open while work runs, and shows its error there. Closing the dialog cancels the work.
// What work returns is run once the dialog has closed.
func (e *explorer) await(ctx context.Context, title, doing string, work func(context.Context) (func(), error)) {
	waiting := e.tell(title, screen.Muted(doing))
	ctx, cancel := context.WithCancel(ctx)
	waiting.onClose = cancel
	e.background(func() func() {
		then, err := work(ctx)
		return func() {
			if ctx.Err() != nil {
				return
			}
			e.closeDialogs(0)
			if err != nil {
				e.tell(title, screen.Paragraphs(themes.Failed, plain.Message(err))...)
				return
			}
			then()
		}
	})
}
