package catalog

import (
	"fmt"
	"path/filepath"

	"driftline/catalog/internal/format/own"
	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/xorq"
	"driftline/model"
)

// A Draft is one of a project's own entries, open for recording.
type Draft struct{ file *own.File }

// OpenDraft opens the entry called name, or starts it. dir is a project's
// folder or its .driftline. Nothing is written before [Draft.Save].
func OpenDraft(dir, name string) (*Draft, error) {
	switch {
	case isOwnFolder(dir):
	case !isDir(dir):
		return nil, fmt.Errorf("%s is not a folder", dir)
	case xorq.IsCatalog(dir):
		return nil, fmt.Errorf("%s is a xorq catalog, which driftline only reads; "+
			"`xorq catalog rebase` accepts drift there", dir)
	default:
		dir = filepath.Join(dir, OwnFolder)
	}
	file, err := own.Edit(dir, name)
	if err != nil {
		return nil, err
	}
	return &Draft{file}, nil
}

// Path is the entry's file.
func (d *Draft) Path() string { return d.file.Path() }

// Exists reports whether the entry was there when it was opened.
func (d *Draft) Exists() bool { return d.file.Exists() }

// Recordings lists the entry's sources. Those not saved yet have no schema and no line.
func (d *Draft) Recordings() []model.Recording { return d.file.Recordings() }

// Include adds the sources that the entry lacks, and returns the position of
// each among the recordings. A "#*" becomes a list of its tables, so that a
// new one is drift. A source that spells out a secret is an error.
func (d *Draft) Include(sources []Locator) ([]int, error) {
	blocks := make([]sourceblock.Block, len(sources))
	for i, source := range sources {
		blocks[i] = source.parsed.Block
		if source.AllTables() {
			blocks[i] = blocks[i].WithAllTables(source.Schema())
		}
	}
	return d.file.Include(blocks)
}

// TableList returns the "#*" of the recording at a position, whose kind must be [model.TableList].
func (d *Draft) TableList(position int) Locator { return Locator{d.file.Tables(position)} }

// KeepConstraints has the recording of each table ask for its constraints.
func (d *Draft) KeepConstraints() { d.file.KeepConstraints() }

// Declare sets what [Draft.Save] keeps of the source at a position besides its columns.
func (d *Draft) Declare(position int, declarations model.Declarations) {
	d.file.Declare(position, declarations)
}

// Save records a schema for the source at each position, and drops the other
// sources. The write is atomic, keeps comments, and is refused if the file changed meanwhile.
func (d *Draft) Save(schemas map[int]model.Schema) error { return d.file.Save(schemas) }

// Edit returns what [Draft.Save] would do, for [Project.Apply]. With no schema at all, that deletes the entry.
func (d *Draft) Edit(schemas map[int]model.Schema) (_ Edit, err error) {
	change := Change{Path: d.Path(), Before: d.file.Stored()}
	if len(schemas) > 0 {
		if change.After, err = d.file.Text(schemas); err != nil {
			return nil, fmt.Errorf("%s cannot be written: %w", d.Path(), err)
		}
	}
	return Edit{change}, nil
}
