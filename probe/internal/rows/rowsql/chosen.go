package rowsql

import (
	"fmt"
	"slices"
	"strings"
)

// ChangedAmong selects, as [Query.Sample] does, the changed rows in which each
// part of the key is one of its literals. A part with no literals may be anything.
func (q *Query) ChangedAmong(literals [][]string) string {
	conditions := []string{"kind = 0"}
	for i, choices := range literals {
		if len(choices) > 0 {
			conditions = append(conditions, fmt.Sprintf("k%d IN (%s)",
				i, list(slices.Compact(slices.Sorted(slices.Values(choices))))))
		}
	}
	return fmt.Sprintf("SELECT kind, false AS sampled, %s\nFROM %s x WHERE %s",
		list(q.keys("k#"), q.cells("d#, s#, t#")), q.differing("INNER"), strings.Join(conditions, " AND "))
}
