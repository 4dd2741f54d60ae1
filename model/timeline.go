package model

import "time"

// A Period is a run of probes that all saw a source the same way.
type Period struct {
	ID      int64     `json:"id"` // unique in one history
	First   time.Time `json:"first_seen"`
	Last    time.Time `json:"last_seen,omitzero"`
	Missing bool      `json:"missing"` // the table or file was gone
	Schema  Schema    `json:"columns,omitempty"`
}

// Verdict judges what was seen against a recorded schema.
func (p Period) Verdict(recorded Schema) Verdict {
	switch {
	case p.Missing:
		return TableMissing
	case p.Schema.Equal(recorded):
		return Equal
	}
	return Changed
}

// A Timeline is what probes have seen of one source, oldest first.
type Timeline []Period

// Drift returns the two times between which a source moved from a recorded
// schema. lastEqual is zero if it was never seen equal, and firstChanged is
// zero if it was equal when last seen.
func (t Timeline) Drift(recorded Schema) (lastEqual, firstChanged time.Time) {
	for _, period := range t {
		if period.Verdict(recorded) == Equal {
			lastEqual, firstChanged = period.Last, time.Time{}
		} else if firstChanged.IsZero() {
			firstChanged = period.First
		}
	}
	return lastEqual, firstChanged
}
