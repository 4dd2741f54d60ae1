package compare

import "strconv"

// A RowKind says how a row differs.
type RowKind string

// The kinds of differing row.
const (
	Added   RowKind = "added"
	Removed RowKind = "removed"
	Changed RowKind = "changed"
)

// A Row is one differing row, with every field of both sides.
type Row struct {
	Kind RowKind `json:"kind"`
	// Key holds the values that paired the row, or failed to, after the keys' transforms.
	Key []Value `json:"key"`
	// Cells follow the plan: its compared columns, then the source's own, then the target's.
	Cells []Cell `json:"cells"`
}

// A Cell is one column of a differing row. A side that lacks the row or the column has nil.
type Cell struct {
	Column string `json:"column"`
	// Source and Target are the values as read.
	Source *Value `json:"source,omitempty"`
	Target *Value `json:"target,omitempty"`
	// SourceCompared and TargetCompared are set where the rule's transforms changed the value.
	SourceCompared *Value `json:"source_compared,omitempty"`
	TargetCompared *Value `json:"target_compared,omitempty"`
	// Differs marks the mismatches of a changed row.
	Differs bool `json:"differs,omitempty"`
}

// A Value is one field, spelled with every digit. Bytes are in hex, and lists and structs look like JSON.
type Value struct {
	Text string `json:"text"`
	Null bool   `json:"null,omitempty"`
	// IsText marks the value of a text column, which a display should quote.
	IsText bool `json:"is_text,omitempty"`
}

// String spells v so that NULL, "NULL" and "" all look different, and no control character is left.
func (v Value) String() string {
	switch {
	case v.Null:
		return "NULL"
	case v.IsText:
		return strconv.Quote(v.Text)
	}
	return v.Text
}

// A RowFilter selects differing rows. The zero value selects them all.
type RowFilter struct {
	Kind RowKind
	// Column keeps the changed rows that differ in this column.
	Column string
	// Text keeps the rows in which some key or value holds it, in any letter case.
	Text string
	// WithoutText keeps the other rows instead.
	WithoutText bool
}
