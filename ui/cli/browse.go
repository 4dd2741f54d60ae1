package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/ui/internal/output/saved"
)

// whatToOpen finds what a PATH argument holds. If that is data and no project, it
// is to be browsed, and the working folder is the project, as it is for record.
func (f *exploreFlags) whatToOpen(
	cmd *cobra.Command, path string,
) (project catalog.Project, opened *report.Report, source string, err error) {
	if !isJSONList(path) {
		project, opened, err = f.locate(cmd, path)
		isEmpty := err == nil && opened == nil && project.Empty()
		if isData := err != nil && namesSource(path) || isEmpty && holdsData(path); !isData || f.asksForDBT() {
			return project, opened, "", err
		}
	}
	if project, err = f.discoverHere(); err != nil { // which need not keep anyone from browsing
		project = catalog.Project{Root: "."}
	}
	return project, nil, path, nil
}

// discoverHere leaves out the projects in the folders below, whose servers nobody asked to have probed.
func (f *exploreFlags) discoverHere() (catalog.Project, error) {
	project, err := f.discover(".")
	for _, paths := range []*[]string{
		&project.Catalogs, &project.Contracts, &project.Comparisons, &project.DBT, &project.ODCS,
	} {
		*paths = slices.DeleteFunc(*paths, func(path string) bool { return filepath.Dir(path) != "." })
	}
	return project, err
}

// namesSource reports whether an argument that is no project may be a source. A plain path must exist.
func namesSource(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().IsRegular() && !saved.IsReport(path)
	}
	return strings.Contains(path, "://") || strings.ContainsAny(path, "#*?[{")
}

// holdsData is false of the working folder, of which the explorer offers more than its data.
func holdsData(folder string) bool {
	if folder == "." {
		return false
	}
	paths, _ := catalog.Datasets(folder) // then it opens as any empty folder does
	return len(paths) > 0
}

// isJSONList tells a JSON file of rows from a saved report, which is an object.
func isJSONList(path string) bool {
	if !saved.IsReport(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1024)) // opening it as a report says what is wrong
	return bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("["))
}

// noteVariables returns what tells the user, once the explorer has closed, of the variables that its files need.
func noteVariables(cmd *cobra.Command) func(names []string) {
	return func(names []string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: the files hold no password. Before you check them, set %s.\n",
			strings.Join(names, " and "))
	}
}
