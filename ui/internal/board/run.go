package board

import (
	"cmp"
	"slices"
	"time"

	"driftline/model"
	"driftline/ui/internal/app"
)

// Entries are read in parts, the first of which only fills the screen.
const firstScreenful, laterPart = 64, 500

// Run lists, reads and probes, reporting after each step. It returns once no probe is left running.
func (c *Check) Run() {
	defer close(c.updates)
	catalogs := openAll(c.project)
	listed := catalogs.names()
	names := slices.DeleteFunc(slices.Clone(listed), func(n entryName) bool { return c.skip[n.id()] })
	if at := slices.IndexFunc(names, func(n entryName) bool { return n.id() == c.firstID }); at > 0 {
		names = slices.Concat(names[at:], names[:at])
	}
	ids, isListed := make([]string, len(names)), make(map[string]bool, len(listed))
	for i, name := range names {
		ids[i] = name.id()
	}
	for _, name := range listed {
		isListed[name.id()] = true
	}
	c.send(func(b *Board) {
		b.keepOnly(isListed)
		for i, name := range names {
			if b.entries[ids[i]] == nil {
				c.await(b.entry(name))
			}
		}
	})

	var entries []model.Entry
	for size := firstScreenful; len(entries) < len(names); size = laterPart {
		files := catalogs.read(c.ctx, names[len(entries):min(len(entries)+size, len(names))])
		if c.ctx.Err() != nil {
			return
		}
		c.sendFiles(ids[len(entries):], files)
		entries = append(entries, files...)
	}
	checked := make([]model.CheckedEntry, len(entries))
	for i, entry := range entries {
		checked[i] = entry.Unjudged()
	}
	for judged := range c.app.Sweep(c.ctx, entries) {
		checked[judged.Entry].Judgements[judged.Recording] = judged.Judgement
		c.send(func(b *Board) {
			if reading := b.awaiting(c, ids[judged.Entry], judged.Recording); reading != nil {
				reading.observe(judged.Recording, judged.Judgement)
				reading.setAsked(time.Time{})
			}
		})
	}
	if c.ctx.Err() == nil {
		c.sendImpacts(catalogs, names, checked)
		c.sendHistory(ids, entries)
	}
}

func (c *Check) sendFiles(ids []string, files []model.Entry) {
	for i, file := range files {
		ready := prepare(file)
		c.send(func(b *Board) {
			if entry := b.entries[ids[i]]; entry != nil && entry.check == c {
				b.load(entry, ready)
				c.await(entry)
			}
		})
	}
}

// sendImpacts traces what has drifted in each dbt project, and sends the projects' notes.
func (c *Check) sendImpacts(catalogs openCatalogs, names []entryName, checked []model.CheckedEntry) {
	var notes []string
	for _, open := range catalogs {
		if open.dbt == nil {
			continue
		}
		notes = append(notes, open.dbt.Notes()...)
		var drifted []model.CheckedEntry
		for i, entry := range checked {
			if names[i].catalog == open.path && entry.Verdict().Drifted() {
				drifted = append(drifted, entry)
			}
		}
		app.TraceDBT(c.ctx, open.dbt, drifted)
		if c.ctx.Err() != nil {
			return
		}
		for _, entry := range drifted {
			c.send(func(b *Board) {
				if reading := b.awaiting(c, entryName{open.path, entry.Name}.id(), 0); reading != nil {
					reading.observe(0, entry.Judgements[0])
				}
			})
		}
	}
	c.send(func(b *Board) { b.Notes = notes })
}

func (c *Check) sendHistory(ids []string, entries []model.Entry) {
	timelines, err := c.app.Timelines(c.ctx, entries)
	c.send(func(b *Board) { b.HistoryError = cmp.Or(err, c.app.HistoryFailure()) })
	shared := map[string]bool{}
	for e, entry := range entries {
		for r := range entry.Recordings {
			timeline := timelines[app.SourceRef{Entry: e, Recording: r}]
			c.send(func(b *Board) {
				reading := b.awaiting(c, ids[e], r)
				if reading == nil {
					return
				}
				reading.setHistory(timeline)
				if c.partial && reading.Verdict != "" && !shared[reading.request] {
					shared[reading.request] = true
					share(reading)
				}
			})
		}
	}
}

func (c *Check) send(u update) {
	select {
	case c.updates <- u:
	case <-c.ctx.Done():
	}
}
