package compare

import (
	"slices"
	"strconv"

	"driftline/model"
)

// A Summary is the result of a comparison, apart from the differing rows themselves.
type Summary struct {
	SourceRows int64 `json:"source_rows"`
	TargetRows int64 `json:"target_rows"`
	// Added rows are only in the target, Removed rows only in the source, and
	// Changed rows differ in at least one compared column.
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	Changed int64 `json:"changed"`
	// Accepted counts the rows that a baseline took out of those three.
	Accepted int64 `json:"accepted,omitempty"`
	// Settled counts the rows that differed at first, and agreed when they were read again.
	Settled int64 `json:"settled,omitempty"`
	// Threshold is that of the settings.
	Threshold float64 `json:"threshold"`

	// Pushdown is set if the rows stayed in their database, so that only a sample can be shown.
	Pushdown bool `json:"pushdown,omitempty"`

	// Keys is empty if rows were compared whole.
	Keys []string `json:"keys"`
	// KeyChoice says how the key was chosen, unless the settings named it.
	KeyChoice KeyChoice `json:"key_choice,omitempty"`
	// RepeatedKeys is a finding only under [Settings.AnyKeys]. Otherwise it is an error.
	RepeatedKeys RepeatedKeys `json:"repeated_keys,omitzero"`
	// RejectedKeys has the candidate keys that were tried in vain.
	RejectedKeys []RejectedKey `json:"rejected_keys,omitempty"`
	// Columns has every compared column, in source order.
	Columns []ColumnSummary `json:"columns"`
	// SourceOnly, TargetOnly and Ignored name the columns that were left out.
	SourceOnly []string `json:"source_only,omitempty"`
	TargetOnly []string `json:"target_only,omitempty"`
	Ignored    []string `json:"ignored,omitempty"`

	// Causes say why cells differ, largest count first.
	Causes []Cause `json:"causes,omitempty"`
	// Profiles sums up each column that changed, under [Settings.ProfileChanges].
	Profiles []ColumnProfile `json:"profiles,omitempty"`
	// Structure lists how the two declared schemas differ, and NotChecked what of them was not compared.
	Structure  []Finding `json:"structure,omitempty"`
	NotChecked []string  `json:"not_checked,omitempty"`
	// Outline has both structures side by side, where they were compared.
	Outline []OutlineRow `json:"outline,omitempty"`
	// Strict is that of the settings.
	Strict bool `json:"strict,omitempty"`

	// OnlyKeys counts the keys of [Config.OnlyKeys], if the comparison was of those alone.
	OnlyKeys int64 `json:"only_keys,omitempty"`
	// Filters, Forgiven and Pairings say what a match does not prove.
	Filters  []Filter   `json:"filters,omitempty"`
	Forgiven []Forgiven `json:"forgiven,omitempty"`
	Pairings []Pairing  `json:"pairings,omitempty"`

	UnusedRules []UnusedRule `json:"unused_rules,omitempty"`
	Warnings    []Warning    `json:"warnings,omitempty"`
	// ConfigWarnings are those of the [Config].
	ConfigWarnings []string `json:"config_warnings,omitempty"`
	// Notes say what the readers took for granted, such as a separator. They hold no value from the rows.
	Notes []string `json:"notes,omitempty"`
	// Examples are the lowest few keys of each kind: changed, removed, then added.
	Examples []Row `json:"examples,omitempty"`
}

// A ColumnSummary is the result for one compared column.
type ColumnSummary struct {
	Name string `json:"name"`
	// SourceName is the source's own name for the column, where the settings changed it.
	SourceName string `json:"source_name,omitempty"`
	// SourceType and TargetType are the types compared, after the rule's transforms.
	SourceType model.Type `json:"source_type"`
	TargetType model.Type `json:"target_type"`
	Mismatches int64      `json:"mismatches"`
	// LargestGap is the greatest finite distance between two numbers that differ, or 0.
	LargestGap float64 `json:"largest_gap,omitempty"`
	// Hint names a rule or a setting that was tried on a column of two types, and cleared mismatches with no loss.
	Hint string `json:"hint,omitempty"`
}

// A Warning counts the pairs of a column that match only because a conversion loses something.
// With a Side, it counts what that side's reader changed or left out, which may hide a difference.
type Warning struct {
	Side Side `json:"side,omitempty"`
	// Column is empty if a reader's loss is in no one column.
	Column string `json:"column"`
	Count  int64  `json:"count"`
	// Reason completes the sentence "N pairs match only because". With a Side, it is a sentence of its own.
	Reason string `json:"reason"`
}

// String words w as a sentence for people.
func (w Warning) String() string {
	switch {
	case w.Side != "" && w.Column == "":
		return string(w.Side) + ": " + w.Reason
	case w.Side != "":
		return string(w.Side) + ": column " + strconv.Quote(w.Column) + ": " + w.Reason
	}
	pairs := strconv.FormatInt(w.Count, 10) + " unequal pairs match"
	if w.Count == 1 {
		pairs = "1 unequal pair matches"
	}
	return "column " + strconv.Quote(w.Column) + ": " + pairs + " only because " + w.Reason
}

// TotalMismatches counts the added, removed and changed rows.
func (s Summary) TotalMismatches() int64 { return s.Added + s.Removed + s.Changed }

// MismatchRatio is the mismatches for each source row. It can exceed 1.
func (s Summary) MismatchRatio() float64 {
	return float64(s.TotalMismatches()) / float64(max(s.SourceRows, 1))
}

// MatchRate is the percentage that the ratio leaves, to two places and never below 0.
func (s Summary) MatchRate() float64 {
	rate, _ := strconv.ParseFloat(strconv.FormatFloat(max(0, 1-s.MismatchRatio())*100, 'f', 2, 64), 64)
	return rate
}

// IsMatch reports whether the ratio is within the threshold, and under Strict that no structure was lost.
func (s Summary) IsMatch() bool {
	return s.MismatchRatio() <= s.Threshold && (!s.Strict || !s.LostStructure())
}

// LostStructure reports whether any finding would fail under Strict.
func (s Summary) LostStructure() bool { return slices.ContainsFunc(s.Structure, Finding.IsLoss) }

// IsPerfectMatch reports whether no row differs.
func (s Summary) IsPerfectMatch() bool { return s.TotalMismatches() == 0 }

// VolumeShift is how many more rows the target has than the source.
func (s Summary) VolumeShift() int64 { return s.TargetRows - s.SourceRows }
