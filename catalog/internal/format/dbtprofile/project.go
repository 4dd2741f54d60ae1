// Package dbtprofile reads dbt_project.yml and profiles.yml: where a dbt project keeps its artifacts, and how its
// tables are reached. No error quotes a value of a profile.
package dbtprofile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/catalog/internal/syntax/yamltree"
)

// ProjectFile makes a folder a dbt project.
const ProjectFile = "dbt_project.yml"

// Options are the flags that dbt has too. Each that is empty comes from the environment, and then from the files.
type Options struct {
	ProfilesDir, Profile, Target, TargetPath string
}

// A Project is what dbt_project.yml says.
type Project struct {
	Dir string
	// TargetPath is the folder of manifest.json and catalog.json.
	TargetPath string

	options  Options
	settings *settings
}

// Getenv returns dbt's variable for a setting such as "STATE", in either spelling.
func Getenv(setting string) string {
	return cmp.Or(os.Getenv("DBT_ENGINE_"+setting), os.Getenv("DBT_"+setting))
}

// IsProject reports whether dir holds a dbt project.
func IsProject(dir string) bool { return isFile(filepath.Join(dir, ProjectFile)) }

// FindProject returns dir or the nearest folder above it that holds a dbt project.
func FindProject(dir string) (string, bool) {
	for !IsProject(dir) {
		absolute, err := filepath.Abs(dir)
		if err != nil || filepath.Dir(absolute) == absolute {
			return "", false
		}
		dir = filepath.Join(dir, "..")
	}
	return dir, true
}

// ReadProject reads the project in dir. It does not look at the profile, which only [Project.Target] needs.
func ReadProject(dir string, options Options) (*Project, error) {
	path := filepath.Join(dir, ProjectFile)
	values, err := readMap(path)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, options: options, settings: newSettings(path, values)}
	targetPath, err := p.settings.unless(cmp.Or(options.TargetPath, Getenv("TARGET_PATH")), "target-path")
	if err != nil {
		return nil, err
	}
	p.TargetPath = p.Path(cmp.Or(targetPath, "target"))
	return p, nil
}

// Path resolves a path of the project or its profile, as dbt does when it runs in the project's folder.
func (p *Project) Path(path string) string {
	if rest, err := filepath.Rel("~", path); err == nil && filepath.IsLocal(rest) {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func readMap(path string) (yaml11.Map, error) {
	data, err := yamltree.ReadFile(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	document, err := yaml11.Parse(data)
	if err != nil && bytes.Contains(data, []byte(": {{")) {
		return nil, fmt.Errorf("%s: %w; put a value that starts with {{ in quotes", path, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	values, ok := document.Data.(yaml11.Map)
	if !ok {
		return nil, fmt.Errorf("%s holds %s where a mapping belongs", path, document.Kind())
	}
	return values, nil
}
