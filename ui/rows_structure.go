package ui

import (
	"slices"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// fillStructure shows a comparison's two structures side by side, from its first difference.
// With inFull, a declaration takes as many lines as it needs.
func fillStructure(structure *pane.Pane, summary *compare.Summary, inFull bool) {
	table := sidebyside.Table{Left: "source", Right: "target", Wrap: inFull}
	for _, row := range summary.Outline {
		table.Rows = append(table.Rows, structureRow(row))
		if row.Kind != "" {
			table.Notes = "finding"
		}
	}
	structure.Title, structure.Note = "Structure", nil
	if losses := console.LossWords(console.Losses(*summary)); losses != "" {
		structure.Note = screen.Text(themes.Dropped, losses)
	}
	structure.Show(summary, table.Content())
	if !structure.Touched() {
		structure.SuggestDifference()
	}
}

// structureRow marks a row only if it has a finding: two engines spell one type differently.
func structureRow(row compare.OutlineRow) sidebyside.Row {
	side := func(name, text string) *sidebyside.Cell {
		if name == "" && text == "" {
			return nil
		}
		return &sidebyside.Cell{Name: name, Text: text}
	}
	drawn := sidebyside.Row{
		Left: side(row.Name, row.Source), Right: side(row.TargetName, row.Target),
		Changed: row.Kind != "", Unjudged: row.Kind == "", Note: caveat.FindingWords(row.Kind),
	}
	if drawn.Left == nil && drawn.Right == nil {
		drawn.Left = &sidebyside.Cell{}
	}
	if row.Kind == compare.NotNullLost || row.Kind == compare.NotNullAdded {
		drawn.Ending = "not null"
	}
	if row.Constraint != "" { // several constraints have one name, their kind
		drawn.ID = row.Name + row.TargetName + "\x00" + row.Source + "\x00" + row.Target
	}
	return drawn
}

// showStructure opens the structure over the view.
func (p *rowsPage) showStructure() {
	if p.result == nil {
		p.e.say("select a comparison that has run")
		return
	}
	if len(p.result.Outline) == 0 {
		p.e.say("no structure was compared: both sides must declare one")
		return
	}
	structure := &pane.Pane{Subtitle: screen.Name(themes.Text, p.current.name())}
	fillStructure(structure, p.result, true)
	d := p.e.show(structure, 160, 1)
	d.opener = keys.Structure
	d.actions = []keys.Action{keys.NextDifference, keys.OnlyDifferences, keys.Filter, keys.Copy, keys.CopyView}
}

// withStructureHint offers the structure second among a footer's actions, if there is one to show.
func (p *rowsPage) withStructureHint(actions ...keys.Action) []keys.Action {
	if p.result == nil || len(p.result.Outline) == 0 {
		return actions
	}
	return slices.Insert(actions, 1, keys.Structure)
}
