package dbtyaml

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
)

// PinsFile lies beside dbt_project.yml.
const PinsFile = "driftline-sources.yml"

// pinsVersion is that of the format which this release writes.
const pinsVersion = 1

// Pins are the schemas of a project's sources, kept where `dbt docs generate` does not overwrite them.
type Pins struct {
	Path   string
	Engine model.Engine
	// Sources is by unique_id.
	Sources map[string]model.Schema
	// Stored is the file's content as it was read.
	Stored []byte
}

// Of returns the pinned columns of a source, or nil. p may be nil.
func (p *Pins) Of(engine model.Engine, id string) model.Schema {
	if p == nil || p.Engine != engine {
		return nil
	}
	return p.Sources[id]
}

// ReadPins reads the pins of the project in dir. It returns nil if there are none.
func ReadPins(dir string) (*Pins, error) {
	p := &Pins{Path: filepath.Join(dir, PinsFile), Sources: map[string]model.Schema{}}
	data, err := yamltree.ReadFile(p.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = p.read(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path, err)
	}
	return p, nil
}

func (p *Pins) read(data []byte) error {
	root, err := yamltree.Parse(data)
	if err != nil {
		return err
	}
	p.Stored = data
	p.Engine = model.Engine(root.Get("adapter").Text())
	switch version, _ := strconv.Atoi(root.Get("version").Text()); {
	case version > pinsVersion:
		return fmt.Errorf("it has format version %d, and this driftline reads up to %d; install a newer driftline",
			version, pinsVersion)
	case version < 1 || p.Engine == "" || !root.Get("sources").IsMap():
		return errors.New("it needs `version: 1`, `adapter` and `sources`; restore it, or delete it and record again")
	}
	for id, columns := range root.Get("sources").Members() {
		if !columns.IsMap() {
			return fmt.Errorf("line %d: a source needs one `name: type` to a line", id.Line)
		}
		for name, spelling := range columns.Members() {
			t, err := model.ParseType(spelling.Text())
			if err != nil {
				return fmt.Errorf("line %d: %w", name.Line, err)
			}
			p.Sources[id.Name()] = append(p.Sources[id.Name()], model.Column{Name: name.Name(), Type: t})
		}
	}
	return nil
}

// Text spells the file.
func (p *Pins) Text() ([]byte, error) {
	sources := &yaml.Node{Kind: yaml.MappingNode}
	for _, id := range slices.Sorted(maps.Keys(p.Sources)) {
		columns := &yaml.Node{Kind: yaml.MappingNode}
		for _, column := range p.Sources[id] {
			spelling, _ := column.Type.MarshalText()
			columns.Content = append(columns.Content, text(column.Name), text(string(spelling)))
		}
		sources.Content = append(sources.Content, text(id), columns)
	}
	data, err := encode(&yaml.Node{
		Kind:        yaml.MappingNode,
		HeadComment: "The columns that this project expects of its sources. To accept drift: driftline record --dbt --update",
		Content: []*yaml.Node{
			text("version"), {Kind: yaml.ScalarNode, Value: strconv.Itoa(pinsVersion)},
			text("adapter"), text(string(p.Engine)),
			text("sources"), sources,
		},
	})
	if err == nil && len(data) > yamltree.MaxBytes {
		err = fmt.Errorf("%w; pin fewer sources", yamltree.ErrTooLarge)
	}
	return data, err
}

func text(value string) *yaml.Node {
	var n yaml.Node
	n.SetString(value)
	if n.Style == yaml.LiteralStyle || value == "<<" { // one column to a line, and no merge key
		n.Style = yaml.DoubleQuotedStyle
	}
	return &n
}
