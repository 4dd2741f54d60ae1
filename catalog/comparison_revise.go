package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"driftline/catalog/internal/format/baseline"
	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/veridelta"
	"driftline/catalog/internal/wholefile"
	"driftline/model/compare"
)

// ReviseComparison returns the edit that gives one of the project's comparisons the settings which revise makes
// of its own, with its comments and layout kept. revise may change settings and filters, put rules first and
// tables last. Of a single pair, only the Config counts.
func (p Project) ReviseComparison(path string, revise func(*compare.Migration)) (Edit, error) {
	before, after, err := veridelta.Revise(path, sourceblock.Env{Dir: filepath.Dir(path)}, revise)
	return Edit{{Path: path, Before: before, After: after}}, err
}

// AddToBaseline returns the edit that adds differences to the baseline at path, or starts it.
// table is "" unless the baseline is that of a whole migration. all is what it then accepts of that table.
func AddToBaseline(path, table string, more compare.Baseline) (_ Edit, all compare.Baseline, _ error) {
	before, err := wholefile.Read(path, maxBaseline)
	byTable := map[string]compare.Baseline{}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		before, err = nil, nil
	case err != nil:
	case table == "":
		byTable[table], err = baseline.Parse(before)
	default:
		byTable, err = baseline.ParseTables(before)
	}
	if err != nil {
		return nil, all, fmt.Errorf("the baseline %s cannot be added to: %w", path, err)
	}
	old, has := byTable[table]
	if has && !slices.Equal(old.PrimaryKeys, more.PrimaryKeys) {
		return nil, all, fmt.Errorf("the baseline %s names rows by %q, and not by %q",
			path, old.PrimaryKeys, more.PrimaryKeys)
	}
	all = compare.Baseline{
		PrimaryKeys: more.PrimaryKeys, Changed: slices.Concat(old.Changed, more.Changed),
		Added: slices.Concat(old.Added, more.Added), Removed: slices.Concat(old.Removed, more.Removed),
	}
	byTable[table] = all
	after := baseline.Format(all)
	if table != "" {
		after = baseline.FormatTables(byTable)
	}
	if len(after) > maxBaseline {
		return nil, all, fmt.Errorf("the baseline would be larger than %d MiB; "+
			"accept this many differences with a rule", maxBaseline>>20)
	}
	return Edit{{Path: path, Before: before, After: after}}, all, nil
}

// loadBaseline reads the baseline that the configuration at path names, if it names one.
func (f *ComparisonFile) loadBaseline(path string) (err error) {
	name := f.Config.Baseline
	if name == "" {
		return nil
	}
	file := filepath.Join(filepath.Dir(path), name)
	// Otherwise a configuration could have any file read, even outside the roots of an MCP server.
	if _, _, err := findInside(filepath.Dir(path), file); err != nil || filepath.IsAbs(name) {
		return &compare.ConfigError{Message: path + ": its baseline must be in its own folder, or below that"}
	}
	if f.Migration != nil {
		f.Migration.AcceptedByTable, err = LoadTableBaselines(file)
		return err
	}
	accepted, err := LoadBaseline(file)
	f.Config.Accepted = &accepted
	return err
}
