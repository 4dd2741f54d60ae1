package sqlload

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/wholefile"
	"driftline/model/contract"
)

// addPython adds the tables in the files under python_paths, none of which is run.
func (l loader) addPython(r *reader) {
	var modules []*module
	paths := l.root.Get("python_paths")
	for _, path := range r.texts(paths) {
		if err := findModules(filepath.Dir(r.file), path, &modules); err != nil {
			r.fail(paths, "cannot be read: %v", cmp.Or(r.unmet, err))
		}
	}
	sources := map[*call]*pythonSource{}
	for _, m := range modules {
		for _, table := range m.tables {
			owner := table // of a table that has no source
			if !table.is("table") {
				owner = sourceOf(table, modules)
			}
			if owner == nil {
				continue
			}
			if sources[owner] == nil {
				sources[owner] = l.pythonSource(&reader{file: owner.in.path, faults: r.faults}, owner)
			}
			sources[owner].add(&reader{file: m.path, faults: r.faults}, table)
		}
	}
}

func findModules(project, path string, modules *[]*module) error {
	if !filepath.IsAbs(path) {
		path = filepath.Join(project, path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path += string(filepath.Separator) // so that a link to a folder is followed
	}
	return filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != path && (entry.Name()[0] == '.' || entry.Name() == "site-packages"):
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(file) != ".py" ||
			slices.ContainsFunc(*modules, func(m *module) bool { return m.path == file }):
			return nil
		}
		source, err := wholefile.Read(file, maxFileSize)
		m := &module{path: file, shown: file}
		if relative, err := filepath.Rel(project, file); err == nil {
			m.shown = filepath.ToSlash(relative)
		}
		if strings.Contains(string(source), "table") || strings.Contains(string(source), pythonPackage) {
			err = cmp.Or(err, m.scan(string(source)))
			*modules = append(*modules, m)
		}
		return err
	})
}

// A pythonSource is a source with what its tables inherit.
type pythonSource struct {
	*contract.Source
	unmet error
	files map[string]string // that declares each table
}

// declaredName is a call's name argument, or failing that its variable's or function's name.
func (r *reader) declaredName(c *call) string {
	if c.unpacked != "" {
		r.lack(fmt.Errorf("%s is not a literal", c.unpacked))
	}
	return cmp.Or(r.text(c.arguments.Get("name")), c.name)
}

func (l loader) pythonSource(r *reader, c *call) *pythonSource {
	s := &pythonSource{Source: l.sourceBasics(r, r.declaredName(c), c.arguments), files: map[string]string{}}
	s.Kind, s.unmet = contract.PythonSource, r.unmet
	s.Locate = func(key string) string { return s.files[key] }
	if c.is("table") {
		s.NameTemplate = cmp.Or(s.NameTemplate, "{table}")
	}
	if s.Target == "" && r.unmet != nil {
		s.Err = fmt.Errorf("%s: %s: %w", c.in.shown, c.name, r.unmet)
	}
	l.project.Sources = append(l.project.Sources, s.Source)
	return s
}

func (s *pythonSource) add(r *reader, table *call) {
	key := r.declaredName(table)
	entry := r.entry(table.arguments)
	entry.Name = r.text(table.arguments.Get("table_name"))
	if _, repeated := s.Entries[key]; repeated {
		r.lack(fmt.Errorf("the table %s is also declared in %s", key, s.files[key]))
	}
	if unmet := cmp.Or(r.unmet, s.unmet); unmet != nil {
		entry.Err = fmt.Errorf("%s: %s: %w", table.in.shown, table.name, unmet)
	}
	s.Entries[key], s.files[key] = entry, table.in.shown
}
