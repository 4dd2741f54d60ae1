package rowgrid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// Title names a row by its key, and says how it differs.
func Title(summary compare.Summary, row compare.Row) screen.Line {
	var parts []string
	for i, key := range row.Key[:min(len(row.Key), len(summary.Keys))] {
		parts = append(parts, summary.Keys[i]+" = "+key.String())
	}
	kind := screen.Text(cmp.Or(changes[row.Kind].Role, themes.Text), string(row.Kind))
	if len(parts) == 0 {
		return kind
	}
	return screen.Dotted(screen.Plain(strings.Join(parts, ", ")), kind)
}

// Detail lists every field of a row in full, with the rule applied. A saved report has no plan.
func Detail(summary compare.Summary, plan compare.Plan, row compare.Row) sidebyside.Table {
	planned := map[string]compare.Column{}
	sourceNames, pairings := map[string]string{}, map[string]string{}
	for _, column := range plan.Compared {
		planned[column.Name] = column
	}
	for _, column := range summary.Columns {
		sourceNames[column.Name] = cmp.Or(column.SourceName, column.Name)
		if column.SourceName != "" {
			pairings[column.Name] = cmp.Or(caveat.NamePairing(summary, column), "as configured")
		}
	}
	table := sidebyside.Table{Left: "source", Right: "target", Notes: "rule", Wrap: true}
	side := func(name string, value *compare.Value) *sidebyside.Cell {
		if value == nil {
			return nil
		}
		return &sidebyside.Cell{Name: name, Text: value.String()}
	}
	for i, key := range row.Key[:min(len(row.Key), len(summary.Keys))] {
		field := sidebyside.Row{Left: side(summary.Keys[i], &key), Right: side(summary.Keys[i], &key), Note: "key"}
		switch row.Kind {
		case compare.Added:
			field.Left = nil
		case compare.Removed:
			field.Right = nil
		}
		table.Rows = append(table.Rows, field)
	}
	for _, cell := range row.Cells {
		sourceName, compared := sourceNames[cell.Column]
		field := sidebyside.Row{
			Left: side(cmp.Or(sourceName, cell.Column), cell.Source), Right: side(cell.Column, cell.Target),
			Changed: cell.Differs, Unjudged: !compared, Note: "left out",
		}
		if compared {
			field.Note = ruleApplied(cell, planned[cell.Column], pairings[cell.Column])
		}
		if field.Left != nil || field.Right != nil {
			table.Rows = append(table.Rows, field)
		}
	}
	return table
}

func ruleApplied(cell compare.Cell, column compare.Column, pairedHow string) string {
	var settings, notes []string
	for _, operand := range []*compare.Operand{column.Source, column.Target} {
		for _, step := range cmp.Or(operand, &compare.Operand{}).Steps {
			if !slices.Contains(settings, string(step.Op)) {
				settings = append(settings, string(step.Op))
			}
		}
	}
	match := column.Match
	for i, limit := range []float64{
		match.AbsoluteTolerance, match.RelativeTolerance, float64(match.MaxLevenshteinDistance),
		match.MinJaroWinklerSimilarity,
	} {
		if limit > 0 {
			name := []string{
				"absolute_tolerance", "relative_tolerance", "max_levenshtein_distance", "min_jaro_winkler_similarity",
			}[i]
			settings = append(settings, fmt.Sprintf("%s %g", name, limit))
		}
	}
	if pairedHow != "" {
		notes = append(notes, "paired "+pairedHow)
	}
	switch text := strings.Join(settings, ", "); {
	case text != "" && column.Rule >= 0:
		notes = append(notes, fmt.Sprintf("rules[%d]: %s", column.Rule, text))
	case text != "":
		notes = append(notes, text)
	case column.Name != "":
		notes = append(notes, "exact")
	}
	if cell.Source != nil && cell.Target != nil && (cell.SourceCompared != nil || cell.TargetCompared != nil) {
		notes = append(notes, fmt.Sprintf("compared %s with %s",
			cmp.Or(cell.SourceCompared, cell.Source), cmp.Or(cell.TargetCompared, cell.Target)))
	}
	return strings.Join(notes, "; ")
}

// Passes applies a filter to a row in memory, as the engine does to those on disk.
func Passes(row compare.Row, filter compare.RowFilter) bool {
	holds := func(value *compare.Value) bool {
		return value != nil && !value.Null &&
			strings.Contains(strings.ToLower(value.Text), strings.ToLower(filter.Text))
	}
	hasText := slices.ContainsFunc(row.Key, func(key compare.Value) bool { return holds(&key) }) ||
		slices.ContainsFunc(row.Cells, func(cell compare.Cell) bool { return holds(cell.Source) || holds(cell.Target) })
	differs := slices.ContainsFunc(row.Cells, func(cell compare.Cell) bool {
		return cell.Differs && cell.Column == filter.Column
	})
	return (filter.Kind == "" || filter.Kind == row.Kind) && (filter.Column == "" || differs) &&
		(filter.Text == "" || hasText != filter.WithoutText)
}
