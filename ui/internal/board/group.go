package board

import (
	"slices"
	"strings"
	"time"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// A Group is an entry with the sources that it reads, or a live source with the entries that read it.
type Group struct {
	ID, Name string
	// NameWidth is in cells.
	NameWidth int
	Readings  []*Reading
	Standing  Standing
	// Since is when drift was first seen, if the history knows.
	Since time.Time
	// Flagged marks a verdict that changed after the group was last visited.
	Flagged bool
	// Awaited is when the longest of the group's running probes began, or zero.
	Awaited time.Time
	// Version grows whenever one of the readings changes.
	Version int

	summarized int  // the Version at which the fields above were computed
	unjudged   bool // some source that can be probed has no verdict

	// These are set on entries only.
	loaded              bool
	exitCode, unchecked int
	check               *Check // whose results the entry awaits
	Catalog             string
	DBT                 bool // whether Catalog is a dbt_project.yml
	Checked             model.CheckedEntry
}

func newGroup(id, name string) *Group {
	return &Group{ID: id, Name: name, NameWidth: screen.Name(themes.Text, name).Width(), Standing: Pending}
}

// A Reading is one entry's recording of one source, and what was last seen there.
type Reading struct {
	Entry, Source *Group
	// Asked is when the probe that is still awaited began, or zero.
	Asked time.Time

	unchecked bool
	since     time.Time
	model.Judgement
	model.Recording
	// WhyUnchecked is set on a source that has no safe probe.
	WhyUnchecked string

	request string // equal for readings that one probe answers; holds secrets
	rows    []sidebyside.Row
}

// Standing is that of the last probe.
func (r *Reading) Standing() Standing {
	if r.unchecked {
		return Unchecked
	}
	return StandingOf(r.Verdict)
}

// Compared reports whether there is a live schema.
func (r *Reading) Compared() bool { return r.Verdict == model.Equal || r.Verdict == model.Changed }

// Rows aligns the two schemas, once for each result.
func (r *Reading) Rows() []sidebyside.Row {
	switch {
	case r.rows != nil:
	case r.Compared() && r.Live.Fault == nil: // a view that no longer runs has shown no columns
		r.rows = sidebyside.Schemas(r.Schema, r.Live.Schema)
		r.rows = append(r.rows, sidebyside.Declarations(r.Declarations, r.Live.Declarations)...)
	default:
		r.rows = sidebyside.Unjudged(r.Schema)
	}
	return r.rows
}

// MovedUses lists the columns that moved and that the entry provably needs.
func (r *Reading) MovedUses() []string {
	if r.Verdict == model.TableMissing || len(r.Uses) == 0 {
		return r.Uses
	}
	var used []string
	for _, row := range r.Rows() {
		if row.Differs() && row.Left != nil && len(row.Parents) == 0 && slices.Contains(r.Uses, row.Name()) {
			used = append(used, row.Name())
		}
	}
	return used
}

// HasColumn reports whether either schema has a column, in any letter case.
func (r *Reading) HasColumn(name string) bool {
	named := func(column model.Column) bool { return strings.EqualFold(column.Name, name) }
	return slices.ContainsFunc(r.Schema, named) ||
		r.Verdict == model.Changed && slices.ContainsFunc(r.Live.Schema, named)
}

// observe takes a probe's judgement, and flags it if the verdict changed.
func (r *Reading) observe(index int, judgement model.Judgement) {
	if r.Verdict != judgement.Verdict || !r.Live.Schema.Equal(judgement.Live.Schema) ||
		!slices.Equal(r.Live.Declarations, judgement.Live.Declarations) {
		r.rows, r.Impacts = nil, nil
		if r.Verdict != "" {
			r.Entry.Flagged, r.Source.Flagged = true, true
		}
	}
	if judgement.Impacts == nil { // those of the same change stand until it is traced again
		judgement.Impacts = r.Impacts
	}
	r.Verdict, r.Live, r.Impacts = judgement.Verdict, judgement.Live, judgement.Impacts
	r.Entry.Checked.Judgements[index] = judgement
	r.touch()
}

func (r *Reading) setAsked(at time.Time) {
	if !r.unchecked && !r.Asked.Equal(at) {
		r.Asked = at
		r.touch()
	}
}

// touch has the reading's entry and source summarized again.
func (r *Reading) touch() {
	r.Entry.Version++
	r.Source.Version++
}

func (r *Reading) setHistory(timeline model.Timeline) {
	r.History = timeline
	_, r.since = timeline.Drift(r.Schema)
	r.touch()
}

// Loaded reports whether an entry's file has been read.
func (g *Group) Loaded() bool { return g.loaded }

// ReaderCount counts the entries that read a source.
func (g *Group) ReaderCount() int {
	n := 0
	for i, reading := range g.Readings {
		if i == 0 || reading.Entry != g.Readings[i-1].Entry {
			n++
		}
	}
	return n
}

// summarize reports whether anything has changed since it last ran.
func (g *Group) summarize() bool {
	if g.summarized == g.Version {
		return false
	}
	g.summarized = g.Version
	g.Standing = NoSources
	g.Since = time.Time{}
	g.Awaited = time.Time{}
	g.unjudged = false
	var verdict model.Verdict
	for _, reading := range g.Readings {
		g.Standing, verdict = min(g.Standing, reading.Standing()), verdict.Worse(reading.Verdict)
		g.Awaited = earlier(g.Awaited, reading.Asked)
		g.unjudged = g.unjudged || reading.Standing() == Pending
		if reading.Verdict.Drifted() {
			g.Since = earlier(g.Since, reading.since)
		}
	}
	switch {
	case g.Checked.Fault != nil:
		g.Standing = StandingOf(g.Checked.Fault.Verdict)
	case verdict.Failed(): // the list's order of the two failures is not their rank
		g.Standing = StandingOf(verdict)
	case len(g.Readings) == 0 && !g.loaded:
		g.Standing = Pending
	}
	return true
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
