// Package dbtyaml handles the YAML of a dbt project's tables: it finds the lines that declare
// one, writes what would declare one, and keeps the sources that `record` pinned.
package dbtyaml

import (
	"cmp"
	"strings"
	"sync"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model/dbt"
)

// A Place is where a table is declared. Its Line is 0 if the file does not have it.
type Place struct {
	File    string
	Line    int
	columns map[string]int
}

// LineOf returns the line of a column, or else of its table.
func (p Place) LineOf(column string) int { return cmp.Or(p.columns[strings.ToLower(column)], p.Line) }

// Declarations reads each file once. The zero value is ready, and safe for concurrent use.
type Declarations struct{ files sync.Map }

type key struct {
	kind          dbt.Kind
	name, version string
}

// Find looks for a node in the file at path.
func (d *Declarations) Find(path string, n *dbt.Node) Place {
	read, _ := d.files.LoadOrStore(path, sync.OnceValue(func() map[key]Place { return placesIn(path) }))
	places := read.(func() map[key]Place)()
	if n.Kind == dbt.Source {
		return places[key{kind: n.Kind, name: n.Label()}]
	}
	return places[key{n.Kind, n.Name, n.Version}]
}

func placesIn(path string) map[key]Place {
	root, _ := yamltree.Load(path) // dbt reports a bad file, and here it only costs the lines
	places := map[key]Place{}
	for _, source := range root.Get("sources").Items() {
		for _, table := range source.Get("tables").Items() {
			name := source.Get("name").Text() + "." + table.Get("name").Text()
			places[key{kind: dbt.Source, name: name}] = placeOf(path, table)
		}
	}
	for _, kind := range []dbt.Kind{dbt.Model, dbt.Seed, dbt.Snapshot} {
		for _, table := range root.Get(string(kind) + "s").Items() {
			name := table.Get("name").Text()
			places[key{kind: kind, name: name}] = placeOf(path, table)
			for _, version := range table.Get("versions").Items() {
				places[key{kind, name, version.Get("v").Text()}] = placeOf(path, table, version)
			}
		}
	}
	return places
}

// placeOf takes a table's block, and then any that overrides it.
func placeOf(path string, blocks ...*yamltree.Node) Place {
	place := Place{File: path, columns: map[string]int{}}
	for _, block := range blocks {
		place.Line = block.Line
		for _, column := range block.Get("columns").Items() {
			place.columns[strings.ToLower(strings.Trim(column.Get("name").Text(), "\"`"))] = column.Line
		}
	}
	return place
}
