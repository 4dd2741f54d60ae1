package ui

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/catalog"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

// record asks for a name, and proposes a new entry of the chosen tables.
func (p *browsePage) record() {
	e, tables := p.e, p.chosen()
	if len(tables) == 0 {
		e.say("choose or mark a table to record")
		return
	}
	request, what := app.RecordRequest{Project: p.folder()}, plain.Count(len(tables), "table")
	for _, n := range tables {
		request.Sources = append(request.Sources, n.table.Locator)
	}
	e.ask(&prompt{
		title: "Record", subject: what + " as the entry", text: p.freeName(tables),
		help: []screen.Line{screen.Muted("An entry keeps the columns that its tables have now. From then on, " +
			"driftline check fails if they change.")},
		answer: func(name string) error {
			if err := p.checkFree(name); err != nil {
				return err
			}
			request.Name = name
			e.propose("Record", name, func(ctx context.Context) (proposal, error) {
				edit, err := e.opts.App.RecordEdit(ctx, request)
				return proposal{edit: edit, done: "recorded " + what + " as " + name, applied: p.clearMarks}, err
			})
			return nil
		},
	})
}

func (p *browsePage) checkFree(name string) error {
	draft, err := catalog.OpenDraft(p.folder(), name)
	if err == nil && draft.Exists() {
		return fmt.Errorf("%s exists; choose another name", draft.Path())
	}
	return err
}

// freeName suggests a name that no entry has: that of the one table, or else of the tables' source.
func (p *browsePage) freeName(tables []*node) string {
	named := tables[0]
	if len(tables) > 1 {
		named = named.source.root
	}
	stem := named.stem()
	if slices.ContainsFunc(tables, func(n *node) bool { return n.source != named.source }) {
		stem = ""
	}
	stem = cmp.Or(strings.Trim(notInNames.ReplaceAllString(stem, "_"), "_"), "tables")
	const mostTries = 100
	name := stem
	for n := 2; p.checkFree(name) != nil && n < mostTries; n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	return name
}

var notInNames = regexp.MustCompile(`[^\pL\pN_-]+`)
