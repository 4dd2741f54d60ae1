package compare

import "strings"

// A Finding is one way in which the target's structure differs from the source's.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Columns has the source's names, or the target's for a column that only it has.
	Columns []string `json:"columns"`
	// Source and Target say what each side declares. One is empty if that side has nothing.
	Source string `json:"source"`
	Target string `json:"target"`
}

// A FindingKind names a difference of structure.
type FindingKind string

// The findings that fail under [Settings.Strict].
const (
	ColumnLost   FindingKind = "column_lost"
	TypeNarrowed FindingKind = "type_narrowed"
	TypeChanged  FindingKind = "type_changed"
	NotNullLost  FindingKind = "not_null_lost"
)

// The findings that never fail.
const (
	ColumnAdded FindingKind = "column_added"
	TypeWidened FindingKind = "type_widened"
)

// IsLoss reports whether f fails under [Settings.Strict].
func (f Finding) IsLoss() bool {
	switch f.Kind {
	case ColumnLost, TypeNarrowed, TypeChanged, NotNullLost:
		return true
	}
	return false
}

// String words f as in "type narrowed: country, varchar(50) to varchar(40)".
func (f Finding) String() string {
	text := strings.ReplaceAll(string(f.Kind), "_", " ") + ": " + strings.Join(f.Columns, ", ")
	if f.Source != "" && f.Target != "" {
		return text + ", " + f.Source + " to " + f.Target
	}
	if declared := f.Source + f.Target; declared != "" {
		return text + " (" + declared + ")"
	}
	return text
}
