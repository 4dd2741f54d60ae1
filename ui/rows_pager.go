package ui

import (
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/pane"
	"driftline/ui/internal/rowgrid"
	"driftline/ui/internal/screen"
)

// So many rows are fetched on each side of those on screen.
const rowsAhead = 100

// A pager keeps in memory only the differing rows near the cursor.
type pager struct {
	page    *rowsPage
	summary *compare.Summary
	fetch   func(filter compare.RowFilter, offset, limit int64) ([]compare.Row, int64, error)

	loaded   rowsRequest
	grid     *rowgrid.Grid // nil until the first rows have come
	total    int
	err      error
	fetching bool
}

// A rowsRequest says which rows are wanted, and which columns come first.
type rowsRequest struct {
	filter          compare.RowFilter
	onlyDifferences bool
}

func newPager(page *rowsPage) *pager {
	c := page.current
	p := &pager{page: page, summary: c.Summary}
	if live := c.live; live != nil {
		p.fetch = func(filter compare.RowFilter, offset, limit int64) ([]compare.Row, int64, error) {
			return live.Rows(live.ctx, filter, offset, limit)
		}
		return p
	}
	kept := c.Rows
	if len(kept) == 0 {
		kept = c.Summary.Examples
	}
	p.fetch = func(filter compare.RowFilter, offset, limit int64) ([]compare.Row, int64, error) {
		rows := slices.DeleteFunc(slices.Clone(kept), func(row compare.Row) bool { return !rowgrid.Passes(row, filter) })
		total := int64(len(rows))
		return rows[min(offset, total):min(offset+limit, total)], total, nil
	}
	return p
}

func (p *pager) sync() {
	rows := &p.page.rows
	filter, problem := rowFilter(rows.Filter(), p.page.kept, p.summary)
	if problem != "" {
		p.grid, rows.Note = nil, nil
		rows.Set(pane.Content{Empty: []screen.Line{screen.Text(themes.Failed, problem)}})
		return
	}
	wanted := rowsRequest{filter, p.page.onlyDifferences}
	at, _ := rows.Selected()
	if p.grid != nil && filter != p.loaded.filter {
		at = 0
	}
	reach := max(rows.PageSize(), p.page.e.height)
	if p.fetching || p.grid != nil && wanted == p.loaded && (p.err != nil || p.grid.Holds(max(0, at-reach), min(p.total, at+reach))) {
		return
	}
	p.fetching = true
	from, limit := max(0, at-reach-rowsAhead), 2*(reach+rowsAhead)
	p.page.e.background(func() func() {
		fetched, total, err := p.fetch(filter, int64(from), int64(limit))
		grid := rowgrid.New(*p.summary, fetched, from, filter.Column, wanted.onlyDifferences)
		return func() {
			if p.fetching = false; p.page.pager == p {
				p.show(wanted, grid, int(total), err)
				p.page.lookForCauses(p.page.current) // only now, so that the rows need not wait
			}
		}
	})
}

func (p *pager) show(request rowsRequest, grid *rowgrid.Grid, total int, err error) {
	page, set := p.page, (*pane.Pane).Set
	if p.grid != nil && request.filter != p.loaded.filter {
		set = (*pane.Pane).Reset
	}
	p.loaded, p.grid, p.total, p.err = request, grid, total, err
	all := p.summary.TotalMismatches()
	content := grid.Content(total, page.rows.Left)
	content.Empty = []screen.Line{screen.Textf(themes.Muted, " 0 of %s match; %s clears", screen.Number(all), page.e.key(keys.Back))}
	if err != nil {
		content = pane.Content{Empty: append(screen.Paragraphs(themes.Failed, err.Error()), page.e.retryHint()...)}
	}
	page.rows.Subtitle, page.rows.Note = nil, nil
	if column := request.filter.Column; column != "" {
		page.rows.Subtitle = screen.Cat(screen.Muted("in "), screen.Name(themes.Focus, column))
	}
	switch unfiltered := request.filter == (compare.RowFilter{}); {
	case !unfiltered:
		page.rows.Note = screen.Muted(screen.Number(total) + " of " + screen.Number(all))
	case int64(total) < all && err == nil:
		page.rows.Note = screen.Text(themes.Unchecked, "only "+screen.Number(total)+" of "+screen.Number(all)+" were kept")
		content.Empty = []screen.Line{screen.Muted(" the report keeps no rows")}
	}
	if hidden := grid.HiddenColumns(); hidden > 0 {
		page.rows.Note = screen.Dotted(page.rows.Note, screen.Text(themes.Focus, screen.Number(hidden)+" "+plural(hidden, "column", "columns")+" hidden"))
	}
	set(&page.rows, content)
}

// rowFilter turns what was typed into what the engine can answer, or says why it cannot.
func rowFilter(typed, kept string, summary *compare.Summary) (filter compare.RowFilter, problem string) {
	filter.Column = kept
	for _, term := range pane.ParseQuery(typed) {
		switch {
		case term.Field == "" && filter.Text != "":
			return filter, `rows take one text at a time; quote a phrase, as in "new york"`
		case term.Field == "":
			filter.Text, filter.WithoutText = term.Text, term.Not
		case term.Not:
			return filter, "among rows, only text can be negated"
		case term.Field == "col":
			if filter.Column = columnNamed(summary, term.Text); filter.Column == "" {
				return filter, "no compared column is called " + term.Text
			}
		default:
			kinds := []compare.RowKind{compare.Added, compare.Removed, compare.Changed}
			at := slices.IndexFunc(kinds, func(kind compare.RowKind) bool { return strings.HasPrefix(string(kind), term.Text) })
			if at < 0 {
				return filter, "a row is:added, is:removed or is:changed"
			}
			filter.Kind = kinds[at]
		}
	}
	return filter, ""
}

// showRowDetail lists every field of the selected row in full.
func (p *rowsPage) showRowDetail() {
	at, ok := p.rows.Selected()
	if !ok || p.pager == nil || p.pager.grid == nil || !p.pager.grid.Holds(at, at+1) {
		return
	}
	row := p.pager.grid.Row(at)
	detail := &pane.Pane{Title: "Row", Subtitle: rowgrid.Title(*p.result, row)}
	detail.Set(rowgrid.Detail(*p.result, p.current.plan, row).Content())
	detail.SuggestDifference()
	p.e.show(detail, 160, 1).actions = []keys.Action{keys.NextDifference, keys.OnlyDifferences, keys.Filter, keys.Copy, keys.CopyView}
}
