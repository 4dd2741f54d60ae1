package console

import (
	"fmt"

	"driftline/model"
	"driftline/ui/internal/output/plain"
)

// ColumnChanges has a line for each column that was dropped, added, retyped or moved, marked as in the explorer.
func ColumnChanges(before, after model.Schema) []string {
	var lines []string
	add := func(mark string, column model.Column, rest string) {
		lines = append(lines, mark+" "+plain.Name(column.Name)+" "+plain.Escape(column.Type.String()+rest))
	}
	for _, pair := range model.Align(before, after) {
		var move string
		if pair.Moved {
			move = fmt.Sprintf(" (moved from %d to %d)", pair.Expected+1, pair.Live+1)
		}
		switch {
		case pair.Dropped():
			add("-", before[pair.Expected], "")
		case pair.Added():
			add("+", after[pair.Live], "")
		case pair.Retyped:
			add("~", before[pair.Expected], " -> "+after[pair.Live].Type.String()+move)
		case pair.Moved:
			add("^", before[pair.Expected], move)
		}
	}
	return lines
}

// DeclarationChanges has a line for each constraint or table that has gone or is new.
func DeclarationChanges(before, after model.Declarations) (lines []string) {
	lost, added := before.Changes(after)
	for _, line := range lost {
		lines = append(lines, "- "+plain.Escape(line))
	}
	for _, line := range added {
		lines = append(lines, "+ "+plain.Escape(line))
	}
	return lines
}
