package console

import (
	"bufio"
	"fmt"
	"io"
	"time"

	"driftline/model"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

const historyTime = "2006-01-02 15:04:05 MST"

// DriftInterval says between which times a source moved from a recorded schema, or "" if it has not.
func DriftInterval(timeline model.Timeline, recorded model.Schema, zone *time.Location) string {
	lastEqual, firstChanged := timeline.Drift(recorded)
	if firstChanged.IsZero() {
		return ""
	}
	changed := "first seen changed " + firstChanged.In(zone).Format(historyTime)
	if lastEqual.IsZero() {
		return "never seen equal, " + changed
	}
	return "last seen equal " + lastEqual.In(zone).Format(historyTime) + ", " + changed
}

// PeriodChanges words what differs between two observations, escaped for a terminal.
func PeriodChanges(before, after model.Period) []string {
	switch {
	case after.Missing && !before.Missing:
		return []string{"the table or file is gone"}
	case before.Missing && !after.Missing:
		return append([]string{"the table or file is there"}, ColumnChanges(nil, after.Schema)...)
	}
	return ColumnChanges(before.Schema, after.Schema)
}

// HistoryText lists each source's observations, each with how it differs from the one before.
func HistoryText(w io.Writer, histories []app.SourceHistory) error {
	out := bufio.NewWriter(w)
	for i, h := range histories {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if h.Entry != "" {
			fmt.Fprint(out, plain.Name(h.Entry), ": ")
		}
		fmt.Fprintln(out, plain.Escape(h.Source))
		if len(h.Timeline) == 0 {
			fmt.Fprintln(out, "  no check has seen it yet")
		} else if interval := DriftInterval(h.Timeline, h.Recorded, time.Local); interval != "" && h.Entry != "" {
			fmt.Fprintln(out, " ", interval)
		}
		for at, period := range h.Timeline {
			state := plain.Count(len(period.Schema), "column")
			if period.Missing {
				state = string(model.TableMissing)
			} else if h.Entry != "" {
				state = string(period.Verdict(h.Recorded)) + ", " + state
			}
			fmt.Fprintf(out, "  %s  %s\n", periodHeading(period), state)
			for _, line := range changesAt(h, at) {
				fmt.Fprintln(out, "       ", line)
			}
		}
	}
	return out.Flush()
}

// changesAt compares an observation with the one before, or the first with the recording.
func changesAt(h app.SourceHistory, at int) []string {
	switch {
	case at > 0:
		return PeriodChanges(h.Timeline[at-1], h.Timeline[at])
	case h.Entry != "":
		return PeriodChanges(model.Period{Schema: h.Recorded}, h.Timeline[0])
	}
	return nil
}

func periodHeading(p model.Period) string {
	return fmt.Sprintf("#%-4d %s to %s", p.ID, p.First.Format(time.DateTime), p.Last.Format(historyTime))
}

// ObservationsText compares two histories of one period each.
func ObservationsText(w io.Writer, before, after app.SourceHistory) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "from %s  %s\n", periodHeading(before.Timeline[0]), plain.Escape(before.Source))
	fmt.Fprintf(out, "to   %s  %s\n", periodHeading(after.Timeline[0]), plain.Escape(after.Source))
	lines := PeriodChanges(before.Timeline[0], after.Timeline[0])
	if len(lines) == 0 {
		lines = []string{"no difference"}
	}
	for _, line := range lines {
		fmt.Fprintln(out, " ", line)
	}
	return out.Flush()
}

type historyJSON struct {
	Entry        *string           `json:"entry"`
	Source       string            `json:"source"`
	LastEqual    *time.Time        `json:"last_equal"`
	FirstChanged *time.Time        `json:"first_changed"`
	Observations []observationJSON `json:"observations"`
}

type observationJSON struct {
	model.Period
	Verdict model.Verdict `json:"verdict,omitempty"` // against the entry's recording
	Changes []string      `json:"changes"`
}

// HistoryDocument marshals as the document of `history --json`.
func HistoryDocument(histories []app.SourceHistory) any {
	sources := make([]historyJSON, len(histories))
	for i, h := range histories {
		sources[i] = historyJSON{Entry: nullIfEmpty(h.Entry), Source: h.Source, Observations: []observationJSON{}}
		for at, period := range h.Timeline {
			observation := observationOf(period, changesAt(h, at))
			if h.Entry != "" {
				observation.Verdict = period.Verdict(h.Recorded)
			}
			sources[i].Observations = append(sources[i].Observations, observation)
		}
		lastEqual, firstChanged := h.Timeline.Drift(h.Recorded)
		if h.Entry != "" {
			sources[i].LastEqual, sources[i].FirstChanged = nullIfZero(lastEqual), nullIfZero(firstChanged)
		}
	}
	return struct {
		Version int           `json:"version"`
		Sources []historyJSON `json:"sources"`
	}{1, sources}
}

// ObservationsDocument marshals as the document of `history --compare --json`.
func ObservationsDocument(before, after model.Period) any {
	return struct {
		Version int             `json:"version"`
		From    observationJSON `json:"from"`
		To      observationJSON `json:"to"`
	}{1, observationOf(before, nil), observationOf(after, PeriodChanges(before, after))}
}

func observationOf(p model.Period, changes []string) observationJSON {
	p.First, p.Last, p.Schema = p.First.UTC(), p.Last.UTC(), append(model.Schema{}, p.Schema...)
	return observationJSON{Period: p, Changes: append([]string{}, changes...)}
}

func nullIfZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
