package report

import "driftline/model/compare"

// A Migration is the outcome of comparing every table of two databases.
type Migration struct {
	// Path is the configuration's file, if there is one.
	Path string
	// Source and Target name the two databases, without secrets.
	Source, Target string

	// Tables has each pair of tables, with its name as its Path.
	// A pair with neither a Summary nor an Error was not reached.
	Tables []Comparison
	// SourceOnly and TargetOnly name the tables that the other side lacks.
	SourceOnly, TargetOnly []string
	// Pairings lists the tables whose two names differ. Each one's Column is its name in Tables.
	Pairings []compare.Pairing

	// Views names the views that were not compared, and LostViews those that the target lacks.
	Views, LostViews []string
	// Excluded names the tables that the user left out.
	Excluded []string
	// NotChecked says what the source may hold besides tables and views, which is never compared.
	NotChecked []string

	// RecheckOf names a saved report, if only the tables that differed in it were compared.
	// NotRechecked then names the others.
	RecheckOf    string
	NotRechecked []string

	// Build is set if the two sides are builds of a dbt project.
	Build *Build

	// Strict makes a lost view fail.
	Strict bool
	// Incomplete is set if the run was stopped before it had compared every table.
	Incomplete bool
}

// Tally counts the tables in each state. A table on one side only has drifted, and so has
// a lost view under Strict. An incomplete run counts as one more that failed, and so does
// a dbt build that made none of its models.
func (m Migration) Tally() map[State]int {
	tally := map[State]int{}
	for _, table := range m.Tables {
		tally[table.State()]++
	}
	unpaired := len(m.SourceOnly) + len(m.TargetOnly)
	if m.Strict {
		unpaired += len(m.LostViews)
	}
	if unpaired > 0 {
		tally[Drifted] += unpaired
	}
	if m.Incomplete {
		tally[Failed]++
	}
	if m.BuiltNothing() {
		tally[Failed]++
	}
	if (m.RecheckOf != "" || m.Build != nil) && len(tally) == 0 { // nothing had differed or was modified: a pass
		tally[Equal] = 0
	}
	return tally
}

// State is the worst state among the tables.
func (m Migration) State() State { return worstIn(m.Tally()) }
