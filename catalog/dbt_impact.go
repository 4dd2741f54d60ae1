package catalog

import (
	"driftline/catalog/internal/impact"
	"driftline/model"
	"driftline/model/dbt"
)

// A DBTChange is what happened to one table of a dbt project.
type DBTChange struct {
	Before, After model.Schema
	// Missing is set if the table is gone.
	Missing bool
	// Values names the columns whose values differ.
	Values []string
}

// A SQLParser gives a query's syntax tree, as probe.SQLParser does.
type SQLParser = func(query string) (tree []byte, err error)

// TraceDBT follows each change of each table through a project's models to its exposures.
// columns gives those that a source or a seed had, and those of a model if they are known.
func TraceDBT(
	manifest *dbt.Manifest, changes map[*dbt.Node]DBTChange, columns func(*dbt.Node) []string, parse SQLParser,
) map[*dbt.Node][]model.Impact {
	return traceDBT(manifest, changes, columns, parse, nil)
}

func traceDBT(
	manifest *dbt.Manifest, changes map[*dbt.Node]DBTChange, columns func(*dbt.Node) []string, parse SQLParser,
	edited []*dbt.Node,
) map[*dbt.Node][]model.Impact {
	converted := make(map[*dbt.Node]impact.Change, len(changes))
	for n, change := range changes {
		converted[n] = impact.Change(change)
	}
	graph := impact.New(manifest, columns, parse)
	graph.Edited = edited
	return graph.Trace(converted)
}
