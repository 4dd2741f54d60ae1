package guard

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model"
	"driftline/probe/internal/driver/confine"
)

// A place is a file, folder or glob on this machine that a source reads. It need not exist.
type place struct {
	path string
	// format is that of the files that a folder's reader picks. Without one, all that is below path counts.
	format model.Format
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.format, b.format))
}

func addPlaces(places map[place]string, sources []model.Source) {
	for _, source := range sources {
		for _, p := range placesOf(source) {
			places[p] = cmp.Or(places[p], source.Connection.File(), p.path)
		}
	}
}

func placesOf(source model.Source) (places []place) {
	if file := source.Connection.File(); file != "" {
		places = databasePlaces(file, source.Connection.Engine)
	}
	if source.Connection.Engine == model.DuckDB {
		for _, path := range slices.Concat(pathsIn(source.Query), pathsIn(source.Where)) {
			places = append(places, place{path: path})
		}
	}
	if source.Connection.Server() != "" {
		return places
	}
	for _, path := range source.Paths {
		switch {
		case source.Format == model.FormatIceberg && strings.Contains(filepath.Base(path), ".metadata.json"):
			places = append(places, place{path: filepath.Join(path, "..", "..")})
		case source.Format == model.FormatIceberg, source.Format == model.FormatDelta:
			places = append(places, place{path: path})
		default:
			places = append(places, place{path, source.Format})
		}
	}
	return places
}

// databasePlaces lists a database's file and its side files, which an engine may keep beside a link or its target.
func databasePlaces(file string, engine model.Engine) []place {
	places := []place{{path: file}}
	target, _ := confine.Resolve(file)
	for _, suffix := range engine.Traits().SideFiles {
		places = append(places, place{path: file + suffix}, place{path: cmp.Or(target, file) + suffix})
	}
	return places
}

// firstRead returns an output that p reads, or would read once it is written.
func (p place) firstRead(ctx context.Context, outputs []output) (output, bool) {
	s := search{outputs: outputs, depth: math.MaxInt}
	root := p.path
	info, err := os.Stat(root)
	if err == nil && info.Mode().IsRegular() {
		return sameFileAmong(outputs, info)
	}
	if err != nil && strings.ContainsAny(root, "*?[{") {
		var glob string
		root, glob = doublestar.SplitPattern(filepath.ToSlash(root))
		s.reads = func(key string) bool { return doublestar.MatchUnvalidated(glob, key) }
		if !strings.Contains(glob, "**") {
			s.depth = strings.Count(glob, "/") + 1
		}
	} else {
		s.reads = p.folderReads
	}
	s.visit(ctx, root, ".", nil)
	return s.found, s.found.written != ""
}

// documentSuffixes end the names of files that no reader takes for rows.
var documentSuffixes = []string{".html", ".htm", ".md", ".markdown", ".xml", ".sql", ".yaml", ".yml"}

// folderReads reports whether the file at key, which is "." for p itself, is or would be part of p.
// A data file of another format counts too, since it leaves the folder's format in doubt.
func (p place) folderReads(key string) bool {
	switch {
	case key == "." || p.format == "" || strings.HasPrefix(key, "_delta_log/"):
		return true
	case IsBookkeeping(key):
		return false
	}
	// A reader passes over a document only beside files that are named for their format.
	return !slices.Contains(documentSuffixes, strings.ToLower(path.Ext(key))) || !p.holdsNamedFile()
}

func (p place) holdsNamedFile() (found bool) {
	suffix := cmp.Or(map[model.Format]string{
		model.FormatCSV: "{csv,tsv}", model.FormatExcel: "xls", model.FormatNDJSON: "{ndjson,json}",
	}[p.format], string(p.format))
	_ = doublestar.GlobWalk(os.DirFS(p.path), "**/*."+suffix+"*", func(key string, _ fs.DirEntry) error {
		if found = !IsBookkeeping(key); found {
			return fs.SkipAll
		}
		return nil
	}, doublestar.WithFilesOnly())
	return found
}

// IsBookkeeping reports whether a key is of a writer's own files, such as
// _SUCCESS or .part-0.crc, which hold no rows. A partition folder is never one.
func IsBookkeeping(key string) bool {
	for segment := range strings.SplitSeq(key, "/") {
		if strings.IndexAny(segment, "_.") == 0 && !strings.Contains(segment, "=") || strings.HasPrefix(segment, "~$") {
			return true
		}
	}
	return false
}

// A search walks a source's files, through links as its reader does, to find an output among them.
type search struct {
	outputs []output
	reads   func(key string) bool
	depth   int // how many levels down the source reads
	found   output
}

// visit looks at the file or folder that the source knows as key. above holds the folders that led to it.
func (s *search) visit(ctx context.Context, file, key string, above []string) {
	resolved, err := confine.Resolve(file)
	if err != nil || slices.Contains(above, resolved) {
		return // nothing is read through a loop of links
	}
	info, _ := os.Stat(resolved)
	for _, out := range s.outputs {
		if below, ok := out.keyBelow(resolved, info); ok && s.reads(path.Join(key, below)) {
			s.found = out
			return
		}
	}
	if info == nil || !info.IsDir() || len(above) == s.depth {
		return
	}
	entries, _ := os.ReadDir(resolved) // the source's own reader reports a folder that it cannot list
	for _, entry := range entries {
		if s.found.written != "" || ctx.Err() != nil {
			return
		}
		name := entry.Name()
		if entry.Type().IsRegular() {
			s.visitFile(entry, path.Join(key, name))
		} else {
			s.visit(ctx, filepath.Join(resolved, name), path.Join(key, name), append(above, resolved))
		}
	}
}

// visitFile looks at a plain file in a folder, which may be an output under another name.
func (s *search) visitFile(entry fs.DirEntry, key string) {
	info, err := entry.Info()
	if err != nil {
		return
	}
	if out, found := sameFileAmong(s.outputs, info); found && s.reads(key) {
		s.found = out
	}
}
