package catalog

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/format/dbtprofile"
)

// IsDBTArtifact reports whether path is the manifest.json or catalog.json of a dbt project, or the folder of those.
func IsDBTArtifact(path string) bool {
	if isDir(path) && !dbtprofile.IsProject(path) {
		path = filepath.Join(path, dbtManifestFile)
	}
	if name := filepath.Base(path); name != dbtManifestFile && name != dbtCatalogFile {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096)) // what cannot be read is no artifact
	_, inProject := dbtprofile.FindProject(filepath.Dir(path))
	return inProject && strings.Contains(string(start), `"dbt_schema_version"`)
}

func discoverDBTArtifact(path string) Project {
	if !isDir(path) {
		path = filepath.Dir(path)
	}
	dir, _ := dbtprofile.FindProject(path)
	project := Project{Root: dir, DBT: []string{filepath.Join(dir, dbtprofile.ProjectFile)}, artifacts: &dbtArtifacts{}}
	project.DBTOptions.TargetPath, _ = filepath.Rel(absolute(dir), absolute(path))
	return project
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // it fails only without a working folder, as would all else
	return full
}

// addDBT notes a dbt project, unless it lies inside another, as a package does.
func (p *Project) addDBT(path string) {
	if !slices.ContainsFunc(p.DBT, func(outer string) bool {
		inside, err := filepath.Rel(filepath.Dir(outer), path)
		return err == nil && filepath.IsLocal(inside)
	}) {
		p.DBT = append(p.DBT, path)
	}
}

// DiscoverDBT finds the dbt project at path or above it, or else those below it, and nothing else.
func DiscoverDBT(path string) (Project, error) {
	if dir, found := dbtprofile.FindProject(path); found && isDir(path) && !IsDBTArtifact(path) {
		path = filepath.Join(dir, dbtprofile.ProjectFile)
	}
	project, err := Discover(path)
	project.Catalogs, project.Contracts, project.Comparisons, project.ODCS = nil, nil, nil, nil
	return project, err
}
