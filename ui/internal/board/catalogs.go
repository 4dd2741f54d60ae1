package board

import (
	"cmp"
	"context"
	"slices"

	"driftline/catalog"
	"driftline/model"
	"driftline/ui/internal/app"
)

// An openCatalog is a folder of entries or a dbt project, or why it would not open.
type openCatalog struct {
	*catalog.Catalog
	path string
	dbt  *catalog.DBTProject
	err  error
}

type openCatalogs []openCatalog

func openAll(project catalog.Project) (all openCatalogs) {
	for _, dir := range project.Catalogs {
		open := openCatalog{path: dir}
		open.Catalog, open.err = catalog.Open(dir)
		all = append(all, open)
	}
	for _, path := range project.DBT {
		open := openCatalog{path: path}
		if open.dbt, open.err = project.OpenDBT(path); open.err == nil {
			open.Catalog = open.dbt.Catalog()
		}
		all = append(all, open)
	}
	return all
}

// names lists every entry, sorted.
func (all openCatalogs) names() (names []entryName) {
	for _, open := range all {
		if open.err != nil {
			names = append(names, entryName{open.path, open.path})
			continue
		}
		for _, name := range open.Names() {
			names = append(names, entryName{open.path, name})
		}
	}
	slices.SortStableFunc(names, func(a, b entryName) int { return cmp.Compare(a.name, b.name) })
	return names
}

func (all openCatalogs) read(ctx context.Context, names []entryName) []model.Entry {
	entries := make([]model.Entry, len(names))
	for _, open := range all {
		var places []int
		var own []string
		for i, name := range names {
			if name.catalog == open.path {
				places = append(places, i)
				own = append(own, name.name)
			}
		}
		if open.err != nil {
			for _, i := range places {
				entries[i] = unopened(open.path, open.err.Error())
			}
			continue
		}
		for i, entry := range app.LoadEntries(ctx, open.Catalog, own) {
			entries[places[i]] = entry
		}
	}
	return entries
}
