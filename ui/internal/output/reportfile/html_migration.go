package reportfile

import (
	"slices"

	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
)

// A signOffView is what the page shows of a migration.
type signOffView struct {
	console.SignOff
	Source, Target string
	Metrics        []metric
	Groups         []caveat.Group
	// Details are the tables that have rows or an error to show, and Links their places on the page, by name.
	Details []item
	Links   map[string]int
}

func signOffViewOf(s section) signOffView {
	m := s.Migration
	view := signOffView{SignOff: console.SignOffOf(*m), Source: m.Source, Target: m.Target, Links: map[string]int{}}
	view.Tables = worstTablesFirst(view.Tables)
	view.Groups = view.Caveats.Groups()
	if notes := caveat.NotesOf(*m); len(notes) > 0 {
		view.Groups = append(view.Groups, caveat.Group{Heading: "Notes", List: notes})
	}
	total := view.Total.Summary
	view.Metrics = []metric{
		{"Tables", humanize.Comma(int64(len(view.Tables)))},
		{"Source rows", humanize.Comma(total.SourceRows)},
		{"Target rows", humanize.Comma(total.TargetRows)},
		{"Rows that differ", humanize.Comma(total.TotalMismatches())},
		{"Losses of structure", humanize.Comma(int64(view.Losses))},
	}
	if total.Settled > 0 {
		view.Metrics = append(view.Metrics, metric{"Rows that settled", humanize.Comma(total.Settled)})
	}
	view.Details = slices.DeleteFunc(slices.Clone(s.Items), func(it item) bool {
		if it.Comparison != nil {
			return it.State == report.Equal && it.Comparison.Summary.TotalMismatches() == 0
		}
		return it.State != report.Failed || it.Table == ""
	})
	for i, it := range view.Details {
		view.Links[it.Table] = i + 1
	}
	return view
}
