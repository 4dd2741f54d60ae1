// Package catalog loads what was expected: xorq's catalogs and driftline's own,
// contracts, and row comparisons. It never touches a source.
package catalog

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/format/own"
	"driftline/catalog/internal/format/xorq"
	"driftline/model"
)

// OwnFolder is the folder of a project that holds driftline's own entries.
const OwnFolder = own.Folder

// A Catalog is a folder of entries, xorq's or driftline's own. It is safe for concurrent use.
type Catalog struct {
	dir   string
	store entryStore
}

// An entryStore is one format of catalog.
type entryStore interface {
	Names() []string
	AllNames() []string
	Has(name string) bool
	Entry(name string) model.Entry
}

// Open lists a catalog and reads no entry yet. dir is a xorq catalog, a
// .driftline folder, or a project that has one.
func Open(dir string) (*Catalog, error) {
	var store entryStore
	var err error
	switch {
	case !isDir(dir):
		return nil, fmt.Errorf("Catalog not found: %s\n  Name a catalog's folder with -p, "+
			"or start one here with `driftline record`", dir) //nolint:staticcheck // xorq's words
	case isOwnFolder(dir):
		store, err = own.Open(dir)
	case exists(filepath.Join(dir, xorq.IndexFile)) && (xorq.IsCatalog(dir) || !isDir(filepath.Join(dir, OwnFolder))):
		store, err = xorq.Open(dir)
	case isDir(filepath.Join(dir, OwnFolder)):
		return Open(filepath.Join(dir, OwnFolder))
	default:
		return nil, fmt.Errorf("%s is not a catalog: it has neither xorq's %s nor a %s folder",
			dir, xorq.IndexFile, OwnFolder)
	}
	if err != nil {
		return nil, err
	}
	return &Catalog{dir, store}, nil
}

// Dir is the catalog's folder.
func (c *Catalog) Dir() string { return c.dir }

// Names has one name for each entry, in the catalog's order: its first alias,
// else its hash. An alias that leads nowhere is listed too, so that it is reported.
func (c *Catalog) Names() []string { return slices.Clone(c.store.Names()) }

// AllNames lists every word that names an entry.
func (c *Catalog) AllNames() []string { return slices.Clone(c.store.AllNames()) }

// Find returns an error, with a hint, unless name is exactly an alias or an entry's name.
func (c *Catalog) Find(name string) error {
	if c.store.Has(name) {
		return nil
	}
	hint := c.dir + " has no entries"
	if nearest := model.Nearest(name, c.store.AllNames()); nearest != "" {
		hint = fmt.Sprintf("The nearest name in %s is '%s'; --all checks every entry", c.dir, nearest)
	}
	return fmt.Errorf("Entry '%s' not found\n  %s", name, hint) //nolint:staticcheck // xorq's words
}

// Entry reads one entry from disk. A defect, or an unknown name, is its Fault.
func (c *Catalog) Entry(name string) model.Entry {
	if !c.store.Has(name) {
		return model.Entry{Name: name, ID: name, Fault: &model.Fault{
			Verdict: model.Unreadable, Class: "NotFoundError", Message: fmt.Sprintf("%s has no entry %q", c.dir, name),
		}}
	}
	return c.store.Entry(name)
}

// XorqDir returns the folder of the catalog that xorq knows by name. For "" it
// is xorq's default: $XORQ_DEFAULT_CATALOG, else the configured one, else "default".
func XorqDir(name string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("xorq's catalogs are in the home folder, but %w; name a folder with -p", err)
	}
	configured, _ := os.ReadFile(filepath.Join(home, ".config", "xorq", "catalog-default"))
	name = cmp.Or(name, os.Getenv("XORQ_DEFAULT_CATALOG"), strings.TrimSpace(string(configured)), "default")
	return filepath.Join(home, ".local", "share", "xorq", "catalogs", name), nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
