package app

import "driftline/model/report"

// A Migration is the outcome of comparing every table of two databases.
type Migration struct {
	// Tables has each pair that was compared, or that failed, by name.
	Tables []report.Comparison
	// SourceOnly and TargetOnly name the tables that the other side lacks.
	SourceOnly, TargetOnly []string
	// Unkeyed names the pairs that have no key to pair their rows by.
	Unkeyed []string
	// Views names the views that face no table. They hold no rows of their own, so they change no verdict.
	Views []string
}

// Uncompared lists the tables that were not paired or keyed as failed comparisons,
// so that a report which knows only comparisons does not pass without them.
func (m Migration) Uncompared() (tables []report.Comparison) {
	add := func(names []string, why string) {
		for _, name := range names {
			tables = append(tables, report.Comparison{
				Path:  name,
				Error: &report.Failure{Type: "ConfigError", Message: why},
			})
		}
	}
	add(m.SourceOnly, "only the source has a table of this name")
	add(m.TargetOnly, "only the target has a table of this name")
	add(m.Unkeyed, "neither side declares a primary key; name one with -k")
	return tables
}

// State is Drifted if any rows differ or a table is on one side only, and else Failed if a pair could not be compared.
func (m Migration) State() report.State {
	state := report.Report{Rows: m.Tables}.State()
	switch {
	case state == report.Drifted || len(m.SourceOnly)+len(m.TargetOnly) > 0:
		return report.Drifted
	case state == report.Failed || len(m.Unkeyed) > 0:
		return report.Failed
	}
	return state
}
