package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"driftline/ui/internal/board"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/widget/screen"
	"driftline/ui/internal/widget/sidebyside"
)

const defaultWatch = time.Minute

// A watch starts a sweep some time after the last one ended, so sweeps never overlap.
type watch struct {
	on    bool
	pause time.Duration
	next  time.Time // zero during a sweep
	// before has the verdicts, by ID, from before the watch's own sweep. It is nil unless that is running.
	before map[string]verdict
}

// A verdict is what a notification says of an entry or a contract.
type verdict struct {
	name, words string
	standing    board.Standing
}

func newWatch(pause time.Duration, online bool) watch {
	return watch{on: pause > 0 && online, pause: cmp.Or(max(pause, 0), defaultWatch)}
}

func (e *explorer) sweepForWatch() {
	e.watch.next, e.watch.before = time.Time{}, e.verdicts()
	e.sweep()
}

func (e *explorer) verdicts() map[string]verdict {
	verdicts := make(map[string]verdict, len(e.board.Entries)+len(e.contracts.items))
	for _, entry := range e.board.Entries {
		words := []string{entry.Standing.String()}
		for _, reading := range entry.Readings {
			switch standing := reading.Standing(); {
			case standing == board.Changed:
				moved := sidebyside.Brief(reading.Rows()).String()
				if len(entry.Readings) > 1 && reading.Name != entry.Name {
					moved = "(" + strings.TrimSpace(reading.Name+" "+moved) + ")"
				}
				words = append(words, moved)
			case standing.Differs() && standing != entry.Standing:
				words = append(words, "("+reading.Name+" "+standing.String()+")")
			}
		}
		verdicts["entry\x00"+entry.ID] = verdict{entry.Name, strings.Join(words, " "), entry.Standing}
	}
	for _, item := range e.contracts.items {
		words := []string{item.word()}
		for _, finding := range item.table.Findings {
			words = append(words, cmp.Or(finding.Column, string(finding.Kind)))
		}
		if !item.isWarning() { // which fails nothing, and may hold an age that always moves
			// A problem goes by its file, since its message may differ each time.
			id := "contract\x00" + item.file.Path + "\x00" + item.table.Resource + "\x00" + item.table.Relation
			verdicts[id] = verdict{item.name(), strings.Join(words, " "), item.standing()}
		}
	}
	return verdicts
}

// newsBetween words what changed, worst first. What is new is news only if it is not fine,
// and what is gone only if it was a failure.
func newsBetween(before, after map[string]verdict) (news []string) {
	var changed []verdict
	for id, now := range after {
		was, known := before[id]
		isFirstAnswer := known && was.standing == board.Pending || now.standing == board.Pending
		if !isFirstAnswer && now != was && (known || now.standing.Differs()) {
			changed = append(changed, now)
		}
	}
	for id, was := range before {
		if _, stays := after[id]; !stays && was.standing.Failed() {
			changed = append(changed, verdict{was.name, "no longer fails", board.Equal})
		}
	}
	slices.SortFunc(changed, func(a, b verdict) int {
		return cmp.Or(cmp.Compare(a.standing, b.standing), cmp.Compare(a.name, b.name), cmp.Compare(a.words, b.words))
	})
	for _, v := range changed {
		news = append(news, v.name+" "+v.words)
	}
	return news
}

// announceChanges rings and notifies once the watch's sweep has ended, if that changed a verdict.
func (e *explorer) announceChanges() {
	if e.watch.before == nil || e.sweeping() {
		return
	}
	news := newsBetween(e.watch.before, e.verdicts())
	e.watch.before = nil
	if len(news) == 0 {
		return
	}
	const mostNamed, longestNews = 3, 60
	for i := range news[:min(len(news), mostNamed)] {
		news[i] = screen.Plain(news[i]).Clip(longestNews).String() // escaped, so that no name can end the sequence
	}
	text := caveat.Some(news, mostNamed)
	e.say(text)
	// The prefix also keeps a name such as "4;1" from being read as another command of OSC 9.
	e.queue(tea.Raw(string(rune(ansi.BEL)) + ansi.Notify("driftline: "+text)))
}
