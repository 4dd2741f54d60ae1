package ui

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

// An observation is a period of a source's history, or the recording itself.
type observation struct {
	model.Period
	standing    board.Standing
	isRecording bool
	// isEarlier is set before the source was first seen equal, as for the schema that it had until drift was accepted.
	isEarlier bool
	// endsEarlier is set on the equal period that follows those, unless later drift needs its end.
	endsEarlier bool
}

// observations lists a reading's history, newest first.
func observations(r *board.Reading) []observation {
	seen := make([]observation, 0, len(r.History)+1)
	for _, period := range r.History {
		seen = append(seen, observation{Period: period, standing: board.StandingOf(period.Verdict(r.Schema))})
	}
	firstEqual := slices.IndexFunc(seen, func(o observation) bool { return o.standing == board.Equal })
	for i := range firstEqual {
		seen[i].isEarlier = true
	}
	if firstEqual > 0 && firstEqual == len(seen)-1 {
		seen[firstEqual].endsEarlier = true
	}
	slices.Reverse(seen)
	return seen
}

// moment is the end of an equal period and the start of any other: drift began between the two.
// The change that led to the recorded schema lies the other way round.
func (o observation) moment() (at time.Time, words string) {
	if o.isEarlier || o.standing == board.Equal && !o.endsEarlier {
		return o.Last, "last seen "
	}
	return o.First, "first seen "
}

func (o observation) label(now time.Time) string {
	if o.isRecording {
		return "recorded"
	}
	at, _ := o.moment()
	return screen.Moment(at, now)
}

func (e *explorer) historyContent(r *board.Reading) pane.Content {
	content := e.observationList(r, observations(r), func(int) screen.Line { return nil })
	content.Empty = []screen.Line{e.whyNoHistory(r)}
	return content
}

func (e *explorer) whyNoHistory(r *board.Reading) screen.Line {
	switch err := e.board.HistoryError; {
	case e.opts.Saved != nil && !r.Standing().Drifted():
		return screen.Muted("a saved report keeps the history of drifted sources only")
	case e.opts.Saved != nil:
		return screen.Muted("the report was made with no history")
	case errors.Is(err, app.ErrNoHistory):
		return screen.Muted(err.Error())
	case err != nil:
		return screen.Text(themes.Failed, err.Error())
	}
	return screen.Muted("no schema has been seen yet")
}

func (e *explorer) observationList(r *board.Reading, seen []observation, tag func(i int) screen.Line) pane.Content {
	briefs := make([]screen.Line, len(seen))
	brief := func(i int) screen.Line {
		if briefs[i] == nil && seen[i].standing == board.Changed {
			briefs[i] = sidebyside.Brief(sidebyside.Schemas(r.Schema, seen[i].Schema))
		}
		return briefs[i]
	}
	event := func(o observation) screen.Line {
		if o.isRecording {
			return screen.Muted("by " + r.Entry.Name)
		}
		_, words := o.moment()
		if o.isEarlier && o.standing == board.Changed {
			return screen.Muted(words + "with other columns")
		}
		return screen.Cat(screen.Muted(words), wordOf(o.standing))
	}
	return pane.Content{
		Len: len(seen), Headings: []string{"time", "event", "against the recording"},
		ID: func(i int) string { return strconv.FormatInt(seen[i].ID, 10) },
		Facts: func(i int) pane.Facts {
			at, _ := seen[i].moment()
			when := at.Local().Format(time.DateTime)
			if seen[i].isRecording {
				when = "recorded"
			}
			return pane.Facts{
				Cells:  []string{when, event(seen[i]).String(), brief(i).String()},
				Copy:   when,
				States: seen[i].standing.States(),
			}
		},
		Line: func(i int, w pane.Window) screen.Line {
			when := screen.Plain(seen[i].label(e.clock.now())).Fit(len("2006-01-02 15:04"))
			return screen.Spread(screen.Join(screen.Space(2), when, event(seen[i]), brief(i)), tag(i), w.Width)
		},
	}
}

