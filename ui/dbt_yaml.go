package ui

import (
	"context"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// showDeclaration previews the YAML that would declare a live table of the dbt project at path.
func (e *explorer) showDeclaration(path, name string) {
	if !e.online() {
		return
	}
	d, preview := e.showProse("Declare", screen.Muted("reading the live table"))
	preview.Subtitle, preview.Note = screen.Name(themes.Text, name), screen.Muted("a preview: nothing is written")
	ctx, cancel := context.WithCancel(e.ctx)
	d.opener, d.onClose, d.actions = keys.Adopt, cancel, []keys.Action{keys.Copy}
	e.background(func() func() {
		text, err := e.opts.App.DeclareDBT(ctx, e.opts.Project, path, name)
		lines := screen.Paragraphs(themes.Text, text)
		if err != nil {
			lines = screen.Paragraphs(themes.Failed, err.Error())
		}
		return func() { preview.Set(pane.Prose(lines...)) }
	})
}
