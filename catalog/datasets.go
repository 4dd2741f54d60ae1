package catalog

import (
	"slices"

	"driftline/catalog/internal/format/sourceblock"
)

// Datasets lists the paths of the data files and database files in a folder, down to three levels below it.
// A lake's table, or a folder that holds only the parts of one table, is listed as that folder. No row is read.
// dbt's manifest and catalog are JSON, but no data.
func Datasets(folder string) ([]string, error) {
	paths, err := sourceblock.DatasetsIn(folder, skippedFolders)
	return slices.DeleteFunc(paths, IsDBTArtifact), err
}
