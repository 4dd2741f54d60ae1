package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// schemaHint names the schema in which a side has the other's tables, when none of them paired.
// Loaders often make a schema of their own.
func (d Databases) schemaHint() string {
	for i, other := range []map[string]model.Table{d.source, d.target} {
		side := []compare.Side{compare.Target, compare.Source}[i]
		wanted := map[string]bool{}
		for _, table := range other {
			_, _, name := table.Name.Parts()
			wanted[strings.ToLower(name)] = true
		}
		found := map[string]int{}
		for _, table := range d.everyTable[side] {
			if _, schema, name := table.Name.Parts(); schema != "" && wanted[strings.ToLower(name)] {
				found[schema]++
			}
		}
		if len(found) == 0 {
			continue
		}
		best := slices.MaxFunc(slices.Sorted(maps.Keys(found)), func(a, b string) int { return found[a] - found[b] })
		return fmt.Sprintf("the %s has tables of those names in its schema %q; to compare them, end it in #%s.*",
			side, best, model.TableName{best})
	}
	return ""
}
