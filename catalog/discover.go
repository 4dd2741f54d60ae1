package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/sourceblock"
	"driftline/catalog/internal/xorq"
	"driftline/model/compare"
)

const (
	contractsFile = "sqlload.toml"

	// The search for catalogs goes this far below a project, and lists this many folders.
	searchDepth   = 3
	searchFolders = 5000
)

var skippedFolders = []string{"node_modules", "__pycache__", "site-packages", "vendor", "venv"}

// A Project lists what there is to check at one path. Paths start as Root does.
type Project struct {
	Root        string   // the folder that was searched, or that holds the one file or catalog
	Catalogs    []string // folders, for [Open]
	Contracts   []string // sqlload.toml files
	Comparisons []string // Veridelta configurations
	Searched    []string // what was looked for, to show when nothing was found

	workDir string // the folder that was searched; empty if one file was named
}

// LoadComparison reads one of the project's comparisons as if it were run from
// the project's folder. If the file itself was named, that is the working folder.
func (p Project) LoadComparison(path string) (compare.Config, error) {
	file, err := ReadComparison(path, ComparisonOptions{Dir: p.workDir})
	return file.Config, err
}

// Empty reports whether there is nothing to check.
func (p Project) Empty() bool { return len(p.Catalogs)+len(p.Contracts)+len(p.Comparisons) == 0 }

// Discover finds what path holds: it is a project's folder, a catalog's folder
// or one file. Catalogs are also sought a few levels down. Finding nothing in a
// folder is no error.
func Discover(path string) (Project, error) {
	if strings.Contains(path, "://") {
		return Project{}, fmt.Errorf("%s is a source, not a project; `driftline record NAME SOURCE` starts to watch it", sourceblock.Display(path))
	}
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return Project{}, fmt.Errorf("%s does not exist", path)
	case err != nil:
		return Project{}, err
	case !info.IsDir():
		return discoverFile(path)
	case isOwnFolder(path):
		return Project{Root: filepath.Join(path, ".."), Catalogs: []string{path}}, nil
	}
	files, err := os.ReadDir(path)
	if err != nil {
		return Project{}, err
	}
	project := Project{Root: path, workDir: path, Catalogs: findCatalogs(path), Searched: []string{
		filepath.Join(path, OwnFolder) + string(filepath.Separator),
		fmt.Sprintf("a xorq %s, up to %d folders down", xorq.IndexFile, searchDepth),
		filepath.Join(path, contractsFile),
		filepath.Join(path, "veridelta*.yaml"),
	}}
	for _, file := range files {
		switch name := file.Name(); {
		case file.IsDir():
		case name == contractsFile:
			project.Contracts = append(project.Contracts, filepath.Join(path, name))
		case strings.HasPrefix(name, "veridelta") && isYAML(name):
			project.Comparisons = append(project.Comparisons, filepath.Join(path, name))
		}
	}
	return project, nil
}

func discoverFile(path string) (Project, error) {
	dir := filepath.Dir(path)
	project := Project{Root: dir, Searched: []string{path}}
	switch {
	case isOwnFolder(dir), filepath.Base(path) == xorq.IndexFile && xorq.IsCatalog(dir):
		found, err := Discover(dir)
		return Project{Root: found.Root, Catalogs: []string{dir}}, err
	case strings.EqualFold(filepath.Ext(path), ".toml"):
		project.Contracts = []string{path}
	case isYAML(path):
		project.Comparisons = []string{path}
	default:
		return Project{}, fmt.Errorf("%s is not a catalog, a %s or a Veridelta configuration; to watch a data file, use `driftline record`", path, contractsFile)
	}
	return project, nil
}

// findCatalogs searches level by level, so that nearer catalogs come first and a huge tree costs little.
func findCatalogs(root string) (catalogs []string) {
	level, budget := []string{root}, searchFolders
	for depth := 0; depth <= searchDepth; depth++ {
		var next []string
		for _, dir := range level[:min(len(level), budget)] {
			budget--
			if own := filepath.Join(dir, OwnFolder); isDir(own) {
				catalogs = append(catalogs, own)
			}
			if xorq.IsCatalog(dir) {
				catalogs = append(catalogs, dir)
			} else if depth < searchDepth {
				next = append(next, subfolders(dir)...)
			}
		}
		level = next
	}
	return catalogs
}

// subfolders leaves out hidden folders, dependencies and virtual environments.
func subfolders(dir string) (folders []string) {
	if exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta")) {
		return nil
	}
	files, _ := os.ReadDir(dir) // a folder that cannot be listed holds nothing to check
	for _, file := range files {
		name := file.Name()
		hidden := strings.HasPrefix(name, ".") && name != ".xorq" // where xorq puts a project's catalogs
		if file.IsDir() && !hidden && !slices.Contains(skippedFolders, name) {
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	return folders
}

func isOwnFolder(dir string) bool {
	absolute, err := filepath.Abs(dir)
	return err == nil && filepath.Base(absolute) == OwnFolder
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
