package report

import (
	"slices"

	"driftline/model"
	"driftline/model/contract"
)

// A Policy loosens the gate. The zero value is strict.
type Policy struct {
	// AllowAdded lets a table pass whose only difference is added columns.
	AllowAdded bool `json:"allow_added"`
	// AllowUnchecked lets a source pass that has no safe probe.
	AllowUnchecked bool `json:"allow_unchecked"`
	// OnlyUsed lets a table pass whose types only widened, or whose changed columns nothing reads.
	OnlyUsed bool `json:"only_used,omitempty"`
	// NeverFail lets all drift pass, so that a check only reports it. What could not be checked still fails.
	NeverFail bool `json:"never_fail,omitempty"`
}

// A State says how one item, or a whole report, stands.
type State string

// The states, best first.
const (
	Skipped   State = "skipped" // not asked for, or not finished
	Equal     State = "equal"
	Additive  State = "additive"  // only added columns, which the policy allows
	Harmless  State = "harmless"  // only wider types and columns that nothing reads, which the policy allows
	Unchecked State = "unchecked" // a source has no safe probe
	Failed    State = "failed"    // something could not be reached, read or compared
	Drifted   State = "drifted"
)

var bestFirst = []State{Skipped, Equal, Additive, Harmless, Unchecked, Failed, Drifted}

func (s State) worse(other State) State {
	if slices.Index(bestFirst, other) > slices.Index(bestFirst, s) {
		return other
	}
	return s
}

// ExitCode is 3 for drift, 2 for a failure or an unchecked source that p does not allow, and otherwise 0.
func (p Policy) ExitCode(s State) int {
	switch {
	case s == Drifted && !p.NeverFail:
		return 3
	case s == Failed, s == Unchecked && !p.AllowUnchecked:
		return 2
	}
	return 0
}

// SourceState is the state of one recording.
func (p Policy) SourceState(recording model.Recording, judgement model.Judgement) State {
	lost, _ := recording.Declarations.Changes(judgement.Live.Declarations)
	switch verdict := judgement.Verdict; {
	case verdict == model.Changed && len(lost) > 0:
		return Drifted
	case verdict == model.Changed && p.AllowAdded && onlyAdds(recording.Schema, judgement.Live.Schema):
		return Additive
	case verdict == model.Changed && p.OnlyUsed && isHarmless(recording, judgement):
		return Harmless
	case verdict == model.Unrecorded:
		return Unchecked
	case verdict.Drifted():
		return Drifted
	case verdict.Failed():
		return Failed
	case verdict == model.Equal:
		return Equal
	}
	return Skipped
}

func onlyAdds(recorded, live model.Schema) bool {
	return !slices.ContainsFunc(model.Align(recorded, live), func(p model.Pair) bool {
		return p.Differs() && !p.Added()
	})
}

// EntryState is the worst state among an entry's sources.
func (p Policy) EntryState(entry model.CheckedEntry) State {
	state := Skipped
	switch {
	case entry.Fault != nil:
		return Failed
	case len(entry.Unchecked) > 0:
		state = Unchecked
	case len(entry.Recordings) == 0:
		return Equal
	}
	for i, recording := range entry.Recordings {
		state = state.worse(p.SourceState(recording, entry.Judgements[i]))
	}
	return state
}

// FindingState is the state of one finding of a contract.
func (p Policy) FindingState(finding contract.Finding) State {
	switch {
	case finding.Kind == contract.InspectionUnavailable, finding.Kind == contract.FreshnessUnavailable:
		return Failed // a table that could not be read has not been shown to drift
	case finding.Kind == contract.NotChecked, finding.Kind == contract.UncheckedRule:
		return Unchecked
	case (p.AllowAdded || p.OnlyUsed) &&
		(finding.Kind == contract.MissingDeclaration || finding.Kind == contract.FilesExtraColumn):
		return Additive
	}
	return Drifted
}

// TableState is the worst state among a declared table's findings.
func (p Policy) TableState(table contract.Table) State {
	state := Equal
	for _, finding := range table.Findings {
		state = state.worse(p.FindingState(finding))
	}
	return state
}

// State says how a comparison stands.
func (c Comparison) State() State {
	switch {
	case c.Error != nil:
		return Failed
	case c.Summary == nil:
		return Skipped
	case c.Summary.IsMatch():
		return Equal
	}
	return Drifted
}

