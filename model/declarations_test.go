package model

import "testing"

func TestConstraintsThatCannotBeReadAreNeitherDriftNorEqual(t *testing.T) {
	const key, trigger, hidden = "primary key (id)", "trigger audit after update", "not read: trigger"
	for _, c := range []struct {
		recorded, live Declarations
		want           Verdict
	}{
		{nil, Declarations{key, hidden}, Equal},
		{Declarations{}, Declarations{key}, Changed},
		{Declarations{key, trigger}, Declarations{trigger, key}, Equal},
		{Declarations{key, trigger}, Declarations{key, hidden}, Unreachable},
		{Declarations{key, trigger}, Declarations{hidden}, Changed},
		{Declarations{key, hidden}, Declarations{key, trigger}, Equal},
	} {
		judgement := Recording{Declarations: c.recorded}.Judge(Observation{Declarations: c.live})
		if judgement.Verdict != c.want {
			t.Errorf("%q against %q is %s, want %s", c.recorded, c.live, judgement.Verdict, c.want)
		}
	}
}
