package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"driftline/catalog/internal/format/dbtartifact"
	"driftline/model/dbt"
)

const dbtManifestFile = "manifest.json"

// ReadDBTManifest reads the manifest.json at path, or the one in that folder.
func ReadDBTManifest(path string) (*dbt.Manifest, error) {
	if isDir(path) {
		path = filepath.Join(path, dbtManifestFile)
	}
	if !exists(path) {
		return nil, fmt.Errorf("%s does not exist; dbt writes its manifest whenever it builds or compiles a project", path)
	}
	return dbtartifact.ReadManifest(path)
}

// ReadDBTRun reads the run_results.json in dir, if there is one.
func ReadDBTRun(dir string) (dbt.Run, error) {
	path := filepath.Join(dir, "run_results.json")
	file, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return dbt.Run{}, nil
	}
	if err != nil {
		return dbt.Run{}, err
	}
	run, err := dbtartifact.ReadRun(path)
	run.At = file.ModTime()
	return run, err
}
