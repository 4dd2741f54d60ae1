package board

import (
	"cmp"
	"slices"
	"time"

	"driftline/catalog"
	"driftline/model"
	"driftline/ui/internal/app"
)

// Entries are read in parts, the first of which only fills the screen.
const firstScreenful, laterPart = 64, 500

// Run lists, reads and probes, reporting after each step. It returns once no probe is left running.
func (c *Check) Run() {
	defer close(c.updates)
	listed, read := list(c.catalogs)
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
		files := read(c, names[len(entries):min(len(entries)+size, len(names))])
		if c.ctx.Err() != nil {
			return
		}
		c.sendFiles(ids[len(entries):], files)
		entries = append(entries, files...)
	}
	for judged := range c.app.Sweep(c.ctx, entries) {
		c.send(func(b *Board) {
			if reading := b.awaiting(c, ids[judged.Entry], judged.Recording); reading != nil {
				reading.observe(judged.Recording, judged.Judgement)
				reading.setAsked(time.Time{})
			}
		})
	}
	if c.ctx.Err() == nil {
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

// list names every entry, sorted, and returns the function that reads some of them.
func list(dirs []string) (names []entryName, read func(*Check, []entryName) []model.Entry) {
	catalogs, failures := map[string]*catalog.Catalog{}, map[string]error{}
	for _, dir := range dirs {
		if catalogs[dir], failures[dir] = catalog.Open(dir); failures[dir] != nil {
			names = append(names, entryName{dir, dir})
			continue
		}
		for _, name := range catalogs[dir].Names() {
			names = append(names, entryName{dir, name})
		}
	}
	slices.SortStableFunc(names, func(a, b entryName) int { return cmp.Compare(a.name, b.name) })

	return names, func(c *Check, names []entryName) []model.Entry {
		entries := make([]model.Entry, len(names))
		for _, dir := range dirs {
			var places []int
			var own []string
			for i, name := range names {
				if name.catalog == dir {
					places = append(places, i)
					own = append(own, name.name)
				}
			}
			if failures[dir] != nil {
				for _, i := range places {
					entries[i] = unopened(dir, failures[dir].Error())
				}
				continue
			}
			for i, entry := range app.LoadEntries(c.ctx, catalogs[dir], own) {
				entries[places[i]] = entry
			}
		}
		return entries
	}
}
