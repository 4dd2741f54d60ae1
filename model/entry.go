package model

// An Entry is one item of a catalog: the schemas that a build, or `record`, saw.
type Entry struct {
	Name    string   // as it was asked for
	ID      string   // the same under every alias: xorq's hash, or the entry's own name
	Aliases []string // every alias, in the catalog's order
	File    string   // the archive or YAML file

	Recordings []Recording
	Unchecked  []UncheckedSource
	Bundled    []BundleCount
	Pinned     int // sources hidden behind a pinned cache

	// Fault is set, and the lists are empty, if the entry itself is unreadable.
	Fault *Fault
}

// The kinds of source, by xorq's names.
const (
	DatabaseTable = "DatabaseTable"
	FileRead      = "Read"
)

// TableList is the kind of a recording that has no columns, and lists the tables under a "#*".
const TableList = "TableList"

// A Recording is the schema that an entry expects of one source.
type Recording struct {
	Kind    string // DatabaseTable, FileRead or TableList
	Name    string // the table or path as reports show it
	Line    int    // where the entry's file declares it; 0 inside an archive
	Schema  Schema
	Request Request
	// ColumnLines has the line of each column of Schema, if the file has lines.
	ColumnLines []int
	// Declarations are kept only where Request asks for them.
	Declarations Declarations

	// Uses lists the columns that the entry provably needs. Unless UsesKnown,
	// it may need any other column too.
	Uses      []string
	UsesKnown bool

	// WhyUnrecorded is set if only the source's name is known, and says how to get its schema.
	WhyUnrecorded string
	// MayBeAbsent is set on such a source if nothing says that it ever existed.
	MayBeAbsent bool

	// Fault is set if the source cannot be probed, as when a variable is unset.
	Fault *Fault
}

// An UncheckedSource is external but has no safe probe.
type UncheckedSource struct {
	Kind, Name string
	Reason     string
}

// A BundleCount says how many sources of one sort travel inside an entry.
type BundleCount struct {
	Label string
	Count int
}

// A Judgement is a recording's verdict, with the observation behind it.
// The zero value stands for a source that has not been probed yet.
type Judgement struct {
	Verdict Verdict
	Live    Observation
	// History is what earlier probes saw of a drifted source, where a report keeps that.
	History Timeline
	// Impacts has each change of a drifted table of a dbt project, once they have been traced.
	Impacts []Impact
}

// Judge compares r with what a probe saw.
func (r Recording) Judge(live Observation) Judgement {
	switch {
	case r.MayBeAbsent && live.Fault != nil && live.Fault.Verdict == TableMissing:
		return Judgement{Verdict: Unrecorded, Live: live}
	case live.Fault != nil:
		return Judgement{Verdict: live.Fault.Verdict, Live: live}
	case r.WhyUnrecorded != "":
		return Judgement{Verdict: Unrecorded, Live: live}
	case r.Schema.Equal(live.Schema):
		return r.Declarations.judge(live)
	}
	return Judgement{Verdict: Changed, Live: live}
}

// A CheckedEntry is an entry with one judgement for each of its recordings.
type CheckedEntry struct {
	Entry
	Judgements []Judgement
}

// Unjudged returns e with every judgement still to come.
func (e Entry) Unjudged() CheckedEntry {
	return CheckedEntry{Entry: e, Judgements: make([]Judgement, len(e.Recordings))}
}

// Verdict is that of the worst source judged so far. An entry with nothing
// external is equal; one with only unchecked sources has no verdict.
func (e CheckedEntry) Verdict() Verdict {
	if e.Fault != nil {
		return e.Fault.Verdict
	}
	if len(e.Recordings) == 0 && len(e.Unchecked) == 0 {
		return Equal
	}
	var worst Verdict
	for _, judgement := range e.Judgements {
		worst = worst.Worse(judgement.Verdict)
	}
	return worst
}

// UncheckedCount counts the sources that have no safe probe, and those found to have no recording.
func (e CheckedEntry) UncheckedCount() int {
	n := len(e.Unchecked)
	for _, judgement := range e.Judgements {
		if judgement.Verdict == Unrecorded {
			n++
		}
	}
	return n
}

// WorstVerdict is the verdict of a whole run. It is none only if there are
// entries and nothing in them was compared.
func WorstVerdict(entries []CheckedEntry) Verdict {
	if len(entries) == 0 {
		return Equal
	}
	var worst Verdict
	for _, entry := range entries {
		worst = worst.Worse(entry.Verdict())
	}
	return worst
}