// Tally counts the entries, declared tables and comparisons in each state. A
// file that would not open, and each problem of a contract, counts as one that failed.
func (r Report) Tally() map[State]int {
	tally := map[State]int{}
	for _, catalog := range r.Sources {
		if catalog.Error != "" {
			tally[Failed]++
		}
		for _, entry := range catalog.Entries {
			tally[r.Policy.EntryState(entry)]++
		}
	}
	for _, contracts := range r.Contracts {
		if contracts.Error != "" {
			tally[Failed]++
		}
		if contracts.ComparedNothing() {
			tally[Unchecked]++
		}
		for range contracts.Report.Problems {
			tally[Failed]++
		}
		for _, table := range contracts.Report.Tables {
			tally[r.Policy.TableState(table)]++
		}
	}
	for _, comparison := range r.Rows {
		tally[comparison.State()]++
	}
	for _, migration := range r.Migrations {
		for state, n := range migration.Tally() {
			tally[state] += n
		}
	}
	return tally
}

// State is the worst state at any depth.
func (r Report) State() State { return worstIn(r.Tally()) }

func worstIn(tally map[State]int) State {
	worst := Skipped
	for state := range tally {
		worst = worst.worse(state)
	}
	return worst
}

// Verdict says in check-sources' words what the worst finding is, whatever the
// policy allows. It is none if nothing was compared.
func (r Report) Verdict() model.Verdict {
	var worst model.Verdict
	for _, catalog := range r.Sources {
		worst = worst.Worse(catalog.verdict())
	}
	for _, contracts := range r.Contracts {
		worst = worst.Worse(contracts.verdict())
	}
	for _, comparison := range r.Rows {
		worst = worst.Worse(verdictOf[comparison.State()])
	}
	for _, migration := range r.Migrations {
		worst = worst.Worse(verdictOf[migration.State()])
	}
	return worst
}

var verdictOf = map[State]model.Verdict{Equal: model.Equal, Failed: model.Unreachable, Drifted: model.Changed}

func (c Catalog) verdict() model.Verdict {
	if c.Error != "" {
		return model.Unreadable
	}
	return model.WorstVerdict(c.Entries)
}

func (c Contracts) verdict() (worst model.Verdict) {
	if c.Error != "" || len(c.Report.Problems) > 0 {
		worst = model.Unreadable
	}
	for _, table := range c.Report.Tables {
		worst = worst.Worse(verdictOf[Policy{}.TableState(table)])
		if (Policy{}).TableState(table) == Unchecked {
			worst = worst.Worse(model.Unrecorded)
		}
		if len(table.Findings) > 0 && table.Findings[0].Kind == contract.RelationMissing {
			worst = model.TableMissing
		}
	}
	return worst
}

// ExitCode is what `driftline check` exits with, given that there was something to check.
func (r Report) ExitCode() int {
	code := 0
	for state := range r.Tally() {
		code = max(code, r.Policy.ExitCode(state))
	}
	for _, catalog := range r.Sources {
		for _, entry := range catalog.Entries {
			code = max(code, r.Policy.EntryExitCode(entry))
		}
	}
	for _, contracts := range r.Contracts {
		if contracts.uncheckedCount() > 0 { // which drift that passes must not hide
			code = max(code, r.Policy.ExitCode(Unchecked))
		}
	}
	return code
}

// EntryExitCode is the greatest that any part of an entry gives, since drift that passes must not hide a failure.
func (p Policy) EntryExitCode(entry model.CheckedEntry) int {
	code := p.ExitCode(p.EntryState(entry))
	if len(entry.Unchecked) > 0 {
		code = max(code, p.ExitCode(Unchecked))
	}
	for i, recording := range entry.Recordings {
		code = max(code, p.ExitCode(p.SourceState(recording, entry.Judgements[i])))
	}
	return code
}

// ComparedNothing reports whether the file loaded and selects no table, as when an include is misspelt.
func (c Contracts) ComparedNothing() bool {
	return !c.DBT && c.Error == "" && len(c.Report.Tables)+len(c.Report.Problems) == 0
}

// uncheckedCount counts the tables and rules of a data contract that could not be checked.
func (c Contracts) uncheckedCount() int {
	n := 0
	for _, table := range c.Report.Tables {
		for _, finding := range table.Findings {
			if (Policy{}).FindingState(finding) == Unchecked {
				n++
			}
		}
	}
	return n
}

// UncheckedCount counts the sources that have no safe probe, the contract files that compared nothing,
// and the rules that could not be run.
func (r Report) UncheckedCount() int {
	n := 0
	for _, contracts := range r.Contracts {
		if contracts.ComparedNothing() {
			n++
		}
		n += contracts.uncheckedCount()
	}
	for _, catalog := range r.Sources {
		for _, entry := range catalog.Entries {
			n += entry.UncheckedCount()
		}
	}
	return n
}
