package own

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/catalog/internal/wholefile"
	"driftline/model"
)

func newFile(path string) *File {
	root := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
		text("version"), {Kind: yaml.ScalarNode, Value: "1"},
		text("sources"), {Kind: yaml.SequenceNode},
	}}
	return &File{path: path, document: &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}}
}

func text(value string) *yaml.Node {
	var n yaml.Node
	n.SetString(value)
	if n.Style == yaml.LiteralStyle || value == "<<" { // one column to a line, and no merge key
		n.Style = yaml.DoubleQuotedStyle
	}
	return &n
}

// Include returns the positions of the sources that blocks name, adding those
// that are new. Their paths start from the working folder.
func (f *File) Include(blocks []sourceblock.Block) ([]int, error) {
	positionOf := map[string]int{}
	for i, s := range f.sources {
		positionOf[identity(s.recording.Request)] = i
	}
	var positions []int
	for _, block := range blocks {
		block = block.MapPath(f.fromProject)
		recording := f.recordingOf(block, block.NamesAllTables())
		if block.HasLiteralSecret() {
			return nil, fmt.Errorf("%s: an entry never stores a password or token; "+
				"put it in a variable and write a reference, "+
				"in single quotes so that the shell leaves it alone, "+
				"as in 'postgres://app:${DB_PASSWORD}@db/shop#orders'", recording.Request.Source)
		}
		key := identity(recording.Request)
		if _, known := positionOf[key]; !known {
			item := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text("source"), block.Node}}
			if !recording.Request.AllTables {
				item.Content = append(item.Content, text("columns"), &yaml.Node{Kind: yaml.MappingNode})
			}
			positionOf[key] = len(f.sources)
			f.sources = append(f.sources, source{item: (*node)(item), recording: &recording})
		}
		positions = append(positions, positionOf[key])
	}
	return positions, nil
}

// identity is equal for two requests of one source.
func identity(request model.Request) string {
	request.Constraints = false
	return request.Key()
}

// fromProject respells a path from the working folder. An absolute path stays so unless it is inside the project.
func (f *File) fromProject(path string) string {
	project, projectErr := filepath.Abs(f.project())
	absolute, pathErr := filepath.Abs(path)
	relative, err := filepath.Rel(project, absolute)
	if errors.Join(projectErr, pathErr, err) != nil || filepath.IsAbs(path) && !filepath.IsLocal(relative) {
		return path
	}
	return filepath.ToSlash(relative)
}

// Save records schemas for the sources at their positions, and drops the other
// sources. It writes nothing unless that changes the entry.
func (f *File) Save(schemas map[int]model.Schema) error {
	data, err := f.Text(schemas)
	if err == nil && !bytes.Equal(data, f.stored) {
		err = f.write(data)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", f.path, err)
	}
	return nil
}

// Stored is the file's content as it was read, or nil.
func (f *File) Stored() []byte { return f.stored }

// Text returns what Save would leave in the file.
func (f *File) Text(schemas map[int]model.Schema) ([]byte, error) {
	var items []*yaml.Node
	var allColumns model.Schema
	changed := !f.Exists()
	for i, s := range f.sources {
		schema, kept := schemas[i]
		if !kept || s.recording.Line == 0 || !schema.Equal(s.recording.Schema) {
			changed = true
		}
		if !kept {
			continue
		}
		changed = f.saveDeclarations(s) || changed
		items = append(items, s.item.Raw())
		if !s.recording.Request.AllTables {
			setColumns(s.item.Get("columns"), schema)
			keepUses(s.item.Get("uses"), schema)
			allColumns = append(allColumns, schema...)
		}
	}
	if !changed {
		return f.stored, nil
	}
	f.root().Get("sources").Content = items
	keepUses(f.root().Get("uses"), allColumns)
	return f.encode()
}

// setColumns reuses the nodes of the columns that stay, and so their comments.
func setColumns(columns *node, schema model.Schema) {
	old := map[string][2]*node{}
	for key, value := range columns.Members() {
		old[key.Name()] = [2]*node{key, value}
	}
	columns.Content, columns.Style = nil, 0
	for _, column := range schema {
		spelling, _ := column.Type.MarshalText()
		key, value := text(column.Name), text(string(spelling))
		if pair, stays := old[column.Name]; stays {
			key = pair[0].Raw()
			value.LineComment = pair[1].LineComment
			value.FootComment = pair[1].FootComment
		}
		columns.Content = append(columns.Content, key, value)
	}
}

func keepUses(uses *node, schema model.Schema) {
	if uses.IsScalar() {
		*uses = node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{text(uses.Value)}}
	}
	if uses.IsList() {
		uses.Content = slices.DeleteFunc(uses.Content, func(name *yaml.Node) bool {
			return schema.Index(name.Value) < 0
		})
	}
}

func (f *File) encode() ([]byte, error) {
	var data bytes.Buffer
	encoder := yaml.NewEncoder(&data)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(f.document), encoder.Close()); err != nil {
		return nil, err
	}
	if data.Len() > yamltree.MaxBytes {
		return nil, fmt.Errorf("%w; record the tables as several entries", yamltree.ErrTooLarge)
	}
	if err := (&File{path: f.path}).parse(data.Bytes()); err != nil {
		return nil, fmt.Errorf("it would not read back: %w", err)
	}
	if bytes.Contains(f.stored, []byte("\r\n")) { // or a diff would show every line
		return bytes.ReplaceAll(data.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return data.Bytes(), nil
}

func (f *File) write(data []byte) error {
	if !f.Exists() {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
			return err
		}
		return wholefile.Create(f.path, data)
	}
	if now, err := os.ReadFile(f.path); err != nil || !bytes.Equal(now, f.stored) {
		return errors.New("it changed while its sources were being read; run the command again")
	}
	return wholefile.Write(f.path, data)
}
