// Package own reads and writes driftline's own entries: one YAML file each, in
// a project's .driftline folder.
package own

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"driftline/model"
)

// Folder is the folder of a project that holds its entries.
const Folder = ".driftline"

// A Catalog is an opened folder of entries. It is safe for concurrent use.
type Catalog struct {
	names  []string
	pathOf map[string]string
}

// Open lists the entries in dir, and reads none.
func Open(dir string) (*Catalog, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &Catalog{pathOf: map[string]string{}}
	for _, file := range files {
		extension := filepath.Ext(file.Name())
		if lower := strings.ToLower(extension); lower != ".yaml" && lower != ".yml" ||
			strings.HasPrefix(file.Name(), ".") {
			continue
		}
		name := strings.TrimSuffix(file.Name(), extension)
		if c.Has(name) { // both NAME.yaml and NAME.yml
			name = file.Name()
		}
		c.names = append(c.names, name)
		c.pathOf[name] = filepath.Join(dir, file.Name())
	}
	return c, nil
}

// Names lists the entries in the order of their files.
func (c *Catalog) Names() []string { return c.names }

// AllNames is Names, because these entries have no aliases.
func (c *Catalog) AllNames() []string { return c.names }

// Has reports whether there is an entry of exactly this name.
func (c *Catalog) Has(name string) bool { return c.pathOf[name] != "" }

// Entry reads one entry.
func (c *Catalog) Entry(name string) model.Entry {
	entry := model.Entry{Name: name, ID: name, File: c.pathOf[name]}
	file, err := load(entry.File)
	if err != nil {
		entry.Fault = &model.Fault{Verdict: model.Unreadable, Class: "EntryError", Message: err.Error()}
		return entry
	}
	entry.Recordings = file.Recordings()
	return entry
}

// Edit opens the entry called name in dir for changing, or starts a new one.
func Edit(dir, name string) (*File, error) {
	if name == "" || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\#:*?"<>|`) ||
		strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		// The name is not repeated, in case it is a source that holds a password.
		return nil,
			fmt.Errorf(`an entry's name comes first and is also its file's name, `+
				`so it cannot start with a dot or hold any of %s`, `/ \ # : * ? " < > |`)
	}
	c, err := Open(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !c.Has(name):
		return newFile(filepath.Join(dir, name+".yaml")), nil
	case err != nil:
		return nil, err
	}
	return load(c.pathOf[name])
}
