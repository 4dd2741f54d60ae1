package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"driftline/catalog/internal/format/dbtprofile"
	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/veridelta"
	"driftline/catalog/internal/format/xorq"
	"driftline/model/compare"
)

const (
	contractsFile = "sqlload.toml"

	// The search goes this far below a project, and lists at most this many folders.
	searchDepth   = 3
	searchFolders = 50_000
)

var skippedFolders = []string{"node_modules", "__pycache__", "site-packages", "vendor", "venv"}

// A Project lists what there is to check at one path. Paths start as Root does.
type Project struct {
	Root        string   // the folder that was searched, or that holds the one file or catalog
	Catalogs    []string // folders, for [Open]
	Contracts   []string // sqlload.toml files
	Comparisons []string // configurations, Veridelta's and driftline's own
	DBT         []string // dbt_project.yml files, for [Project.OpenDBT]
	ODCS        []string // data contracts, for [Project.LoadODCS]
	Unversioned []string // files with the name of driftline's own comparisons and no version, which are left alone
	Searched    []string // what was looked for, to show when nothing was found

	// DBTOptions apply to each dbt project.
	DBTOptions DBTOptions
	// Server chooses among the servers of each data contract.
	Server string

	fromFolder bool // false if one file was named
	artifacts  *dbtArtifacts
}

// LoadComparison reads one of the project's comparisons as if it were run from
// its own folder or, if the file itself was named, from the working folder.
func (p Project) LoadComparison(path string) (compare.Config, error) {
	file, err := p.ReadComparison(path)
	if err != nil {
		return compare.Config{}, err
	}
	return file.Pair()
}

// ReadComparison is [Project.LoadComparison], and also takes the file of a whole migration.
func (p Project) ReadComparison(path string) (ComparisonFile, error) {
	var opts ComparisonOptions
	if p.fromFolder {
		opts.Dir = filepath.Dir(path)
	}
	return ReadComparison(path, opts)
}

// Empty reports whether there is nothing to check.
func (p Project) Empty() bool {
	return len(p.Catalogs)+len(p.Contracts)+len(p.Comparisons)+len(p.DBT)+len(p.ODCS) == 0
}

// Discover finds what path holds: it is a project's folder, a catalog's folder
// or one file. A folder is searched three levels down, and finding nothing
// there is no error.
func Discover(path string) (Project, error) {
	if strings.Contains(path, "://") {
		return Project{}, fmt.Errorf("%s is a source, not a project; `driftline record NAME SOURCE` starts to watch it",
			sourceblock.Display(path))
	}
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return Project{}, fmt.Errorf("%s does not exist", path)
	case err != nil:
		return Project{}, err
	case IsDBTArtifact(path):
		return discoverDBTArtifact(path), nil
	case !info.IsDir():
		return discoverFile(path)
	case isOwnFolder(path):
		return Project{Root: filepath.Join(path, ".."), Catalogs: []string{path}}, nil
	}
	if _, err := os.ReadDir(path); err != nil {
		return Project{}, err
	}
	project := Project{Root: path, fromFolder: true, artifacts: &dbtArtifacts{}, Searched: []string{
		filepath.Join(path, OwnFolder) + string(filepath.Separator),
		filepath.Join(path, contractsFile),
		filepath.Join(path, "veridelta*.yaml"),
		filepath.Join(path, "driftline.yaml") + " or NAME.driftline.yaml",
		filepath.Join(path, dbtprofile.ProjectFile),
		filepath.Join(path, "*.odcs.yaml"),
		fmt.Sprintf("the same, or a xorq %s, up to %d folders down", xorq.IndexFile, searchDepth),
	}}
	return project, project.search()
}

func discoverFile(path string) (Project, error) {
	dir := filepath.Dir(path)
	project := Project{Root: dir, Searched: []string{path}}
	switch {
	case isOwnFolder(dir), filepath.Base(path) == xorq.IndexFile && xorq.IsCatalog(dir):
		found, err := Discover(dir)
		return Project{Root: found.Root, Catalogs: []string{dir}}, err
	case IsODCS(path):
		project.ODCS = []string{path}
	case isContractsFile(path):
		project.Contracts = []string{path}
	case filepath.Base(path) == dbtprofile.ProjectFile:
		project.DBT, project.artifacts = []string{path}, &dbtArtifacts{}
	case isComparisonFile(path):
		project.Comparisons = []string{path}
	default:
		return Project{}, fmt.Errorf("%s is not a file that driftline can check, such as an entry, a comparison "+
			"or a %s; if it holds data, `driftline record` watches it and `driftline diff` compares it",
			path, contractsFile)
	}
	return project, nil
}

// search goes level by level, so that nearer files come first. It visits a folder once, however many links lead to it.
func (p *Project) search() error {
	visited := map[string]bool{}
	level := []string{p.Root}
	for range searchDepth + 1 {
		var next []string
		for _, dir := range level {
			target, _ := filepath.EvalSymlinks(dir)
			if target, _ = filepath.Abs(target); visited[target] {
				continue
			}
			visited[target] = true
			if len(visited) > searchFolders {
				return fmt.Errorf("%s has more than %d folders to search; name a smaller one, or a file",
					p.Root, searchFolders)
			}
			next = append(next, p.visit(dir)...)
		}
		level = next
	}
	return nil
}

// visit notes what dir holds, and returns its subfolders but for hidden ones and dependencies.
func (p *Project) visit(dir string) (folders []string) {
	files, _ := os.ReadDir(dir) // a folder that cannot be listed holds nothing to check
	isCatalog, isEnvironment := false, false
	for _, file := range files {
		name, path := file.Name(), filepath.Join(dir, file.Name())
		hidden := strings.HasPrefix(name, ".") && name != ".xorq" // where xorq puts a project's catalogs
		switch isFolder := file.IsDir() || file.Type() == fs.ModeSymlink && isDir(path); {
		case name == "pyvenv.cfg", name == "conda-meta":
			isEnvironment = true
		case isFolder && name == OwnFolder:
			p.Catalogs = append(p.Catalogs, path)
		case isFolder:
			// A lake's key=value folders hold only data, and there may be very many.
			if !hidden && !slices.Contains(skippedFolders, name) && !strings.Contains(name, "=") {
				folders = append(folders, path)
			}
		case name == xorq.IndexFile:
			if isCatalog = xorq.IsCatalog(dir); isCatalog {
				p.Catalogs = append(p.Catalogs, dir)
			}
		case name == dbtprofile.ProjectFile:
			p.addDBT(path)
		case strings.EqualFold(name, contractsFile):
			p.Contracts = append(p.Contracts, path)
		case hasVerideltaName(name):
			p.Comparisons = append(p.Comparisons, path)
		case veridelta.HasOwnName(name) && lacksVersion(path):
			p.Unversioned = append(p.Unversioned, path)
		case veridelta.HasOwnName(name):
			p.Comparisons = append(p.Comparisons, path)
		case !hidden && IsODCS(path):
			p.ODCS = append(p.ODCS, path)
		}
	}
	if isCatalog || isEnvironment && dir != p.Root {
		return nil
	}
	return folders
}

var versionKey = regexp.MustCompile(`(?m)(^\x{FEFF}?|^ ?["']|[{,]\s*["']?)version["']?\s*:`)

// lacksVersion tells a file that only happens to have driftline's name, and must not fail a check that passed.
// It does not parse, so that a broken file of ours is still reported.
func lacksVersion(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && utf8.Valid(text) && !versionKey.Match(text)
}

func isOwnFolder(dir string) bool {
	absolute, err := filepath.Abs(dir)
	return err == nil && filepath.Base(absolute) == OwnFolder
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
