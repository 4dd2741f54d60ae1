package ui

import (
	"cmp"
	"fmt"
	"time"

	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/screen"
)

const noticeLasts = 5 * time.Second

// A notice takes the footer's place until the next key, or for a few seconds.
type notice struct {
	text  string
	until time.Time
}

func (e *explorer) say(text string) { e.notice = notice{text, e.clock.now().Add(noticeLasts)} }

// A count is one figure of the status bar. Where room is short it becomes mark and number.
type count struct {
	n           int
	words, mark string
	role        themes.Role
}

// counts has the figures of the entries, and then those of the other views or, with onlyOpen, of the open one.
func (e *explorer) counts(onlyOpen bool) []count {
	tally := e.board.Tally
	of := func(n int, standing board.Standing) count {
		return count{n, standing.String(), standing.Mark(), standing.Role()}
	}
	counts := []count{
		{tally.Entries[board.Missing] + tally.Entries[board.Changed], "drifted", "~", themes.Retyped},
		of(tally.Entries[board.Unreachable], board.Unreachable),
		of(tally.Entries[board.Unreadable], board.Unreadable),
		of(tally.UncheckedSources, board.Unchecked),
	}
	if !onlyOpen || e.view == e.contracts {
		counts = append(counts, e.contracts.counts()...)
	}
	if !onlyOpen || e.view == e.rows {
		counts = append(counts, e.rows.figures().counts...)
	}
	return counts
}

func (e *explorer) statusBar() screen.Line {
	exit := e.exitBadge()
	var left screen.Line
	for brevity := range 5 {
		parts := []screen.Line{e.progress(brevity)}
		for i, c := range e.counts(brevity > 2) {
			switch {
			case c.n == 0:
			case brevity < 2, brevity == 2 && i == 0, brevity < 4 && c.mark == "":
				parts = append(parts, screen.Text(c.role, screen.Number(c.n)+" "+c.words))
			case c.mark != "":
				parts = append(parts, screen.Text(c.role, c.mark+screen.Number(c.n)))
			}
		}
		left = screen.Cat(screen.Space(1), screen.Join(screen.Space(2), parts...))
		if left.Width()+exit.Width() < e.width {
			break
		}
	}
	return screen.Spread(left, exit, e.width)
}

// progress counts the sources that have an answer or, in the Rows view, the tables of its migrations.
func (e *explorer) progress(brevity int) screen.Line {
	done, total := e.board.Tally.Answered, e.board.Tally.Sources
	things, moving := " sources", e.board.Busy()
	if tablesDone, tables := e.rows.tablesProgress(); tables > 0 && e.view == e.rows {
		done, total = tablesDone, tables
		things, moving = " tables", e.rows.busy()
	}
	var spinner, bar, figures screen.Line
	if e.busy() {
		spinner = screen.Spinner(e.clock.now())
	}
	if total > 0 {
		figures = screen.Muted(screen.Number(done) + "/" + screen.Number(total))
		if brevity < 2 {
			figures = screen.Cat(figures, screen.Muted(things))
		}
		if brevity == 0 && moving {
			bar = screen.Bar(themes.Focus, int64(done), int64(total), 10)
		}
	}
	return screen.Join(screen.Space(1), spinner, bar, figures)
}

// exitBadge shows what `driftline check` would exit with. Comparisons count once they have run.
func (e *explorer) exitBadge() screen.Line {
	if e.opts.IsDiff() {
		return nil // diff has exit codes of its own
	}
	rest := report.Report{Contracts: e.contracts.results(), Policy: e.opts.Policy}
	rows := e.rows.figures()
	code := max(e.board.Tally.ExitCode, rest.ExitCode(), rows.exitCode)
	unfinished := e.busy() || e.board.Tally.Incomplete || e.contracts.incomplete() || rows.incomplete
	text := fmt.Sprintf("exit %d", code)
	role := map[int]themes.Role{0: themes.Equal, 2: themes.Failed, 3: themes.Missing}[code]
	switch {
	case e.rows.hasUnsaved(): // check reads the files
		text, role = text+" if saved", themes.Unchecked
	case unfinished && code == 0:
		text, role = text+" so far", themes.Muted
	case unfinished:
		text += " so far"
	case len(e.board.Entries) == 0 && rest.State() == report.Skipped && rows.state == report.Skipped:
		text, role = "exit 1: nothing checked", themes.Muted
	}
	return screen.Text(role, text).Badge()
}

func (e *explorer) footer() screen.Line {
	if e.filtering != nil {
		line, _ := e.filterLine()
		return line
	}
	if field := e.openField(); field != nil {
		return field.footer()
	}
	if awaited := e.waits.oldest(); awaited != "" && !e.clock.now().Before(e.notice.until) {
		return screen.Text(themes.Focus, " "+awaited).Bold()
	}
	if e.clock.now().Before(e.notice.until) {
		return screen.Plain(" " + e.notice.text).Bold()
	}
	hintOf := func(action keys.Action) screen.Line {
		return e.hint(action, cmp.Or(e.ownWords(action), e.keys.Help(action).Desc))
	}
	last := hintOf(keys.Help)
	if e.width >= 80 && len(e.dialogs) == 0 {
		last = screen.Join(screen.Space(2), hintOf(keys.Palette), last, hintOf(keys.Quit))
	}
	var line screen.Line
	for _, action := range e.actionsHere() {
		if longer := screen.Join(screen.Space(2), line, hintOf(action)); longer.Width()+last.Width()+3 <= e.width {
			line = longer
		}
	}
	return screen.Cat(screen.Space(1), screen.Join(screen.Space(2), line, last))
}

// filterLine draws the filter being typed, and says where its cursor is.
func (e *explorer) filterLine() (line screen.Line, cursor int) {
	line, cursor = inputLine(" /", e.input.Value(), e.input.Position(), e.width-1)
	if syntax := screen.Muted("text  !text  is:changed  col:total "); line.Width()+syntax.Width()+2 < e.width {
		line = screen.Spread(line, syntax, e.width)
	}
	return line, cursor
}
