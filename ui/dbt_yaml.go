package ui

import (
	"context"
	"strings"

	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// showDeclaration proposes to settle the findings of a table of the dbt project at path, in its YAML.
// Where that cannot be done in place, it shows the YAML to paste.
func (e *explorer) showDeclaration(path, name string, notes ...screen.Line) {
	launched := e.opts
	e.propose("Declare", name, func(ctx context.Context) (proposal, error) {
		adoption, err := launched.App.AdoptDBT(ctx, launched.Project, path, name)
		p := proposal{edit: adoption.Edit, copied: adoption.YAML, done: "declared " + name + "; now run dbt parse"}
		p.notes = append(notes, screen.Paragraphs(themes.Unchecked, strings.Join(adoption.Left, "\n"))...)
		if len(adoption.Edit) > 0 && (!adoption.Edit.IsEmpty() || len(adoption.Left) == 0) {
			p.notes = append(p.notes, screen.Muted("driftline reads dbt's manifest, so what the YAML says "+
				"counts once `dbt parse` has run."))
		}
		if adoption.Edit.IsEmpty() {
			p.notes = append(p.notes, screen.Muted("This YAML declares the live columns:"), nil)
			p.notes = append(p.notes, screen.Paragraphs(themes.Text, adoption.YAML)...)
		}
		return p, err
	})
}
