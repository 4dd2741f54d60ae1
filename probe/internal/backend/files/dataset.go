package files

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A dataset is the files of a source as one table. Short of [everyRow], only its columns are set.
type dataset struct {
	embedded.Relation
	position string  // SQL for a row's place among all the files' rows, from 0
	counts   []int64 // of each file's rows
	isText   bool    // its numbers were read from their digits
}

func datasetOf(schema model.Schema) (d dataset) {
	for _, column := range schema {
		d.Columns = append(d.Columns, embedded.Column{Column: column})
	}
	return d
}

func (d dataset) rows() (total int64) {
	for _, count := range d.counts {
		total += count
	}
	return total
}

// pathLiteral quotes a path so that DuckDB does not take it for a glob.
func pathLiteral(path string) string {
	return embedded.Literal(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path))
}

func (d dataset) typedBy(typing embedded.Typing) {
	for i := range d.Columns {
		d.Columns[i].Typing = typing
	}
}
