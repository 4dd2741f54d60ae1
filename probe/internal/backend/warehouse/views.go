package warehouse

import (
	"slices"

	"driftline/model"
)

// Refreshed returns the columns that a view gives now, which its catalog entry does not follow. The catalog says
// more of a column than a result does, so its word is kept wherever agree finds that the two are the same.
func Refreshed(stored, live model.Schema, agree func(stored, live model.Column) bool) model.Schema {
	schema := slices.Clone(live)
	for i, column := range live {
		at := slices.IndexFunc(stored, func(c model.Column) bool { return c.Name == column.Name })
		if at >= 0 && agree(stored[at], column) {
			schema[i] = stored[at]
		}
	}
	return schema
}
