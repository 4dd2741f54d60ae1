package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// shownSchema says what the schema pane holds, so that a new result keeps the user's place.
type shownSchema struct {
	entry, source *board.Group
	compared      bool
}

func (p *schemasPage) showReading(r *board.Reading) {
	// A wide schema takes long to lay out, and most of a sweep's results leave it as it is.
	isNew := r == nil || r != p.reading || r.Entry.Version != p.entryVersion
	if isNew {
		p.reading = r
		p.showSchema()
	}
	switch {
	case r == nil:
		return
	case !p.showsTree():
		p.impact.Subtitle = impactSubtitle(r.Source)
		p.impact.Show(p.shown.subject(), impactContent(r.Source.Readings))
	case isNew:
		p.impact.Subtitle = screen.Name(themes.Text, r.Entry.Name)
		p.impact.Show(p.shown.subject(), impactTree(r))
	}
	p.entryVersion = r.Entry.Version
}

func (s shownSchema) subject() any { return [2]*board.Group{s.entry, s.source} }

func (p *schemasPage) showSchema() {
	r := p.reading
	shown := shownSchema{entry: p.selectedEntry()}
	content := pane.Prose(p.whyNoSchema()...)
	p.schema.Note = nil
	if r != nil {
		shown.source, shown.compared = r.Source, r.Compared()
		if r.Standing() != board.Unchecked {
			content, p.schema.Note = p.schemaTable(r).Content(), sidebyside.Tally(r.Rows())
		}
	}
	p.schema.Show(shown.subject(), content)
	if shown != p.shown || !p.schema.Touched() {
		p.schema.SuggestDifference()
	}
	p.shown = shown
	if r != nil {
		p.history.Show(shown.subject(), p.e.historyContent(r))
	}
}

func (p *schemasPage) schemaTable(r *board.Reading) sidebyside.Table {
	table := sidebyside.Table{Left: "recorded", Right: "live", Rows: r.Rows(), Status: func() screen.Line {
		return p.e.freshness(r.Live.At, r.Asked)
	}}
	switch {
	case r.Live.Fault != nil:
		table.Notice = p.e.faultLines(r.Live.Fault)
	case !r.Compared() && r.Asked.IsZero():
		table.Notice = append([]screen.Line{screen.Muted("not checked")}, p.e.retryHint()...)
	}
	return table
}

// freshness says how old a result is, and whether a newer one is on its way.
func (e *explorer) freshness(seen, asked time.Time) screen.Line {
	var status screen.Line
	if !seen.IsZero() {
		status = screen.Muted(", " + screen.Age(e.clock.now().Sub(seen)) + " ago")
	}
	if !asked.IsZero() {
		status = screen.Cat(status, screen.Muted(", checking "), e.waiting(asked))
	}
	return status
}

func (e *explorer) faultLines(fault *model.Fault) []screen.Line {
	standing := board.StandingOf(fault.Verdict)
	title := screen.Cat(markOf(standing), screen.Space(1), wordOf(standing).Bold())
	lines := slices.Concat([]screen.Line{title}, screen.Paragraphs(themes.Text, plain.Reason(fault)), e.retryHint())
	if fault.Verdict == model.Unreachable && e.opts.Saved == nil {
		lines = append(lines, e.hint(keys.TestConnection, "test the connection, step by step"))
	}
	return lines
}

func (p *schemasPage) whyNoSchema() []screen.Line {
	switch entry := p.group; {
	case entry == nil:
		return []screen.Line{screen.Muted("nothing is selected")}
	case p.reading != nil:
		why := p.reading.WhyUnchecked
		if p.reading.Verdict == model.Unrecorded {
			why = console.UnrecordedWords(p.reading.Recording, p.reading.Judgement)
		}
		title := screen.Cat(markOf(board.Unchecked), screen.Space(1), wordOf(board.Unchecked).Bold())
		return []screen.Line{
			title, screen.Plain(why), nil,
			screen.Muted("It is counted as unchecked, never as equal."),
		}
	case len(entry.Readings) > 0:
		return []screen.Line{screen.Muted("no source is shown")}
	case entry.Checked.Fault != nil:
		return p.e.faultLines(entry.Checked.Fault)
	case !entry.Loaded():
		return []screen.Line{screen.Muted("not read yet")}
	}
	return []screen.Line{screen.Muted(plain.NothingExternal(p.group.Checked.Entry))}
}

// schemaTitle says which reading is shown. Stacked panes have no list of readings to say it.
func (p *schemasPage) schemaTitle(wide bool) (title string, subtitle screen.Line) {
	r := p.reading
	switch {
	case r == nil && p.group != nil:
		return "Entry", screen.Name(themes.Text, p.group.Name)
	case r == nil:
		return "Schema", nil
	case p.showsTree():
		place := p.e.shortened(cmp.Or(r.Request.Source.Table.String(), r.Name))
		return "Schema", screen.Dotted(screen.Plain(plain.Kind(r.Kind)), screen.Name(themes.Muted, place))
	case wide && r.Request.AllTables && r.Fault == nil:
		return "Tables", screen.Muted(p.e.shortened(r.Request.Source.String()) + r.Name)
	case wide && r.Standing() != board.Unchecked && r.Fault == nil:
		return "Schema", screen.Muted(p.e.shortened(r.Request.Source.String()))
	case wide:
		return "Schema", screen.Name(themes.Muted, r.Name)
	}
	noun, name := "Source", r.Name
	if p.bySource {
		noun, name = "Entry", r.Entry.Name
	}
	title = fmt.Sprintf("%s %d/%d", noun, slices.Index(p.group.Readings, r)+1, len(p.group.Readings))
	named := screen.Name(themes.Text, name).ClipMiddle(p.e.width / 3)
	return title, screen.Dotted(named, wordOf(r.Standing()),
		screen.Muted("read by "+screen.Number(r.Source.ReaderCount())))
}

// shortened leaves the project's folder out of a path.
func (e *explorer) shortened(path string) string {
	if e.opts.Project.Root == "" { // as under diff, which has no project
		return strings.TrimPrefix(path, e.root)
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, e.root), e.opts.Project.Root+string(filepath.Separator))
}

// showDetail gives in full what the pane may have cut: the error, or the selected column.
func (p *schemasPage) showDetail() {
	r := p.reading
	if r == nil || r.Standing() == board.Unchecked {
		return
	}
	if r.Live.Fault != nil {
		p.e.showProse(plain.Name(r.Name), p.e.faultLines(r.Live.Fault)...)
		return
	}
	p.e.showRow(&p.schema, p.schemaTable(r))
}

// showRow opens the selected row of a side-by-side pane, with nothing cut.
func (e *explorer) showRow(from *pane.Pane, table sidebyside.Table) {
	row, ok := table.Selected(from)
	if !ok {
		return
	}
	table.Rows, table.Wrap, table.Notice = []sidebyside.Row{row}, true, nil
	detail := &pane.Pane{Title: "Column", Subtitle: screen.Name(themes.Text, row.Path())}
	detail.Set(table.Content())
	e.show(detail, 140, 1)
}
