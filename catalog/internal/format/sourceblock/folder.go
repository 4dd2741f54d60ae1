package sourceblock

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A listing of datasets goes this far below a folder, and looks at this many names.
const listedDepth, listedNames = 3, 200_000

// DatasetsIn lists the data files, database files and tables of many files in a folder.
// It passes over hidden names, and the folders in skipped.
func DatasetsIn(folder string, skipped []string) ([]string, error) {
	l := listing{skipped: skipped}
	err := l.visit(folder, 0)
	if err == nil && l.seen > listedNames {
		return nil, fmt.Errorf("%s has more than %d files; name a smaller folder, or a file", folder, listedNames)
	}
	return l.paths, err
}

type listing struct {
	skipped, paths []string
	seen           int
}

func (l *listing) visit(folder string, depth int) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	if isOneTable(folder, entries) {
		l.paths = append(l.paths, folder)
		return nil
	}
	l.seen += len(entries)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		switch {
		case l.seen > listedNames, strings.HasPrefix(name, "."):
		case entry.IsDir() && depth < listedDepth && !slices.Contains(l.skipped, name):
			_ = l.visit(path, depth+1) // a folder that cannot be listed offers nothing
		case isDataFile(path):
			l.paths = append(l.paths, path)
		}
	}
	return nil
}

// partName matches what Spark, Hive, Dask and DuckDB call the files of one table.
var partName = regexp.MustCompile(`^(part[-._]\d|data_\d+\.|\d+_\d+\.)`)

// isOneTable reports whether a folder is a lake's table, or holds only the partitions or parts of a table.
func isOneTable(folder string, entries []fs.DirEntry) bool {
	parts, others := 0, 0
	for _, entry := range entries {
		switch name := entry.Name(); {
		case (name == "_delta_log" || name == "metadata") && lakeFormat(folder) != "":
			return true
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "_"):
		case entry.IsDir() && strings.Contains(name, "="), partName.MatchString(name):
			parts++
		default:
			others++
		}
	}
	return parts > 0 && others == 0
}

func isDataFile(path string) bool {
	mayBeDatabase := engineBySuffix(path) != "" || strings.EqualFold(filepath.Ext(path), ".db")
	if !mayBeDatabase && formatBySuffix(suffixOf(path)) == "" {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (!mayBeDatabase || engineOfFile(path) != "")
}
