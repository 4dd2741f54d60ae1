package own

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/model"
)

// declarationsVersion is the first format in which a source may have `constraints`, or `tables` in place of columns.
// An entry that has neither stays at version 1, which earlier releases read.
const declarationsVersion = 2

// declarationsKey is the key under which a source keeps its declarations, or "" if it keeps none.
func declarationsKey(recording *model.Recording) string {
	switch {
	case recording.Request.AllTables:
		return "tables"
	case recording.Request.Constraints:
		return "constraints"
	}
	return ""
}

// readTables reads an item that remembers a "#*".
func (f *File) readTables(item *node) (recording model.Recording, err error) {
	if err := checkKeys(item, "source", "tables"); err != nil {
		return recording, err
	}
	recording = f.recordingOf(sourceblock.Block{Node: item.Get("source").Raw()}, true)
	recording.Line = item.Line
	recording.Declarations, err = readLines(item, "tables")
	return recording, err
}

func readLines(item *node, key string) (model.Declarations, error) {
	list := item.Get(key)
	lines := model.Declarations{}
	for _, line := range list.Items() {
		if line.IsScalar() && line.Name() != "" {
			lines = append(lines, line.Name())
		}
	}
	if !list.IsList() || len(lines) < len(list.Items()) {
		return nil, fmt.Errorf("line %d: `%s` is a list, with one line of text for each", item.Line, key)
	}
	return lines, nil
}

func hasKey(item *node, wanted string) bool {
	for key := range item.Members() {
		if key.Value == wanted {
			return true
		}
	}
	return false
}

// KeepConstraints has the request for each table ask for its constraints.
func (f *File) KeepConstraints() {
	for _, s := range f.sources {
		s.recording.Request.Constraints = len(s.recording.Request.Source.Table) > 0
	}
}

// Declare sets what Save will keep of a source besides its columns.
func (f *File) Declare(position int, lines model.Declarations) { f.sources[position].declared = lines }

// saveDeclarations reuses the nodes of the lines that stay, and so their comments. It reports whether any changed.
func (f *File) saveDeclarations(s source) bool {
	key := declarationsKey(s.recording)
	if key == "" || s.declared == nil {
		return false
	}
	if !hasKey(s.item, key) {
		s.item.Content = append(s.item.Content, text(key), &yaml.Node{Kind: yaml.SequenceNode})
	}
	list, old := s.item.Get(key), map[string]*yaml.Node{}
	for _, line := range list.Items() {
		old[line.Name()] = line.Raw()
	}
	list.Content, list.Style = nil, 0
	for _, line := range s.declared {
		list.Content = append(list.Content, cmp.Or(old[line], text(line)))
	}
	f.root().Get("version").Value = strconv.Itoa(declarationsVersion)
	return s.recording.Declarations == nil || !slices.Equal(s.declared, s.recording.Declarations)
}

// tablesName is a "#*" as reports show it.
func tablesName(schema string) string {
	return strings.TrimPrefix(model.TableName{schema}.String()+".*", ".")
}

// Tables returns the locator of a list of tables, with its path from the working folder.
func (f *File) Tables(position int) sourceblock.Locator {
	s := f.sources[position]
	block := sourceblock.Block{Node: s.item.Get("source").Raw()}.MapPath(func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(f.project(), path)
	})
	request := s.recording.Request
	return sourceblock.Locator{Block: block, Source: request.Source, AllTables: true, Schema: request.InSchema}
}
