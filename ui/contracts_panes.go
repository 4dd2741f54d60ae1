package ui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"driftline/model/contract"
	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// word is the item's state as `contract diff` prints it.
func (i contractItem) word() string {
	switch {
	case i.isWarning():
		return "WARN"
	case i.problem != "":
		return "ERROR"
	case i.state == report.Unchecked:
		return "SKIP"
	case len(i.table.Findings) > 0:
		return "DIFF"
	}
	return "OK"
}

func (p *contractsPage) counts() []count {
	items := map[board.Standing]int{}
	for _, item := range p.items {
		items[item.standing()]++
	}
	differing := items[board.Changed]
	failed := items[board.Unreachable] + items[board.Unchecked]
	return []count{
		{differing, english.PluralWord(differing, "table is off contract", "tables are off contract"), "", themes.Retyped},
		{failed, english.PluralWord(failed, "contract problem", ""), "", themes.Failed},
	}
}

func (p *contractsPage) listContent() pane.Content {
	items := p.items
	p.listWidth = widestName(items) + len("ERROR  (enforced)") + 4
	p.list.Subtitle = nil
	if p.allFiles {
		p.list.Subtitle = screen.Muted("every file")
	}
	return pane.Content{
		Len: len(items), Empty: p.whyNoItems(), Headings: []string{"table", "state", "findings"},
		ID:      func(i int) string { return items[i].id },
		Differs: func(i int) bool { return items[i].state != report.Equal },
		Facts: func(i int) pane.Facts {
			item := items[i]
			states := append(item.standing().States(), strings.ToLower(item.word()))
			var kinds []string
			for _, finding := range item.table.Findings {
				kinds = append(kinds, string(finding.Kind))
			}
			if item.table.Enforced {
				states = append(states, "enforced")
			}
			return pane.Facts{
				Cells: []string{item.name(), item.word(), strings.Join(kinds, ", ") + item.problem}, Copy: item.name(),
				Search: []string{item.name(), item.table.Key}, States: append(states, kinds...),
				HasColumn: func(name string) bool {
					return slices.ContainsFunc(item.table.Rows, func(r contract.Row) bool {
						return strings.EqualFold(cmp.Or(r.DeclaredName, r.LiveName), name)
					})
				},
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			item := items[i]
			var edge screen.Line
			switch {
			case p.flagged[item.id]:
				edge = newFlag
			case item.table.Enforced:
				edge = screen.Muted("(enforced)")
			}
			word := screen.Text(item.standing().Role(), item.word()).Bold().Fit(len("ERROR "))
			name := screen.Name(themes.Text, item.name()).
				ClipMiddle(w.Width - word.Width() - edge.Width() - min(1, len(edge)))
			return screen.Spread(screen.Cat(word, name), edge, w.Width)
		},
	}
}

func (p *contractsPage) whyNoItems() []screen.Line {
	switch {
	case p.busy(), p.incomplete() && p.e.board.Busy():
		return []screen.Line{screen.Muted(" inspecting the tables of " + p.files[0].Path)}
	case p.incomplete():
		return append([]screen.Line{screen.Muted("not checked")}, p.e.retryHint()...)
	case len(p.files) > 0:
		return []screen.Line{screen.Muted(" no table is declared in " + p.files[0].Path)}
	case p.e.opts.Saved != nil:
		return []screen.Line{screen.Muted(" the report holds no contracts")}
	}
	return welcome("No sqlload.toml here, and no data contract",
		nil, tip{"Write a data contract from live tables", "driftline odcs init orders.parquet -o orders.odcs.yaml"},
		tip{"Compare a project's declared columns with its live tables", "driftline path/to/sqlload.toml"})
}

func (p *contractsPage) showItem(item contractItem) {
	p.item, p.otherFindings = item, nil
	p.columns.Title, p.columns.Subtitle, p.columns.Note = "Columns",
		screen.Muted(p.e.shortened(item.table.Relation)), nil
	switch {
	case item.file == nil:
		p.columns.Show(item.id, pane.Prose(screen.Muted("nothing is selected")))
		return
	case item.problem != "":
		p.columns.Title = "Problem"
		if item.isWarning() {
			p.columns.Title = "Warning"
		}
		p.columns.Show(item.id, pane.Prose(append(screen.Paragraphs(themes.Text, item.problem), p.e.retryHint()...)...))
		return
	}
	if item.table.Freshness != "" {
		p.columns.Note = screen.Muted(item.table.Freshness)
	}
	if n := len(slices.DeleteFunc(slices.Clone(item.table.Findings), isOfRule)); n > 0 {
		p.columns.Note = screen.Text(themes.Retyped, plain.Count(n, "finding"))
	}
	p.columns.Show(item.id, p.table().Content())
	if !p.columns.Touched() {
		p.columns.SuggestDifference()
	}
	for _, finding := range item.table.Findings {
		if strings.HasPrefix(string(finding.Kind), "files_") || item.file.DBT && item.table.Read() && finding.Column == "" {
			p.otherFindings = append(p.otherFindings, finding)
		}
	}
	p.showRules(item)
	p.findings.Note = nil
	if !item.file.DBT {
		p.findings.Note = p.e.hint(keys.Open, "lists the files")
	}
	p.findings.Show(item.id, findingList(p.otherFindings))
}

func (p *contractsPage) table() sidebyside.Table {
	e, file, declared := p.e, p.item.file, p.item.table
	table := sidebyside.Table{Left: "declared", Right: "live", Notes: "finding", Status: func() screen.Line {
		return e.freshness(file.checked, file.asked)
	}}
	for _, column := range declared.Rows {
		row := sidebyside.Row{Note: string(column.Finding), Changed: column.Finding == contract.TypeMismatch}
		if column.DeclaredName != "" {
			row.Left = &sidebyside.Cell{Name: column.DeclaredName, Text: column.DeclaredType}
		}
		if column.LiveName != "" {
			row.Right = &sidebyside.Cell{Name: column.LiveName, Text: cmp.Or(column.LiveType, column.Native)}
		}
		if column.StoredAlike() && row.Right != nil && !file.DBT && !file.ODCS {
			row.Right.Text, row.Note = cmp.Or(column.Native, column.LiveType), "stored alike"
		}
		// Only a finding makes a difference: a table may well declare a few of its columns.
		row.Unjudged = column.Finding == "" && (row.Left == nil || row.Right == nil)
		if row.Left != nil || row.Right != nil {
			table.Rows = append(table.Rows, row)
		}
	}
	if !declared.Read() {
		finding := declared.Findings[0]
		title := screen.Text(p.item.standing().Role(), string(finding.Kind)).Bold()
		table.Notes = ""
		table.Notice = slices.Concat([]screen.Line{title}, screen.Paragraphs(themes.Text, finding.Message),
			e.retryHint())
	}
	return table
}

func findingList(findings []contract.Finding) pane.Content {
	return pane.Content{
		Len: len(findings), Headings: []string{"finding", "message"},
		Facts: func(i int) pane.Facts {
			f := findings[i]
			return pane.Facts{
				Cells: []string{string(f.Kind), f.Message}, Copy: f.Message, States: []string{string(f.Kind)},
				HasColumn: func(name string) bool { return strings.EqualFold(name, f.Column) },
			}
		},
		Line: func(i int, _ pane.Window) screen.Line {
			return screen.Cat(screen.Text(themes.Retyped, string(findings[i].Kind)),
				screen.Plain("  "+findings[i].Message))
		},
	}
}

func (p *contractsPage) open() {
	switch table := p.item.table; {
	case p.focus == &p.list:
		p.focus = p.paneOfDifferences()
	case p.focus == &p.rules:
		p.openRule()
	case p.focus == &p.findings:
		p.showFinding(pane.Pick(&p.findings, p.otherFindings))
	case !table.Read():
		p.showFinding(table.Findings[0])
	case p.item.file != nil:
		column := p.columns.SelectedID()
		if at := slices.IndexFunc(p.otherFindings, func(f contract.Finding) bool {
			return f.Column == column
		}); at >= 0 {
			p.showFinding(p.otherFindings[at])
			return
		}
		p.e.showRow(&p.columns, p.table())
	}
}

func (p *contractsPage) showFinding(finding contract.Finding) {
	if finding.Kind == "" {
		return
	}
	lines := screen.Paragraphs(themes.Text, finding.Message)
	if len(finding.Files) > 0 {
		lines = append(lines, nil,
			heading(plain.Count(len(finding.Files), "file")+" in "+p.e.shortened(p.item.table.Relation)))
	}
	for _, file := range finding.Files {
		lines = append(lines, screen.Plain("  "+file))
	}
	p.e.showProse(string(finding.Kind), lines...)
}
