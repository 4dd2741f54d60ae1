package own

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
)

// version is that of the newest format.
const version = declarationsVersion

type node = yamltree.Node

// A File is one entry. It keeps the YAML tree, so that an update keeps comments.
type File struct {
	path     string
	stored   []byte // nil until there is a file
	document *yaml.Node
	sources  []source
}

type source struct {
	item      *node
	recording *model.Recording
	declared  model.Declarations // to be saved
}

// Path is the entry's file.
func (f *File) Path() string { return f.path }

// Exists reports whether the entry has been saved.
func (f *File) Exists() bool { return f.stored != nil }

// Recordings lists the entry's sources.
func (f *File) Recordings() []model.Recording {
	recordings := make([]model.Recording, len(f.sources))
	for i, s := range f.sources {
		recordings[i] = *s.recording
	}
	return recordings
}

// project is the folder that the entry's paths start from.
func (f *File) project() string { return filepath.Join(filepath.Dir(f.path), "..") }

func (f *File) root() *node { return (*node)(f.document.Content[0]) }

func load(path string) (*File, error) {
	f := &File{path: path}
	data, err := yamltree.ReadFile(path)
	if err == nil {
		err = f.parse(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.stored = data
	return f, nil
}

func (f *File) parse(data []byte) (err error) {
	if f.document, err = yamltree.ParseDocument(data); err != nil {
		return err
	}
	if len(f.document.Content) == 0 || !f.root().IsMap() {
		return errors.New("it is not an entry, which starts with `version: 1`")
	}
	root := f.root()
	stored, _ := strconv.Atoi(root.Get("version").Text())
	switch {
	case stored > version:
		return fmt.Errorf("it has format version %d, and this driftline reads up to %d; install a newer driftline",
			stored, version)
	case stored < 1:
		return errors.New("it lacks `version: 1`")
	}
	if err := checkKeys(root, "version", "sources", "uses"); err != nil {
		return err
	}
	if len(root.Get("sources").Items()) == 0 {
		return errors.New("it has no list of `sources`")
	}
	f.sources = nil
	var recordings []*model.Recording
	for _, item := range root.Get("sources").Items() {
		recording, err := f.readSource(item, stored >= declarationsVersion)
		if err != nil {
			return err
		}
		f.sources = append(f.sources, source{item: item, recording: &recording})
		recordings = append(recordings, &recording)
	}
	return applyUses(root.Get("uses"), recordings...)
}

func (f *File) readSource(item *node, mayDeclare bool) (model.Recording, error) {
	keys := []string{"source", "columns", "uses"}
	if mayDeclare {
		if (sourceblock.Block{Node: item.Get("source").Raw()}).NamesAllTables() {
			return f.readTables(item)
		}
		keys = append(keys, "constraints")
	}
	if err := checkKeys(item, keys...); err != nil {
		return model.Recording{}, err
	}
	if !item.Get("source").IsMap() || !item.Get("columns").IsMap() {
		return model.Recording{}, fmt.Errorf("line %d: each source needs a `source` block, "+
			"and `columns` with one `name: type` to a line", item.Line)
	}
	recording := f.recordingOf(sourceblock.Block{Node: item.Get("source").Raw()}, false)
	recording.Line = item.Line
	var err error
	if recording.Schema, recording.ColumnLines, err = readColumns(item.Get("columns")); err == nil {
		err = applyUses(item.Get("uses"), &recording)
	}
	if err == nil && hasKey(item, "constraints") {
		recording.Request.Constraints = true
		recording.Declarations, err = readLines(item, "constraints")
	}
	return recording, err
}

// recordingOf says how to probe a block. A block that cannot be probed spoils only itself.
func (f *File) recordingOf(block sourceblock.Block, allTables bool) model.Recording {
	var unset []string
	env := sourceblock.Env{Dir: f.project(), Missing: func(name string) { unset = append(unset, name) }}
	var err error
	recording := model.Recording{Kind: model.DatabaseTable, Request: model.Request{AllTables: allTables}}
	request := &recording.Request
	if allTables {
		request.Source, request.InSchema, err = block.Tables(env)
		recording.Kind, recording.Name = model.TableList, tablesName(request.InSchema)
	} else {
		request.Source, err = block.Source(env)
		recording.Name = request.Source.Name()
	}
	if len(recording.Request.Source.Paths) > 0 {
		recording.Kind = model.FileRead
	}
	if recording.Name == "" {
		recording.Name = "(unknown)"
	}
	switch {
	case len(unset) > 0:
		recording.Fault = &model.Fault{
			Verdict: model.Unreachable,
			Class:   "KeyError",
			Message: "the environment variable " + unset[0] + " is not set",
		}
	case err != nil:
		recording.Fault = &model.Fault{
			Verdict: model.Unreadable,
			Class:   "EntryError",
			Message: f.path + ": " + err.Error(),
		}
	}
	return recording
}

func readColumns(columns *node) (schema model.Schema, lines []int, _ error) {
	seen := map[string]bool{}
	for key, value := range columns.Members() {
		name := key.Name()
		if seen[name] {
			return nil, nil, fmt.Errorf("line %d: column %q is listed twice", key.Line, name)
		}
		seen[name] = true
		spelling := value.Name()
		if strings.HasPrefix(value.Tag, "!") && !strings.HasPrefix(value.Tag, "!!") {
			spelling = value.Tag + " " + spelling // YAML takes an unquoted !int64 for a tag
		}
		t, err := model.ParseType(spelling)
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: column %q: %w", key.Line, name, err)
		}
		schema = append(schema, model.Column{Name: name, Type: t})
		lines = append(lines, key.Line)
	}
	return schema, lines, nil
}

// applyUses gives each source the listed columns that it has. A misspelt name
// is an error, because it would hide the impact of a change.
func applyUses(uses *node, recordings ...*model.Recording) error {
	if uses.IsNull() {
		return nil
	}
	if uses.IsMap() {
		return fmt.Errorf("line %d: `uses` is a list of columns", uses.Line)
	}
	found := map[string]bool{} // by each name listed
	for _, name := range uses.Texts() {
		found[name] = false
	}
	var known []string
	for _, recording := range recordings {
		recording.UsesKnown = true
		already := map[string]bool{}
		for _, name := range recording.Uses {
			already[name] = true
		}
		for _, name := range recording.Schema.Names() {
			known = append(known, name)
			if _, listed := found[name]; !listed {
				continue
			}
			found[name] = true
			if !already[name] {
				recording.Uses = append(recording.Uses, name)
			}
		}
	}
	for _, name := range uses.Texts() {
		if !found[name] {
			return fmt.Errorf("line %d: `uses` names %q, which is not a recorded column; the nearest is %q",
				uses.Line, name, model.Nearest(name, known))
		}
	}
	return nil
}

func checkKeys(mapping *node, allowed ...string) error {
	var seen []string
	for key := range mapping.Members() {
		switch {
		case !slices.Contains(allowed, key.Value):
			return fmt.Errorf("line %d: unknown key %q; did you mean %q?",
				key.Line, key.Value, model.Nearest(key.Value, allowed))
		case slices.Contains(seen, key.Value):
			return fmt.Errorf("line %d: %q is given twice", key.Line, key.Value)
		}
		seen = append(seen, key.Value)
	}
	return nil
}
