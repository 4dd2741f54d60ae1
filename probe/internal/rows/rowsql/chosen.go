package rowsql

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// ChangedAmong selects, as [Query.Sample] does, the changed rows in which each
// part of the key is one of its literals. A part with no literals may be anything.
func (q *Query) ChangedAmong(literals [][]string) string {
	conditions := []string{IsKind(compare.Changed)}
	for i, choices := range literals {
		if len(choices) > 0 {
			conditions = append(conditions, fmt.Sprintf("k%d IN (%s)",
				i, list(slices.Compact(slices.Sorted(slices.Values(choices))))))
		}
	}
	return fmt.Sprintf("SELECT kind, false AS sampled, %s\nFROM %s x WHERE %s",
		list(q.keys("k#"), q.cells("d#, s#, t#")), q.differing("INNER"), strings.Join(conditions, " AND "))
}

// KeyLiterals spells each part of some keys for [Query.ChangedAmong]. A part gets
// no literals unless it is of a kind that every server spells alike.
func (s *Server) KeyLiterals(layout Layout, keys [][]compare.Value) [][]string {
	literals := make([][]string, len(layout.Plan.Keys))
	for i := range literals {
		for _, key := range keys {
			literal, ok := s.keyLiteral(key[i], layout.Key(i).Type.Kind)
			if !ok {
				literals[i] = nil
				break
			}
			literals[i] = append(literals[i], literal)
		}
	}
	return literals
}

func (s *Server) keyLiteral(value compare.Value, kind model.Kind) (string, bool) {
	quoted, ok := s.String(value.Text)
	switch {
	case kind.IsInteger():
		return value.Text, true
	case kind == model.Date:
		return "CAST(" + quoted + " AS DATE)", ok
	}
	return quoted, ok && kind == model.String
}
