// Package xorq reads xorq's catalogs as they lie on disk, with no Python, no
// git and no write.
package xorq

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
)

// IndexFile lists a catalog's entries and aliases.
const IndexFile = "catalog.yaml"

type node = yamltree.Node

// A Catalog is an opened catalog folder. It is safe for concurrent use.
type Catalog struct {
	dir       string
	words     []string            // every alias, then every hash
	names     []string            // one for each entry
	hashOf    map[string]string   // by alias or hash; "" for a broken alias
	aliasesOf map[string][]string // by hash
}

// IsCatalog tells xorq's catalog.yaml from the many other files of that name.
func IsCatalog(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, IndexFile)); err != nil {
		return false
	}
	for _, folder := range []string{"entries", "aliases"} {
		if info, err := os.Stat(filepath.Join(dir, folder)); err == nil && info.IsDir() {
			return true
		}
	}
	index, _ := yamltree.Load(filepath.Join(dir, IndexFile))
	return index.Get("entries").IsList() && index.Get("aliases").IsList()
}

// Open reads a catalog's index and alias links, and no entry.
func Open(dir string) (*Catalog, error) {
	path := filepath.Join(dir, IndexFile)
	hashes, aliases, err := readIndex(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c := &Catalog{
		dir:       dir,
		words:     slices.Concat(aliases, hashes),
		hashOf:    map[string]string{},
		aliasesOf: map[string][]string{},
	}
	for _, hash := range hashes {
		c.hashOf[hash], c.aliasesOf[hash] = hash, nil
	}
	var broken []string
	for _, alias := range aliases {
		hash := c.readAlias(alias)
		if others, listed := c.aliasesOf[hash]; listed {
			c.hashOf[alias] = hash
			c.aliasesOf[hash] = append(others, alias)
		} else {
			c.hashOf[alias] = ""
			broken = append(broken, alias)
		}
	}
	for _, name := range hashes {
		if aliases := c.aliasesOf[name]; len(aliases) > 0 {
			name = aliases[0]
		}
		c.names = append(c.names, name)
	}
	c.names = append(c.names, broken...)
	return c, nil
}

func readIndex(path string) (hashes, aliases []string, err error) {
	index, err := yamltree.Load(path)
	if err == nil {
		err = index.RefuseRepeatedKeys() // as after a merge by hand
	}
	switch {
	case err != nil:
		return nil, nil, err
	case index.IsList(): // before catalogs had aliases
		return distinct(index.Texts()), nil, nil
	case !index.Get("entries").IsList():
		return nil, nil, errors.New("it has no list of entries; restore it from the catalog's git history")
	}
	return distinct(index.Get("entries").Texts()), distinct(index.Get("aliases").Texts()), nil
}

func distinct(words []string) []string {
	seen := make(map[string]bool, len(words))
	return slices.DeleteFunc(words, func(word string) bool {
		repeated := seen[word]
		seen[word] = true
		return repeated
	})
}

func (c *Catalog) aliasPath(alias string) string {
	return filepath.Join(c.dir, "aliases", alias+".zip")
}

// readAlias reads one link only: under git-annex its target is another.
func (c *Catalog) readAlias(alias string) (hash string) {
	target, err := os.Readlink(c.aliasPath(alias))
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(target), ".zip")
}

// Names has one name for each entry, then the aliases that lead to none.
func (c *Catalog) Names() []string { return c.names }

// AllNames lists every alias and hash.
func (c *Catalog) AllNames() []string { return c.words }

// Has reports whether name is an alias or a hash.
func (c *Catalog) Has(name string) bool {
	_, ok := c.hashOf[name]
	return ok
}

// Entry reads the entry with this alias or hash.
func (c *Catalog) Entry(name string) model.Entry {
	hash := c.hashOf[name]
	if hash == "" {
		err := defect("FileNotFoundError",
			"%s is not a link to an entry of this catalog; add the alias again with xorq", c.aliasPath(name))
		if info, statErr := os.Lstat(c.aliasPath(name)); statErr == nil && info.Mode().IsRegular() {
			err = defect("FileNotFoundError", "%s is a file where xorq keeps a symbolic link; "+
				"copy or check out the catalog with its links", c.aliasPath(name))
		}
		return model.Entry{Name: name, ID: name, File: c.aliasPath(name), Fault: faultOf(err)}
	}
	var entry model.Entry
	path, err := c.archivePath(hash)
	if err == nil {
		entry, err = readEntry(path)
	}
	if err != nil {
		entry = model.Entry{Fault: faultOf(err)}
	}
	entry.Name = name
	entry.ID = hash
	entry.Aliases = slices.Clone(c.aliasesOf[hash])
	entry.File = path
	return entry
}
