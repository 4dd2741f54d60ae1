package board

import (
	"maps"
	"slices"

	"driftline/catalog"
)

// A Listing has the ID of each entry in a project's catalogs. It leaves out dbt projects, which are slow to open.
type Listing map[string]bool

// List reads the names of a project's entries, and no entry. It may run on any goroutine.
func List(project catalog.Project) Listing {
	listing := Listing{}
	for _, name := range openAll(catalog.Project{Catalogs: project.Catalogs}).names() {
		listing[name.id()] = true
	}
	return listing
}

// Holds reports whether the board has exactly the entries of a listing, and has opened each dbt project.
func (b *Board) Holds(listing Listing) bool {
	own := make(Listing, len(listing))
	for _, entry := range b.Entries {
		if !entry.DBT {
			own[entry.ID] = true
		}
	}
	return !b.hasNewDBT && maps.Equal(own, listing)
}

// SetProject gives the catalogs that later checks read. It drops the entries of those that are gone.
func (b *Board) SetProject(project catalog.Project) {
	b.hasNewDBT = b.hasNewDBT || !slices.Equal(b.project.DBT, project.DBT) && len(project.DBT) > 0
	b.project = project
	kept := map[string]bool{}
	for _, entry := range b.Entries {
		kept[entry.ID] = slices.Contains(project.Catalogs, entry.Catalog) || slices.Contains(project.DBT, entry.Catalog)
	}
	if len(project.DBT) == 0 {
		b.Notes = nil
	}
	b.keepOnly(kept)
	b.refresh()
}
