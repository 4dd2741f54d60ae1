package ui

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/rowgrid"
	"driftline/ui/internal/widget/screen"
)

// So many rows are fetched on each side of those on screen.
const rowsAhead = 100

// A pager keeps in memory only the differing rows near the cursor.
type pager struct {
	page    *rowsPage
	summary *compare.Summary
	fetch   func(filter compare.RowFilter, offset, limit int64) ([]compare.Row, int64, error)
	// sample is "kept" or "sampled" if fetch has only some of the differing rows.
	sample string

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
	if c.Summary.Pushdown {
		p.sample = "sampled"
	}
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
	if int64(len(kept)) < c.Summary.TotalMismatches() {
		p.sample = cmp.Or(p.sample, "kept")
	}
	p.fetch = func(filter compare.RowFilter, offset, limit int64) ([]compare.Row, int64, error) {
		rows := slices.DeleteFunc(slices.Clone(kept), func(row compare.Row) bool {
			return !rowgrid.Passes(row, filter)
		})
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
	wanted := rowsRequest{filter, p.page.narrowed != nil}
	at, _ := rows.Selected()
	if p.grid != nil && filter != p.loaded.filter {
		at = 0
	}
	margin := max(rows.PageSize(), p.page.e.height)
	if p.fetching || p.grid != nil && wanted == p.loaded &&
		(p.err != nil || p.grid.Holds(max(0, at-margin), min(p.total, at+margin))) {
		return
	}
	p.fetching = true
	if filter != p.loaded.filter {
		rows.Note = screen.Muted("searching")
	}
	from, limit := max(0, at-margin-rowsAhead), 2*(margin+rowsAhead)
	p.page.e.background(func() func() {
		fetched, total, err := p.fetch(filter, int64(from), int64(limit))
		grid := rowgrid.New(*p.summary, fetched, from, filter.Column, wanted.onlyDifferences)
		return func() {
			p.fetching = false
			if p.page.pager == p {
				p.show(wanted, grid, int(total), err)
				p.page.lookForCauses(p.page.current) // only now, so that the rows need not wait
			}
		}
	})
}

func (p *pager) show(request rowsRequest, grid *rowgrid.Grid, total int, err error) {
	p.loaded = request
	p.grid, p.total, p.err = grid, total, err
	rows := &p.page.rows
	content := grid.Content(total, rows.Left)
	rows.Subtitle = nil
	if column := request.filter.Column; column != "" {
		rows.Subtitle = screen.Cat(screen.Muted("in "), screen.Name(themes.Focus, column))
	}
	note, whyNone := p.coverage()
	content.Empty = []screen.Line{screen.Muted(" " + whyNone)}
	if err != nil {
		note = nil
		content = pane.Content{Empty: append(screen.Paragraphs(themes.Failed, err.Error()), p.page.e.retryHint()...)}
	}
	if hidden := grid.HiddenColumns(); hidden > 0 {
		note = screen.Dotted(note, screen.Text(themes.Focus, plain.Count(hidden, "column")+" hidden"))
	}
	rows.Note = note
	rows.Show([2]any{p.page.current, request.filter}, content)
}

// coverage says which of the differing rows are listed. A row that a sample lacks may still differ.
func (p *pager) coverage() (note screen.Line, whyNone string) {
	shown, all := screen.Number(p.total), screen.Number(p.summary.TotalMismatches())
	clears := "; " + p.page.e.key(keys.Back) + " clears"
	switch filtered := p.loaded.filter != (compare.RowFilter{}); {
	case filtered && p.sample != "":
		return screen.Text(themes.Unchecked, shown+" among the rows "+p.sample), "none among the rows " + p.sample +
			clears
	case filtered:
		return screen.Muted(shown + " of " + all), "0 of " + all + " match" + clears
	case int64(p.total) == p.summary.TotalMismatches():
		return nil, ""
	case p.total > 0 && p.sample == "kept" && p.page.e.opts.Saved == nil:
		note = screen.Text(themes.Unchecked, "only "+shown+" of "+all+" were kept")
		return screen.Dotted(note, p.page.e.hint(keys.Recheck, "lists them all")), ""
	case p.total > 0:
		return screen.Text(themes.Unchecked, "only "+shown+" of "+all+" were "+p.sample), ""
	case p.summary.Pushdown:
		return nil, "Pushdown leaves the rows in their database. " +
			"Compare without it, or set pushdown_sample_rows to see some."
	}
	return nil, "The report keeps no rows; --keep-rows N keeps some."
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
			filter.Column = columnNamed(summary, term.Text)
			if filter.Column == "" {
				return filter, "no compared column is called " + term.Text
			}
		default:
			kinds := []compare.RowKind{compare.Added, compare.Removed, compare.Changed}
			at := slices.IndexFunc(kinds, func(kind compare.RowKind) bool {
				return strings.HasPrefix(string(kind), term.Text)
			})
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
	table := rowgrid.Detail(*p.result, p.current.plan, row)
	detail.Set(table.Content())
	detail.SuggestDifference()
	d := p.e.show(detail, 160, 1)
	d.actions = []keys.Action{
		keys.NextDifference, keys.Explain, keys.OnlyDifferences, keys.Filter, keys.Copy, keys.CopyView,
	}
	d.onKey = map[keys.Action]func(){keys.Explain: func() {
		var column compare.ColumnSummary
		if field, ok := table.Selected(detail); ok && field.Right != nil {
			column = p.column(field.Right.Name)
		}
		p.showExplanation(column)
	}}
}
