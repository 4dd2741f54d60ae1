package console

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/plain"
)

// A TableProfile is a changed column with its model.
type TableProfile struct {
	Table string
	ProfileLine
}

// asBuild rewords the sign-off of two dbt builds: its tables are models, parents first.
func (s *SignOff) asBuild(m report.Migration) {
	lines := map[string]TableLine{}
	for _, line := range s.Tables {
		lines[line.Name] = line
	}
	s.Tables = nil
	counts := map[string]int{}
	for _, model := range m.Build.Models {
		line, isListed := lines[model.Name]
		switch {
		case model.NotBuilt != "" && !slices.Contains(m.Excluded, model.Name):
			line = TableLine{Name: model.Name, State: report.Skipped, Result: "not built", Findings: model.NotBuilt}
		case !isListed:
			continue
		case slices.Contains(m.SourceOnly, model.Name):
			line.Result, line.Findings = "removed", ""
		case slices.Contains(m.TargetOnly, model.Name) && model.IsNew():
			line.Result, line.Findings = "new", ""
		case slices.Contains(m.TargetOnly, model.Name):
			line.Result, line.Findings = "new", "the earlier build has the model, but no table for it"
		}
		s.Tables = append(s.Tables, line)
		counts[line.Result]++
		if line.Summary != nil {
			for _, profile := range ProfileLines(*line.Summary) {
				s.Profiles = append(s.Profiles, TableProfile{line.Name, profile})
			}
		}
	}
	s.Hits = m.Hits()
	s.Tally = buildTally(len(s.Tables), counts)
	if s.Status != perfectStatus || len(m.Tables) == 0 {
		s.Status = statusOf(m.Gate() == report.Equal, buildReasons(m, counts), "")
	}
}

func buildTally(models int, counts map[string]int) string {
	var tally []string
	for _, words := range [][2]string{
		{"differs", "differ"}, {"match", "match"}, {"new", "new"}, {"removed", "removed"}, {"not built", "not built"},
		{"error", "failed"}, {"not reached", "not reached"},
	} {
		if n := counts[words[0]]; n > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", n, words[1]))
		}
	}
	return strings.TrimSuffix(plain.Count(models, "model")+": "+strings.Join(tally, ", "), ": ") + "."
}

func buildReasons(m report.Migration, counts map[string]int) (reasons []string) {
	add := func(result, one, many string) {
		if n := counts[result]; n > 0 {
			reasons = append(reasons, counted(int64(n), one, many))
		}
	}
	if m.Incomplete {
		reasons = append(reasons, "incomplete")
	}
	add("differs", "model differs", "models differ")
	add("new", "model is new", "models are new")
	add("removed", "model was removed", "models were removed")
	add("error", "model could not be compared", "models could not be compared")
	switch {
	case len(m.Build.Models)+len(m.Excluded) == 0:
		reasons = append(reasons, "no model is modified")
	case len(reasons) == 0 && len(m.Tables) == 0:
		reasons = append(reasons, "nothing was compared")
	case len(reasons) == 0:
		reasons = append(reasons, "what was compared matches")
	}
	add("not built", "model was not built", "models were not built")
	isStale := func(model report.BuildModel) bool { return model.Stale }
	if len(m.Build.Notes) > 0 || slices.ContainsFunc(m.Build.Models, isStale) {
		reasons = append(reasons, "the build may be partial or out of date")
	}
	switch failOn := m.Build.FailOn; {
	case m.State() != report.Drifted, failOn == report.FailOnAny:
	case failOn == report.FailOnNever:
		reasons = append(reasons, "differences are only reported")
	case m.Gate() == report.Drifted:
		reasons = append(reasons, "the changes in "+caveat.Some(m.Used(), 3)+" may be used")
	default:
		reasons = append(reasons, "nothing in the project reads what changed")
	}
	return reasons
}

// HitWords says how a build reaches an exposure, with each model's name spelled by quote.
func HitWords(hit report.Hit, quote func(string) string) string {
	some := func(names []string) string {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = quote(name)
		}
		return caveat.Some(quoted, 5)
	}
	if len(hit.Changed) > 0 {
		return "reads " + some(hit.Changed) + ", which changed"
	}
	return "may change through " + some(hit.Unproved)
}

// writeBuild prints the figures of each changed column, and the exposures.
func writeBuild(text *bytes.Buffer, signOff SignOff) {
	grid := [][]string{{"Column", "Changed", "Total", "NULL share", "Range"}}
	for _, p := range signOff.Profiles {
		grid = append(grid, []string{plain.Name(p.Table) + "." + plain.Name(p.Column), p.Changed, p.Total, p.Nulls, p.Range})
	}
	if len(grid) > 1 {
		writeSection(text, "Changed columns, before → after", grid, 1)
	}
	var hits [][]string
	for _, hit := range signOff.Hits {
		hits = append(hits, []string{
			plain.Name(hit.Name), hit.Type, cmp.Or(hit.Owner, "no owner"), HitWords(hit, plain.Name),
		})
	}
	writeSection(text, "Exposures", hits, -1)
}

// RowsWords spells a model's rows before and after, as in "99 → 97 (-2%)".
func RowsWords(before, after int64) string {
	return moved(humanize.Comma(before), humanize.Comma(after)) + shift(float64(before), float64(after))
}
