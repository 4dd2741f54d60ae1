package compare

import (
	"strings"

	"driftline/model"
)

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
	ColumnLost     FindingKind = "column_lost"
	TypeNarrowed   FindingKind = "type_narrowed"
	TypeChanged    FindingKind = "type_changed" // to another family, such as a number to text
	NotNullLost    FindingKind = "not_null_lost"
	PrimaryKeyLost FindingKind = "primary_key_lost"
	UniqueLost     FindingKind = "unique_lost"
	ForeignKeyLost FindingKind = "foreign_key_lost"
	CheckLost      FindingKind = "check_lost"
	DefaultLost    FindingKind = "default_lost" // also of a sequence, or of a generated column's expression
	DefaultChanged FindingKind = "default_changed"
	SequenceBehind FindingKind = "sequence_behind"
	ViewLost       FindingKind = "view_lost"
)

// The findings that never fail.
const (
	ColumnAdded       FindingKind = "column_added"
	TypeWidened       FindingKind = "type_widened"
	IndexLost         FindingKind = "index_lost"
	TriggerLost       FindingKind = "trigger_lost"
	ForeignKeyChanged FindingKind = "foreign_key_changed" // in what it does on a delete or an update
	NotNullAdded      FindingKind = "not_null_added"
	PrimaryKeyAdded   FindingKind = "primary_key_added"
	UniqueAdded       FindingKind = "unique_added"
	ForeignKeyAdded   FindingKind = "foreign_key_added"
	CheckAdded        FindingKind = "check_added"
	DefaultAdded      FindingKind = "default_added"
)

// IsLoss reports whether a finding of this kind fails under [Settings.Strict].
func (k FindingKind) IsLoss() bool {
	switch k {
	case ColumnLost, TypeNarrowed, TypeChanged, NotNullLost, PrimaryKeyLost, UniqueLost, ForeignKeyLost, CheckLost,
		DefaultLost, DefaultChanged, SequenceBehind, ViewLost:
		return true
	}
	return false
}

// IsLoss reports whether f fails under [Settings.Strict].
func (f Finding) IsLoss() bool { return f.Kind.IsLoss() }

// An OutlineRow is one row of the two structures side by side, whether they differ in it or not.
// The columns come first, in the source's order, and then the constraints.
type OutlineRow struct {
	// Constraint is empty for a column.
	Constraint model.ConstraintKind `json:"constraint,omitempty"`
	// Name and TargetName are a column's name on each side, or for a constraint its kind, as in "primary key".
	// One is empty if that side lacks it.
	Name       string `json:"name,omitempty"`
	TargetName string `json:"target_name,omitempty"`
	// Source and Target are what follows the name: "varchar(50) not null", or "(film_id, actor_id)".
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	// Kind is the row's finding, a loss before any other, or empty if it has none.
	Kind FindingKind `json:"kind,omitempty"`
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
