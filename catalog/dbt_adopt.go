package catalog

import (
	"cmp"
	"slices"

	"driftline/catalog/internal/format/dbtyaml"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/contract"
)

// AdoptionEdit returns the edit of a table's YAML that settles its findings, as far as that is safe.
// left says what remains to be done by hand. The entry must have been read.
func (d *DBTProject) AdoptionEdit(entry model.CheckedEntry) (edit Edit, left []string, _ error) {
	n := d.byName[entry.Name]
	tables := d.Contracts([]model.CheckedEntry{entry}, nil).Tables
	switch {
	case len(tables) == 0 || !hasColumnFinding(tables[0]):
		return nil, nil, nil
	case !d.isOwn(n):
		return nil, []string{"It belongs to the package " + n.Package + ", which dbt deps would put back."}, nil
	case n.YAMLFile == "":
		return nil, []string{"No YAML file declares it."}, nil
	}
	path := d.fileOf(n, n.YAMLFile)
	before, err := yamltree.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	engine := cmp.Or(entry.Recordings[0].Request.Source.Connection.Engine, d.engine())
	after, left := dbtyaml.Adopt(before, engine, dbtyaml.Table{Node: n, Live: entry.Judgements[0].Live.Schema},
		tables[0].Rows)
	return Edit{{Path: path, Before: before, After: after}}, left, nil
}

func hasColumnFinding(table contract.Table) bool {
	return slices.ContainsFunc(table.Rows, func(row contract.Row) bool { return row.Finding != "" })
}