// A historyDialog compares the selected observation with the one before it, or with one that the user marks.
type historyDialog struct {
	e            *explorer
	seen         []observation
	list, schema pane.Pane
	marked       int // or -1
	compared     [2]int
}

func (p *schemasPage) showHistory() {
	e, r := p.e, p.reading
	switch {
	case r == nil:
		e.say("no source is selected")
		return
	case len(r.History) == 0:
		e.say(e.whyNoHistory(r).String())
		return
	}
	recording := observation{Period: model.Period{ID: -1, Schema: r.Schema}, standing: board.Equal, isRecording: true}
	h := &historyDialog{e: e, seen: append(observations(r), recording), marked: -1, compared: [2]int{-1, -1}}
	h.list.Title, h.list.Subtitle = "History", screen.Name(themes.Text, r.Name)
	h.list.Note = e.hint(keys.Open, "compares the others with this one")
	h.list.Leads, h.schema.Title = true, "Changes"
	content := e.observationList(r, h.seen, h.tag)
	interval := driftInterval(r, e.clock.now())
	content.Header = func(w pane.Window) []screen.Line { return interval.Wrap(w.Width) }
	h.list.Set(content)
	e.dialogs = append(e.dialogs, &dialog{
		pageState: pageState{chain: []*pane.Pane{&h.schema}},
		opener:    keys.History, place: h.layout, onSync: h.sync, onKey: map[keys.Action]func(){keys.Open: h.mark},
		actions: []keys.Action{keys.NextPane, keys.NextDifference, keys.OnlyDifferences, keys.CopyView},
	})
}

func driftInterval(r *board.Reading, now time.Time) screen.Line {
	lastEqual, firstChanged := r.History.Drift(r.Schema)
	switch {
	case firstChanged.IsZero():
		return screen.Text(themes.Equal, "Equal when last seen, "+screen.Moment(lastEqual, now))
	case lastEqual.IsZero():
		return screen.Text(themes.Retyped, "Never seen equal; first seen changed "+screen.Moment(firstChanged, now))
	}
	return screen.Text(themes.Retyped,
		"Changed between "+screen.Moment(lastEqual, now)+" and "+screen.Moment(firstChanged, now))
}

func (h *historyDialog) layout(area screen.Rect) []placed {
	area = dialogArea(area, 120, 40)
	list, rest := area.CutTop(min(len(h.seen)+1+borders+wideLayout/2/area.Width, area.Height/2))
	return []placed{{&h.list, list}, {&h.schema, rest}}
}

func (h *historyDialog) tag(i int) screen.Line {
	if i == h.marked {
		return screen.Text(themes.Focus, "base").Bold()
	}
	return nil
}

func (h *historyDialog) sync() {
	selected, _ := h.list.Selected()
	base := h.marked
	if base < 0 {
		base = min(selected+1, len(h.seen)-1)
	}
	// The older is always on the left, so that "added" means added since.
	compared := [2]int{max(base, selected), min(base, selected)}
	if compared == h.compared {
		return
	}
	h.compared = compared
	older, newer, now := h.seen[compared[0]], h.seen[compared[1]], h.e.clock.now()
	table := sidebyside.Table{
		Left:  older.label(now),
		Right: newer.label(now),
		Rows:  sidebyside.Schemas(older.Schema, newer.Schema),
	}
	if newer.Missing {
		table.Rows = sidebyside.Unjudged(older.Schema)
		table.Notice = []screen.Line{wordOf(board.Missing)}
	}
	if older.Missing {
		table.Left += ", " + board.Missing.String()
	}
	h.schema.Note = sidebyside.Tally(table.Rows)
	h.schema.Show(compared, table.Content())
	h.schema.SuggestDifference()
}

func (h *historyDialog) mark() {
	if selected, _ := h.list.Selected(); selected != h.marked {
		h.marked = selected
	} else {
		h.marked = -1
	}
}
