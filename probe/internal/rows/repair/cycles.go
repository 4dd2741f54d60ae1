package repair

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
)

// untangle breaks cycles by making a change in two parts, with a column parked in between: on NULL, or on a
// value that no row should have. It returns the first parts, which are new.
func untangle(groups [][]*step, links []link) (added []*step) {
	for _, group := range groups {
		isCut := map[*step]bool{}
		for _, s := range group {
			for _, w := range s.cycle() {
				if isCut[s] || isCut[w.first] {
					continue
				}
				cut := w.first
				if w.reason == addsParent {
					cut = s
				}
				if first := cut.split(w, links); first != nil {
					// One cut opens a simple cycle. A knot that is left has another round.
					isCut[s], isCut[w.first] = true, true
					added = append(added, first)
				}
			}
		}
	}
	return added
}

// split parks one of a wait's columns, and returns the first part of the step, or nil if none can be parked.
func (s *step) split(w wait, links []link) *step {
	for _, i := range w.columns {
		literal := s.parking(i, w.reason, links)
		if literal == "" {
			continue
		}
		between := slices.Clone(s.before)
		if w.reason == addsParent {
			between = slices.Clone(s.after)
		}
		between[i] = literal
		if slices.Equal(between, s.before) || slices.Equal(between, s.after) {
			continue
		}
		s.parked = append(slices.Clone(s.parked), i)
		first := &step{change: s.change, whole: s.whole, previous: s.previous, parked: s.parked}
		first.after, s.before, s.previous = between, between, first
		return first
	}
	return nil
}

// parking gives the literal on which a column can wait, or "".
func (s *step) parking(i int, why reason, links []link) string {
	t, c := s.table, s.table.columns[i]
	isReferred := slices.ContainsFunc(links, func(l link) bool { return l.parent == t && slices.Contains(l.referred, i) })
	refers := slices.ContainsFunc(t.Of(model.ForeignKey), func(key model.Constraint) bool {
		return slices.Contains(key.Columns, c.declared.Name)
	})
	switch {
	case isReferred, t.isPinned(i), c.isGenerated, c.isAlways:
		return ""
	case !c.declared.Type.NotNull && !slices.Contains(t.PrimaryKey(), c.declared.Name):
		return sqlNull
	case why != freesKey, refers, slices.Contains(s.parked, i):
		return ""
	}
	t.spares++
	spare, err := c.fit(spareValue(c.declared.Type, t.spares))
	if err != nil {
		return ""
	}
	return c.spell(spare)
}

// spareValue is the nth of some values that are unlikely to be in use. If one is, the script fails there.
func spareValue(t model.Type, n int) value {
	switch {
	case t.Kind == model.UUID:
		return text(fmt.Sprintf("ffffffff-ffff-ffff-ffff-%012x", n))
	case t.Kind.IsInteger():
		bits, _ := strconv.Atoi(strings.TrimLeft(string(t.Kind), "uint"))
		if t.Name == "mediumint" {
			bits = 24
		}
		return value{kind: model.Int64, text: strconv.Itoa(1<<(min(bits, 32)-1) - n)}
	case t.Kind == model.Date, t.Kind == model.Timestamp:
		return text(time.Date(1970, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	return text("~" + strconv.FormatInt(int64(n), 36))
}
