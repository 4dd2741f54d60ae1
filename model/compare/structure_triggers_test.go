package compare

import (
	"slices"
	"strings"
	"testing"

	"driftline/model"
)

// triggersOf reads triggers spelled "TIMING NAME", or "stamp COLUMN" for an ON UPDATE. All fire on an update.
func triggersOf(spellings string) (triggers []model.Constraint) {
	for spelling := range strings.SplitSeq(spellings, ", ") {
		timing, name, _ := strings.Cut(spelling, " ")
		trigger := model.Constraint{Kind: model.Trigger, Name: name, Timing: timing, Events: []string{"update"}}
		if timing == "stamp" {
			trigger.Name, trigger.Timing, trigger.Columns = "", "before", []string{name}
		}
		triggers = append(triggers, trigger)
	}
	return triggers
}

func TestTriggersPairByNameAndTiming(t *testing.T) {
	const pgloader = "before " + pgloaderStamp
	for _, c := range []struct {
		source, target string
		engine         model.Engine
		partners       []int
	}{
		{"after upd_film, stamp seen", pgloader, model.Postgres, []int{-1, 0}},
		{"before audit, stamp seen", pgloader, model.Postgres, []int{-1, 0}},
		{"before audit", pgloader, model.Postgres, []int{-1}},
		{"stamp seen, stamp edited", pgloader, model.Postgres, []int{0, 0}},
		{"before audit, stamp seen", "before set_seen, before log", model.Postgres, []int{1, 0}},
		{"before audit", "after log", model.Postgres, []int{-1}},
		{"before audit", "after AUDIT", model.SQLite, []int{0}},
		{"after a, after b", "after c", model.Postgres, []int{0, -1}},
		{"stamp seen", "after log", model.Postgres, []int{-1}},
		{"stamp seen", "after touch", model.SQLite, []int{0}},
		{"stamp seen, after log", "after touch", model.SQLite, []int{-1, 0}},
		{"stamp seen", "stamp edited", model.MySQL, []int{-1}},
		{"stamp seen, stamp edited", "stamp edited, stamp seen", model.MySQL, []int{1, 0}},
	} {
		d := structureDiff{targetOf: map[string]string{"seen": "seen", "edited": "edited"}}
		d.Source.Engine, d.Target.Engine = model.MySQL, c.engine
		if got := d.pairConstraints(triggersOf(c.source), triggersOf(c.target)); !slices.Equal(got, c.partners) {
			t.Errorf("%s against %s: the partners are %v, want %v", c.source, c.target, got, c.partners)
		}
	}
}
