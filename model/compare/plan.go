package compare

import "driftline/model"

// A Side is one of the two datasets.
type Side string

// The two sides.
const (
	Source Side = "source"
	Target Side = "target"
)

// A Plan is a comparison with every choice made: which columns pair, what is
// done to each side's values, and when two of them match.
//
// Its types are plain: they keep only what changes a value's meaning. Whatever
// is read as text is a string, a map is a list of key and value, and a
// timestamp has a scale of 3, 6 or 9.
type Plan struct {
	// Keys pair the rows, in the order of the settings.
	Keys []Column
	// Compared lists the other columns that both sides have, in source order.
	Compared []Column
	// SourceOnly and TargetOnly are left out because the other side lacks them.
	SourceOnly, TargetOnly []Column
	// Ignored names the columns that a rule leaves out.
	Ignored []string
	// UnusedRules lists the names and patterns in rules that select no column.
	UnusedRules []UnusedRule
	// Pairings say which names and types were taken for the same, under LooseNames and MatchByMeaning.
	Pairings []Pairing
}

// A Column is one aligned column.
type Column struct {
	// Name is the column's name after normalising and renaming.
	Name string
	// Source and Target are nil on a side that lacks the column.
	Source, Target *Operand
	// Rule is the position of the governing rule, or -1.
	Rule int
	// Match is set on compared columns, and on keys whose last step is [OpKeyForm].
	Match Match
}

// On returns the column's operand on one side, or nil.
func (c Column) On(side Side) *Operand {
	if side == Source {
		return c.Source
	}
	return c.Target
}

// An Operand is one side of a column.
type Operand struct {
	// Name and Index find the column in its side's schema.
	Name  string
	Index int
	// Read is the type as which the column is read.
	Read model.Type
	// Steps transform each value, in order. NULL stays NULL.
	Steps []Step
	// Type is what the steps leave.
	Type model.Type
}

// An Op is a kind of step. Its value is the setting that asks for it, by which
// an engine that cannot do it exactly refuses it.
type Op string

// The steps, in the order in which they run.
const (
	OpUnpad          Op = "match_by_meaning" // strips the spaces that pad a char(n)
	OpNullValues     Op = "null_values"
	OpRegexReplace   Op = "regex_replace"
	OpTrim           Op = "whitespace_mode"
	OpLowercase      Op = "case_insensitive"
	OpValueMap       Op = "value_map"
	OpPadZeros       Op = "pad_zeros"
	OpParseTime      Op = "datetime_format"
	OpAssumeTimezone Op = "assume_timezone"
	OpTimezone       Op = "timezone"
	OpCast           Op = "cast_to"
	OpKeyForm        Op = "any_keys" // gives both sides of a key one type, in which values that match are equal
)

// IsRule reports whether a rule or a default asked for the step. The others come with the column's types.
func (op Op) IsRule() bool { return op != OpUnpad && op != OpKeyForm }

// A Step is one transform of a value. Fields that its Op does not use are zero.
type Step struct {
	Op       Op
	From, To model.Type

	// Values become NULL. They are written as From holds them exactly: text,
	// "true" or "false", plain digits, or for a float the float64 that equals it.
	Values []string
	// Replacements are patterns, applied in order, or the entries of a map.
	Replacements []Replacement
	Trim         WhitespaceMode
	Width        int
	Format       string
	// Zone is the zone that is assumed.
	Zone string
	Key  *KeyForm
}

// A KeyForm describes the key that an [OpKeyForm] converts one side of. A step to
// text spells values that match alike, and leaves one that does not convert as it is.
type KeyForm struct {
	Side Side
	// Source and Target are the two sides' types before the step.
	Source, Target model.Type
	Match          Match
}

// A Method is the way in which two values that are not NULL are compared.
type Method string

// The methods.
const (
	// SameType compares two values of one type.
	SameType Method = "same type"
	// ByValue compares numbers of two types.
	ByValue Method = "by value"
	// Converted reads the target as the source's type. What does not convert differs.
	Converted Method = "converted"
	// ByMeaning reads both values as their [Meaning] says. What does not convert matches only the same text.
	ByMeaning Method = "by meaning"
	// Never is for types that strict_types keeps apart or that cannot be compared, and columns that hold only NULLs.
	Never Method = "never"
)

// A Match says when a column's two values match.
type Match struct {
	Method Method
	// Meaning is set for [ByMeaning] only.
	Meaning *Meaning
	// NullsMatch is whether two NULLs match. NULL never matches a value.
	NullsMatch bool
	// The tolerances are zero unless the source is a number, or by meaning, the target.
	AbsoluteTolerance, RelativeTolerance float64
	// The limits of similarity are zero unless the source is text.
	MaxLevenshteinDistance   int
	MinJaroWinklerSimilarity float64
}

// An UnusedRule is a name or pattern in a rule that selects no column on either side.
type UnusedRule struct {
	// Rule is the rule's position in the settings.
	Rule int `json:"rule"`
	// One of Name and Pattern is set.
	Name    string `json:"name,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Nearest is the column that Name most resembles.
	Nearest string `json:"nearest,omitempty"`
}
