package keys

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// released is each action of the first release, with its keys. Users' hands and files rely on both.
const released = `down j down, up k up, left h left, right l right, top g home, bottom G end, half_page_down ctrl+d,
	half_page_up ctrl+u, page_down pgdown, page_up pgup, next_pane tab, previous_pane shift+tab, entries 1, sources 2,
	contracts 3, rows 4, open enter, back esc, theme T, mouse M, help ?, quit q, force_quit ctrl+c, suspend ctrl+z,
	next_difference n, previous_difference N, next_source ], previous_source [, only_differences o, filter /, sort s,
	zoom +, recheck r, recheck_all R, recheck_failed F, cancel x, watch w, all_files A, impact i, history H, explain e,
	structure S, adopt a, copy y, copy_view Y`

func TestReleasedActionsKeepTheirNamesAndKeys(t *testing.T) {
	m := Default()
	for line := range strings.SplitSeq(released, ",") {
		words := strings.Fields(line)
		if action := Action(words[0]); m.index(action) < 0 || !slices.Equal(m.Binding(action).Keys(), words[1:]) {
			t.Errorf("want %s on %v", action, words[1:])
		}
	}
}

// So a key that gets a default in a later release goes on doing what its user chose.
func TestAUsersKeyWinsOverEveryDefault(t *testing.T) {
	for _, binding := range Default() {
		for _, key := range binding.Keys() {
			m := Default()
			if err := m.apply(fmt.Appendf(nil, "recheck: %q", key)); err != nil {
				t.Fatal(err)
			}
			for _, other := range m {
				if holds := slices.Contains(other.Keys(), key); holds != (other.Action == Recheck) {
					t.Errorf("recheck: %s leaves %s on %v", key, other.Action, other.Keys())
				}
			}
		}
	}
}
