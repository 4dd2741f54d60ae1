package ui

import (
	"strconv"
	"strings"

	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

const usesPrefix = "uses "

func impactSubtitle(source *board.Group) screen.Line {
	return screen.Dotted(screen.Name(themes.Text, source.Name), screen.Muted(readBy(source)))
}

// impactContent lists the entries that read a source, each judged against its own recording.
func impactContent(readings []*board.Reading) pane.Content {
	content := readingList(readings, []string{"entry", "verdict", "impact"}, func(r *board.Reading) []string {
		return []string{r.Entry.Name, r.Standing().String(), useOf(r)}
	})
	content.ID = func(i int) string {
		repeats := 0
		for i-repeats > 0 && readings[i-repeats-1].Entry == readings[i].Entry {
			repeats++
		}
		return readings[i].Entry.ID + "\x00" + strconv.Itoa(repeats)
	}
	return content
}

// useOf names only the columns that the entry proves it needs. It never calls an entry safe.
func useOf(r *board.Reading) string {
	if !r.Standing().Drifted() {
		return ""
	}
	if used := r.MovedUses(); len(used) > 0 {
		return usesPrefix + strings.Join(used, ", ")
	}
	return "use unknown"
}

func (p *schemasPage) showImpact() {
	if p.reading == nil {
		p.e.say("no source is selected")
		return
	}
	if p.reading.Entry.DBT {
		p.e.showImpactTree(p.reading.Entry)
		return
	}
	e, source, version := p.e, p.reading.Source, -1
	var readings []*board.Reading
	list := &pane.Pane{Title: "Impact"}
	d := e.show(list, 100, 0)
	d.opener = keys.Impact
	d.actions = []keys.Action{keys.Open, keys.OnlyDifferences, keys.Filter, keys.CopyView}
	d.onSync = func() {
		if version != e.board.Version {
			version = e.board.Version
			readings = source.Readings
			list.Subtitle = impactSubtitle(source)
			list.Set(impactContent(readings))
		}
	}
	d.onKey = map[keys.Action]func(){keys.Open: func() { e.goToEntry(pane.Pick(list, readings)) }}
}
