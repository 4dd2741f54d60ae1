package board

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"driftline/model"
)

// An entryName finds an entry among several catalogs.
type entryName struct{ catalog, name string }

func (n entryName) id() string { return n.catalog + "\x00" + n.name }

// A prepared entry has the keys that are too slow to make between two frames.
type prepared struct {
	model.Entry
	sourceKeys, requestKeys []string
}

func prepare(entry model.Entry) prepared {
	p := prepared{Entry: entry}
	for _, recording := range entry.Recordings {
		recording.Request.Source = located(recording.Request.Source)
		source, request := recording.Request.Source.String(), recording.Request.Key()
		if recording.Fault != nil || recording.Request.Source.Query != "" || recording.Request.AllTables {
			source += "\x00" + recording.Name + "\x00" + recording.Request.Source.Query
		}
		if recording.Fault != nil {
			request = "" // no probe answers it
		}
		p.sourceKeys = append(p.sourceKeys, source)
		p.requestKeys = append(p.requestKeys, request)
	}
	return p
}

// located makes local paths absolute, so that two spellings of one file are one source.
func located(source model.Source) model.Source {
	absolute := func(path string) string {
		if full, err := filepath.Abs(path); err == nil && !strings.Contains(path, ":") {
			return full
		}
		return path
	}
	if c := &source.Connection; c.File() != "" {
		c.Params = maps.Clone(c.Params)
		c.Params["database"] = absolute(c.Params["database"])
	}
	source.Paths = slices.Clone(source.Paths)
	for i, path := range source.Paths {
		source.Paths[i] = absolute(path)
	}
	return source
}

// unopened stands in the list for a catalog that would not open.
func unopened(dir, why string) model.Entry {
	return model.Entry{
		Name:  dir,
		File:  dir,
		Fault: &model.Fault{Verdict: model.Unreadable, Class: "CatalogError", Message: why},
	}
}

// entry returns the entry of this name, which it adds to the list if it is new.
func (b *Board) entry(name entryName) *Group {
	id := name.id()
	if b.entries[id] == nil {
		b.entries[id] = newGroup(id, name.name)
		b.entries[id].Catalog = name.catalog
		b.entries[id].DBT = b.isDBT[name.catalog] || slices.Contains(b.project.DBT, name.catalog)
		b.Entries = append(b.Entries, b.entries[id])
	}
	return b.entries[id]
}

func (b *Board) source(id, name string) *Group {
	if b.sources[id] == nil {
		b.sources[id] = newGroup(id, name)
		b.Sources = append(b.Sources, b.sources[id])
	}
	return b.sources[id]
}

// keepOnly drops the entries that the catalogs no longer list.
func (b *Board) keepOnly(listed map[string]bool) {
	b.Entries = slices.DeleteFunc(b.Entries, func(entry *Group) bool {
		if !listed[entry.ID] {
			delete(b.entries, entry.ID)
			b.moved(entry)
		}
		return !listed[entry.ID]
	})
}

// moved notes that an entry's readings are coming or going.
func (b *Board) moved(entry *Group) {
	entry.Version++
	b.ungrouped = true
	for _, reading := range entry.Readings {
		reading.touch()
	}
}

// load takes an entry's file as it is now. What was last seen of a source
// stays, judged against the new recording.
func (b *Board) load(entry *Group, file prepared) {
	old := entry.Readings
	b.moved(entry)
	defer b.moved(entry)
	if entry.loaded && (entry.Checked.Fault == nil) != (file.Fault == nil) {
		entry.Flagged = true
	}
	entry.Checked, entry.Readings, entry.loaded = file.Unjudged(), nil, true
	for i, recording := range file.Recordings {
		if recording.Kind == model.FileRead {
			recording.Name = b.shorten(recording.Name)
		}
		reading := &Reading{
			Entry:     entry,
			Source:    b.source(file.sourceKeys[i], recording.Name),
			Recording: recording,
			request:   file.requestKeys[i],
		}
		at := i
		if at >= len(old) || old[at].request != reading.request {
			at = slices.IndexFunc(old, func(r *Reading) bool { return r.request == reading.request })
		}
		if at >= 0 && old[at].Verdict != "" && old[at].Source == reading.Source {
			reading.observe(i, recording.Judge(old[at].Live))
			reading.setHistory(old[at].History)
			if recording.Schema.Equal(old[at].Schema) {
				reading.observe(i, model.Judgement{Verdict: reading.Verdict, Live: reading.Live, Impacts: old[at].Impacts})
			}
			entry.Flagged = entry.Flagged || reading.Verdict != old[at].Verdict
		}
		entry.Readings = append(entry.Readings, reading)
	}
	for _, source := range file.Unchecked {
		entry.Readings = append(entry.Readings, &Reading{
			Entry: entry, Source: b.source("\x00"+source.Kind+"\x00"+source.Name, source.Name),
			Recording: model.Recording{Kind: source.Kind, Name: source.Name}, WhyUnchecked: source.Reason,
			unchecked: true,
		})
	}
}
