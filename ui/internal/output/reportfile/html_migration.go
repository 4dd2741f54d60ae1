package reportfile

import (
	"slices"

	"github.com/dustin/go-humanize"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// A signOffView is what the page shows of a migration.
type signOffView struct {
	console.SignOff
	Source, Target string
	Metrics        []metric
	Groups         []caveatGroupView
	Notes          caveat.List
	// Details are the tables that have rows or an error to show, and Links their places on the page, by name.
	Details []tableDetail
	Links   map[string]int
}

type caveatGroupView struct{ caveat.Group }

// HasTables reports whether the group needs a column for the tables that its caveats hold for.
func (g caveatGroupView) HasTables() bool {
	return slices.ContainsFunc(g.List, func(c caveat.Caveat) bool { return len(c.Tables) > 0 })
}

// A tableDetail is a table's line among the counts, with all else that is known of it.
type tableDetail struct {
	console.TableLine
	Item item
}

func signOffViewOf(s section) signOffView {
	m := s.Migration
	view := signOffView{SignOff: console.SignOffOf(*m), Source: m.Source, Target: m.Target, Links: map[string]int{}}
	view.Tables = worstTablesFirst(view.Tables)
	view.Notes = caveat.NotesOf(*m)
	for _, group := range view.Caveats.Groups() {
		view.Groups = append(view.Groups, caveatGroupView{group})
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
	items := map[string]item{}
	for _, it := range s.Items {
		items[it.Table] = it
	}
	for _, table := range view.Tables {
		if table.State == report.Failed || table.Summary != nil && table.Summary.TotalMismatches() > 0 ||
			table.State == report.Drifted && table.HasLosses() {
			view.Details = append(view.Details, tableDetail{table, items[table.Name]})
			view.Links[table.Name] = len(view.Details)
		}
	}
	return view
}

// Why says how a build reaches an exposure.
func (signOffView) Why(hit report.Hit) string { return console.HitWords(hit, plain.Name) }
