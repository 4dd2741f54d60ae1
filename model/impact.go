package model

import "slices"

// An Impact is one change of a table, with all that it reaches in a dbt project.
type Impact struct {
	// Column is empty if the change is of the whole table.
	Column string `json:"column,omitempty"`
	Change Change `json:"change"`
	// Reached lists each dependent once, and after the one through which it is reached.
	Reached []Dependent `json:"reached,omitempty"`
	// Follows names the entry whose own change explains this one, and lists what it reaches.
	Follows string `json:"follows,omitempty"`
	// FollowsUnread is set if nothing reads the column of that change.
	FollowsUnread bool `json:"follows_unread,omitempty"`
}

// A Change is what happened to a column or a table.
type Change string

// The changes.
const (
	ChangeDropped Change = "dropped"
	ChangeAdded   Change = "added"
	ChangeRetyped Change = "retyped"
	ChangeMoved   Change = "moved"
	ChangeBroken  Change = "broken"  // a view no longer runs
	ChangeValues  Change = "changed" // the values differ
)

// A Dependent is a model, test, exposure or the like that a change reaches.
type Dependent struct {
	Name string `json:"name"`
	// Kind is dbt's resource type or, for an exposure, "exposure".
	Kind string `json:"kind"`
	// Depth is 1 for a reader of the changed table. A dependent is reached through the last one before it of less depth.
	Depth  int    `json:"depth"`
	Effect Effect `json:"effect"`
	// Columns are those of its own that go, or that derive from the changed one.
	Columns []string `json:"columns,omitempty"`
	// Why gives the evidence, or says why there is none.
	Why string `json:"why,omitempty"`

	// An exposure has these. Type is such as "dashboard".
	Type  string `json:"type,omitempty"`
	Owner string `json:"owner,omitempty"`
	URL   string `json:"url,omitempty"`
}

// IsExposure reports whether d is a dashboard or another use outside the warehouse.
func (d Dependent) IsExposure() bool { return d.Kind == "exposure" }

// An Effect says what a change does to a dependent, and whether that is proved.
type Effect string

// The effects, worst first.
const (
	Breaks   Effect = "breaks"
	MayBreak Effect = "may break"
	Uses     Effect = "uses"
	MayUse   Effect = "may use"
	PassesOn Effect = "passes on" // through a *, without naming it
)

var mildestFirst = []Effect{PassesOn, MayUse, Uses, MayBreak, Breaks}

// Compare is positive if e is worse than other. Any effect is worse than none.
func (e Effect) Compare(other Effect) int {
	return slices.Index(mildestFirst, e) - slices.Index(mildestFirst, other)
}

// Worse returns the worse of e and other.
func (e Effect) Worse(other Effect) Effect {
	if other.Compare(e) > 0 {
		return other
	}
	return e
}

// ReachesNothing reports whether it is proved that nothing in the project reads the column. A * may still pass it on.
func (i Impact) ReachesNothing() bool {
	if i.Follows != "" {
		return i.FollowsUnread
	}
	return !slices.ContainsFunc(i.Reached, func(d Dependent) bool { return d.Effect != PassesOn })
}
