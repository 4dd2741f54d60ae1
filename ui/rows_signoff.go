package ui

import (
	"strings"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A migration's summary shows so many causes, and so many caveats of one label. Each table's own has the rest.
const mostCausesShown, mostCaveatsShown = 10, 10

// signOffPage is kept until a table's result changes, since it may have thousands of lines to wrap.
func (p *rowsPage) signOffPage(m *migration) pane.Content {
	if m.page == nil || m.busy() {
		m.page = new(pane.Prose(p.signOffLines(m)...))
	}
	return *m.page
}

// signOffLines sum a migration up: the counts, then causes and structure, then what was not checked and the rules.
func (p *rowsPage) signOffLines(m *migration) []screen.Line {
	signOff := m.signOff
	verdict, tally, caveats := statusLine(signOff.Status), screen.Plain(signOff.Tally), signOff.Caveats
	if m.busy() {
		done, total := m.progress()
		verdict = screen.Join(screen.Space(2), screen.Bar(themes.Focus, int64(done), int64(total), 20),
			screen.Plain(screen.Number(done)+" of "+plain.Count(total, "table")).Bold(), p.e.hint(keys.Cancel, "cancels"))
		tally = labelled("now", strings.Join(m.running(), ", "))
		caveats = caveats.Without(caveat.Partial)
	}
	lines := []screen.Line{verdict}
	if m.scope.Source != "" {
		lines = append(lines, p.sidesLine(m.scope.Source, m.scope.Target))
	}
	lines = append(lines, tally, countsLine(*signOff.Total.Summary))
	lines = append(lines, buildLines(signOff)...)
	lines = append(lines, causeLines(signOff.Causes)...)
	for _, group := range caveats.Abridged(mostCaveatsShown).Groups() {
		lines = append(lines, nil, heading(group.Heading))
		for _, c := range group.List {
			if c.Label == group.Heading {
				c.Label = ""
			}
			lines = append(lines, caveatLine(c))
		}
	}
	return lines
}

// causeLines list the commonest causes under a heading, if there are any.
func causeLines(causes []console.TableCause) []screen.Line {
	if len(causes) == 0 {
		return nil
	}
	const widestPlace = 40
	shown := causes[:min(len(causes), mostCausesShown)]
	places, width := make([]screen.Line, len(shown)), 0
	for i, cause := range shown {
		places[i] = screen.Plain(plain.Name(cause.Table) + "." + plain.Name(cause.Column)).ClipMiddle(widestPlace)
		width = max(width, places[i].Width())
	}
	lines := []screen.Line{nil, heading("Causes")}
	for i, cause := range shown {
		count := screen.Text(themes.Retyped, screen.Number(cause.Count)).FitRight(len(screen.Number(shown[0].Count)))
		lines = append(lines,
			screen.Join(screen.Space(2), count, places[i].Fit(width), screen.Muted(console.CauseWords(cause.Cause))))
	}
	if more := len(causes) - len(shown); more > 0 {
		lines = append(lines, screen.Muted("and "+screen.Number(more)+" more, each with its table"))
	}
	return lines
}

// statusLine draws a status such as "FAILED (2 tables differ)" as a badge and its reasons.
func statusLine(status string) screen.Line {
	verdict, reasons, _ := strings.Cut(strings.TrimSuffix(status, ")"), " (")
	return screen.Cat(verdictBadge(verdict == "PASSED"), screen.Plain(" "+reasons))
}

func verdictBadge(passed bool) screen.Line {
	if passed {
		return screen.Text(themes.Equal, "PASS").Badge()
	}
	return screen.Text(themes.Missing, "FAIL").Badge()
}

// caveatMarks go before each kind of caveat, so that colour only repeats a sign.
var caveatMarks = map[caveat.Kind]struct {
	mark string
	role themes.Role
}{
	caveat.Lost:       {"-", themes.Dropped},
	caveat.Differs:    {"~", themes.Muted},
	caveat.Partial:    {"!", themes.Failed},
	caveat.LeftOut:    {"*", themes.Unchecked},
	caveat.Filter:     {"*", themes.Unchecked},
	caveat.NotChecked: {"*", themes.Muted},
	caveat.Rule:       {"=", themes.Unchecked},
	caveat.Lossy:      {"!", themes.Failed},
	caveat.Pairing:    {"=", themes.Muted},
}

func caveatLine(c caveat.Caveat) screen.Line {
	look := caveatMarks[c.Kind]
	lead := look.mark + " "
	if c.Label != "" {
		lead += c.Label + ": "
	}
	line := screen.Cat(screen.Text(look.role, lead), screen.Plain(c.Detail()))
	if len(c.Tables) > 0 {
		line = screen.Cat(line, screen.Muted(", in "+c.Where()))
	}
	return line
}

// outcome is a few words for the list.
func (m *migration) outcome() string {
	matching, all := m.figures().matching, len(m.tables)
	switch {
	case m.busy():
		done, total := m.progress()
		return screen.Number(done) + "/" + screen.Number(total)
	case m.result.Incomplete:
		return "incomplete"
	case matching < all:
		return screen.Number(matching) + "/" + screen.Number(all) + " equal"
	case m.signOff.Losses > 0:
		return plain.Count(m.signOff.Losses, "loss")
	}
	return "equal"
}

// tablesProgress counts the tables of every migration, for the status bar.
func (p *rowsPage) tablesProgress() (done, total int) {
	for _, c := range p.top {
		if c.whole != nil {
			itsDone, itsTotal := c.whole.progress()
			done += itsDone
			total += itsTotal
		}
	}
	return done, total
}
