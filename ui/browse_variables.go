package ui

import (
	"os"
	"slices"

	"driftline/catalog"
	"driftline/themes"
	"driftline/ui/internal/secrets"
	"driftline/ui/internal/widget/screen"
)

// variableNotes say which variables a text needs that only this run of the explorer has.
func (p *browsePage) variableNotes(text string) (notes []screen.Line) {
	for _, name := range p.variables.In(text) {
		notes = append(notes, screen.Text(themes.Unchecked, secrets.Advice(name)))
	}
	return notes
}

// notesOn goes above the preview of an edit.
func (p *browsePage) notesOn(edit catalog.Edit) []screen.Line {
	var text []byte
	for _, change := range edit {
		text = append(text, change.After...)
	}
	if notes := p.variableNotes(string(text)); len(notes) > 0 {
		return append(notes, nil)
	}
	return nil
}

func (p *browsePage) noteWritten(edit catalog.Edit) {
	for _, change := range edit {
		if len(p.variables.In(string(change.After))) > 0 && !slices.Contains(p.written, change.Path) {
			p.written = append(p.written, change.Path)
		}
	}
}

// forgetVariables unsets them all, and tells the command which the files that were written still need.
func (p *browsePage) forgetVariables() {
	var text []byte
	for _, path := range p.written {
		content, _ := os.ReadFile(path) // one that was undone needs nothing
		text = append(text, content...)
	}
	if needed := p.variables.In(string(text)); len(needed) > 0 && p.e.opts.OnQuit != nil {
		p.e.opts.OnQuit(needed)
	}
	p.variables.Keep()
}
