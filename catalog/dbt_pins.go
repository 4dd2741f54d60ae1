package catalog

import (
	"fmt"
	"path/filepath"

	"driftline/catalog/internal/format/dbtyaml"
	"driftline/catalog/internal/wholefile"
	"driftline/model"
	"driftline/model/dbt"
)

// PinsPath is the file in which [DBTProject.Pin] keeps the schemas of the project's sources.
func (d *DBTProject) PinsPath() string { return filepath.Join(d.config.Dir(), dbtyaml.PinsFile) }

// IsPinned reports whether the source with this ID has a pin.
func (d *DBTProject) IsPinned(id string) bool { return d.pins.Of(d.engine(), id) != nil }

// Pin records schemas by the IDs of sources, and removes the pin of each that is nil.
// The other pins stay, unless the project no longer has their sources.
func (d *DBTProject) Pin(schemas map[string]model.Schema) error {
	edit, err := d.PinEdit(schemas)
	if err != nil {
		return err
	}
	return wholefile.Write(edit[0].Path, edit[0].After)
}

// PinEdit returns what [DBTProject.Pin] would do, for [Project.Apply].
func (d *DBTProject) PinEdit(schemas map[string]model.Schema) (Edit, error) {
	if d.pinsErr != nil {
		return nil, d.pinsErr
	}
	pins := dbtyaml.Pins{Path: d.PinsPath(), Engine: d.engine(), Sources: map[string]model.Schema{}}
	if d.pins != nil && d.pins.Engine != pins.Engine {
		return nil, fmt.Errorf("it was recorded on %s; delete it to record the sources on %s",
			d.pins.Engine, pins.Engine)
	}
	for _, n := range d.manifest.Nodes {
		schema, isGiven := schemas[n.ID]
		if !isGiven {
			schema = d.pins.Of(d.engine(), n.ID)
		}
		if n.Kind == dbt.Source && len(schema) > 0 {
			pins.Sources[n.ID] = schema
		}
	}
	text, err := pins.Text()
	change := Change{Path: pins.Path, After: text}
	if d.pins != nil {
		change.Before = d.pins.Stored
	}
	return Edit{change}, err
}
