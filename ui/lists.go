package ui

import (
	"cmp"
	"slices"
	"time"

	"driftline/model/report"
	"driftline/themes"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/screen"
)

// Work shows its elapsed time once it has taken this long.
const slowWork = time.Second

var newFlag = screen.Text(themes.Focus, "new").Bold()

func markOf(s board.Standing) screen.Line { return screen.Text(s.Role(), s.Mark()).Bold() }
func wordOf(s board.Standing) screen.Line { return screen.Text(s.Role(), s.String()) }

// listed is a row of the list of contracts or of comparisons.
type listed interface {
	name() string
	standing() board.Standing
}

// standingOfState lets contracts and comparisons sort and filter as entries do.
func standingOfState(state report.State) board.Standing {
	switch state {
	case report.Drifted, report.Additive, report.Harmless:
		return board.Changed
	case report.Unchecked:
		return board.Unchecked
	case report.Failed:
		return board.Unreachable
	case report.Equal:
		return board.Equal
	}
	return board.Pending
}

func sortList[T listed](rows []T, order board.Order) {
	sortByRank(rows, order, func(row T) int { return int(row.standing()) })
}

// sortByRank asks each row for its rank once, since that may cost more than the sort. The worst has the lowest.
func sortByRank[T listed](rows []T, order board.Order, rank func(T) int) {
	type ranked struct {
		row         T
		name        string
		rank, place int
	}
	all := make([]ranked, len(rows))
	for i, row := range rows {
		all[i] = ranked{row: row, name: row.name(), place: i}
		if order == board.WorstFirst {
			all[i].rank = rank(row)
		}
	}
	slices.SortFunc(all, func(a, b ranked) int {
		if a.rank != b.rank {
			return a.rank - b.rank
		}
		return cmp.Or(cmp.Compare(a.name, b.name), a.place-b.place)
	})
	for i := range all {
		rows[i] = all[i].row
	}
}

// otherOrder is for the lists that have no history to sort by.
func otherOrder(order board.Order) board.Order {
	if order == board.WorstFirst {
		return board.ByName
	}
	return board.WorstFirst
}

func widestName[T listed](rows []T) (width int) {
	for _, row := range rows {
		width = max(width, screen.Name(themes.Text, row.name()).Width())
	}
	return width
}

// waiting shows a spinner, and for slow work the time it has taken.
func (e *explorer) waiting(since time.Time) screen.Line {
	now := e.clock.now()
	if now.Sub(since) < slowWork {
		return screen.Spinner(now)
	}
	return screen.Cat(screen.Spinner(now), screen.Muted(screen.Age(now.Sub(since))))
}

// retryHint offers to check again, where that is possible.
func (e *explorer) retryHint() []screen.Line {
	if e.opts.Saved != nil {
		return nil
	}
	return []screen.Line{nil, e.hint(keys.Recheck, "retry")}
}

// A tip is a command that an empty view suggests, with what it does.
type tip struct{ purpose, command string }

var (
	compareTip = tip{"Compare two files or tables", "driftline diff old.csv new.parquet -k id"}
	startTips  = []tip{
		{"Try it on sample data", "driftline demo"},
		{"Open a catalog, a project or a saved report", "driftline PATH"},
		{"Record a schema to watch", "driftline record orders shop.sqlite#orders"},
		compareTip,
	}
)

// welcome stands in for an empty list.
func welcome(title string, searched []string, tips ...tip) []screen.Line {
	lines := []screen.Line{nil, heading(" " + title), nil}
	if len(searched) > 0 {
		lines = append(lines, screen.Muted(" Looked for"))
		for _, place := range searched {
			lines = append(lines, screen.Plain("   "+place))
		}
		lines = append(lines, nil)
	}
	for _, tip := range tips {
		lines = append(lines, screen.Muted(" "+tip.purpose), screen.Text(themes.Focus, "   "+tip.command))
	}
	return lines
}
