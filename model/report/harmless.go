package report

import (
	"slices"

	"driftline/model"
	"driftline/model/compare"
)

// isHarmless reports whether each change of a table is a wider type, or provably reaches nothing.
func isHarmless(recording model.Recording, judgement model.Judgement) bool {
	recorded, live := recording.Schema, judgement.Live.Schema
	isUnused := func(column string, change model.Change) bool {
		if judgement.Impacts == nil {
			return change == model.ChangeAdded || recording.UsesKnown && !slices.Contains(recording.Uses, column)
		}
		return slices.ContainsFunc(judgement.Impacts, func(impact model.Impact) bool {
			return impact.Column == column && impact.Change == change && impact.ReachesNothing()
		})
	}
	return judgement.Live.Fault == nil && !slices.ContainsFunc(model.Align(recorded, live), func(p model.Pair) bool {
		switch {
		case p.Added():
			return !isUnused(live[p.Live].Name, model.ChangeAdded)
		case p.Dropped():
			return !isUnused(recorded[p.Expected].Name, model.ChangeDropped)
		}
		was, is := recorded[p.Expected], live[p.Live]
		return p.Moved && !isUnused(is.Name, model.ChangeMoved) ||
			p.Retyped && !compare.Widens(was.Type, is.Type) && !isUnused(is.Name, model.ChangeRetyped)
	})
}
