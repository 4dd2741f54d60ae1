// Package compare says what it means for two datasets to match. [Settings] and
// two schemas resolve to a [Plan], which is plain data that any engine can run;
// a run gives a [Summary]. Nothing here reads a row.
package compare

import "driftline/model"

// A Config is a whole comparison: two datasets and how to compare them.
type Config struct {
	Source, Target model.Source
	Settings
	// OnlyKeys, if it is not nil, compares only the rows with these values of PrimaryKeys, as [Row.Key] gives them.
	OnlyKeys [][]Value
	// Accepted, if it is not nil, lists differences that are taken out of the result.
	Accepted *Baseline
	// Warnings say what in the configuration's file is valid and probably not meant. The summary repeats them.
	Warnings []string
}

// Settings say how rows pair and when values match. Start from
// [DefaultSettings]: in the zero value two NULLs differ.
type Settings struct {
	// PrimaryKeys are the columns that pair rows, by the target's names.
	PrimaryKeys []string
	SchemaMode  SchemaMode
	// StrictTypes fails every pair of a column whose two types differ.
	StrictTypes bool
	// NormalizeColumnNames strips and lowercases names before they are aligned.
	NormalizeColumnNames bool
	// Threshold is the largest mismatch ratio that is still a match, from 0 to 1.
	Threshold float64

	// AnyKeys compares rows whatever their keys hold. With no PrimaryKeys rows are compared
	// whole, and a key may repeat, hold NULL, or have another type on each side.
	AnyKeys bool
	// InferKeys chooses the key if PrimaryKeys is empty: see [KeyChoice]. It needs AnyKeys.
	InferKeys bool
	// LooseNames also pairs columns whose names differ only in letter case and outer spaces.
	LooseNames bool
	// MatchByMeaning matches two spellings of one value, such as a timestamp and its text in an export.
	MatchByMeaning bool
	// LooseFiles also reads a CSV file with a space after each separator, and a folder whose files differ in
	// their columns.
	LooseFiles bool
	// CompareStructure also compares what the sides declare, such as types and keys. Strict implies it.
	CompareStructure bool
	// Strict also fails a comparison whose target lost some of the source's structure.
	Strict bool
	// CandidateKeys are tried in order if no key is given. The first that neither side repeats is taken.
	CandidateKeys [][]string
	// ProfileChanges fills [Summary.Profiles], which costs one more scan of two sides that differ.
	ProfileChanges bool
	// CountForgiven counts the cells that each rule forgave even where that costs a second join:
	// past a million rows, and under pushdown.
	CountForgiven bool

	// Each of these fills in for a column whose rule leaves the field unset.
	DefaultAbsoluteTolerance float64
	DefaultRelativeTolerance float64
	DefaultTreatNullAsEqual  bool
	DefaultWhitespaceMode    WhitespaceMode
	DefaultNullValues        []any

	Rules []Rule
	// OnlyColumns, if it has any globs, leaves out every column that none selects, but for the key. See [Select].
	OnlyColumns []string
	// RequiredColumns are globs that must each select a column on some side, so that a misspelt name is an error.
	RequiredColumns []string

	// Baseline names the file that [Config.Accepted] is loaded from, starting at the configuration's own folder.
	Baseline string

	// ReportTopColumnsLimit is how many drifting columns a summary lists.
	ReportTopColumnsLimit int
	// PushdownSampleRows is how many changed rows a server may send back.
	PushdownSampleRows int
	// OutputPath is the folder for discrepancy files; empty for none.
	OutputPath   string
	OutputFormat model.Format
	// OutputAsRead has those files hold every column, with its values as they were before any rule.
	OutputAsRead bool
}

// DefaultSettings returns the settings of a file that sets only these keys.
func DefaultSettings(primaryKeys ...string) Settings {
	return Settings{
		PrimaryKeys:             primaryKeys,
		SchemaMode:              Intersection,
		DefaultTreatNullAsEqual: true,
		DefaultWhitespaceMode:   TrimNone,
		ReportTopColumnsLimit:   5,
		OutputFormat:            model.FormatParquet,
	}
}

// DiffSettings returns the settings of the diff command. With no key given, one is chosen.
func DiffSettings(primaryKeys ...string) Settings {
	settings := DefaultSettings(primaryKeys...)
	settings.AnyKeys = true
	settings.InferKeys = true
	settings.LooseNames = true
	settings.MatchByMeaning = true
	settings.CompareStructure = true
	settings.CountForgiven = true
	settings.LooseFiles = true
	settings.OutputAsRead = true
	return settings
}

// A Rule changes how some columns are compared. Exactly one rule governs a
// column. A nil or empty field is unset, except that an empty NullValues which
// is not nil turns the default off.
type Rule struct {
	ColumnNames []string
	// Pattern is a Python regular expression, matched at the start of a name.
	Pattern string
	Ignore  bool
	// RenameTo is the target's name for the one source column in ColumnNames.
	RenameTo string

	// The transforms, in the order in which they run.
	NullValues      []any // each a string, bool, int, int64, *big.Int or float64
	RegexReplace    []Replacement
	WhitespaceMode  WhitespaceMode
	CaseInsensitive *bool
	ValueMap        []Replacement // for the source only
	PadZeros        *int
	DatetimeFormat  string
	// AssumeTimezone is the zone in which a timestamp that has none was written.
	AssumeTimezone string
	Timezone       string
	CastTo         Cast

	AbsoluteTolerance        *float64
	RelativeTolerance        *float64
	MaxLevenshteinDistance   *int
	MinJaroWinklerSimilarity *float64
	TreatNullAsEqual         *bool
}

// A Replacement is one entry of an ordered map: a pattern or value, and what takes its place.
type Replacement struct{ From, To string }

// A SchemaMode says which columns the two sides must share.
type SchemaMode string

// The schema modes.
const (
	Intersection   SchemaMode = "intersection"
	Exact          SchemaMode = "exact"
	AllowAdditions SchemaMode = "allow_additions"
	AllowRemovals  SchemaMode = "allow_removals"
)

// A WhitespaceMode says which ends of a text are stripped.
type WhitespaceMode string

// The whitespace modes.
const (
	TrimNone  WhitespaceMode = "none"
	TrimLeft  WhitespaceMode = "left"
	TrimRight WhitespaceMode = "right"
	TrimBoth  WhitespaceMode = "both"
)

// A Cast names a type that a rule converts a column to.
type Cast string

// The types that a rule can convert to.
const (
	CastInt64    Cast = "Int64"
	CastFloat64  Cast = "Float64"
	CastString   Cast = "String"
	CastBoolean  Cast = "Boolean"
	CastDate     Cast = "Date"
	CastDatetime Cast = "Datetime"
	// CastJSON compares text as JSON documents. It leaves other types as they are.
	CastJSON Cast = "JSON"
)
