// Package veridelta reads a row comparison's configuration, in Veridelta's format or in
// driftline's own, which has a version and takes all that Veridelta's does. It writes only driftline's.
package veridelta

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/catalog/internal/wholefile"
	"driftline/model"
	"driftline/model/compare"
)

const (
	maxFileBytes = 8 << 20
	maxFaults    = 100
)

// A File is a configuration, and where in its text each setting stands.
type File struct {
	Config compare.Config
	// Migration is set if both sides name every table. Config is then what its tables start from.
	Migration *compare.Migration
	// IsOwn is set for driftline's own format.
	IsOwn bool

	root yaml11.Value
	// faultsInSides counts the first faults, which are those of source and target.
	faultsInSides int
}

// Load reads a configuration. An error is a [*compare.ConfigError] with every fault.
func Load(path string, env sourceblock.Env) (File, error) {
	data, err := wholefile.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		absolute, _ := filepath.Abs(path)
		return File{}, &compare.ConfigError{Message: "there is no configuration at " + absolute}
	}
	if err != nil {
		return File{}, &compare.ConfigError{Message: "cannot read the configuration: " + err.Error()}
	}
	return parse(path, data, env)
}

func parse(name string, data []byte, env sourceblock.Env) (File, error) {
	root, err := yaml11.Parse(data)
	if syntax, ok := errors.AsType[*yaml11.Error](err); ok {
		fault := compare.FieldFault{Message: syntax.Problem, Line: syntax.Line, Column: syntax.Column}
		return File{}, &compare.ConfigError{Message: name + " is not valid YAML:", Faults: []compare.FieldFault{fault}}
	}
	pairs, ok := root.Data.(yaml11.Map)
	if !ok {
		return File{}, &compare.ConfigError{
			Message: name + " must be a YAML mapping with source, target and primary_keys",
		}
	}

	c := form.Start(root)
	file := File{root: root}
	version, isOwn := pairs.Get("version")
	if n, _ := version.Data.(int64); n > ownVersion {
		return File{}, &compare.ConfigError{Message: fmt.Sprintf(
			"%s has version %d, and this driftline reads up to %d; upgrade driftline", name, n, ownVersion)}
	}
	if isOwn {
		file.IsOwn = true
		env.Dir = folderOf(name, env.Dir)
		file.readOwn(c, env)
	} else {
		file.readVeridelta(c, env)
	}
	if output := file.Config.OutputPath; env.Dir != "" && output != "" && !filepath.IsAbs(output) {
		file.Config.OutputPath = filepath.Join(env.Dir, output)
	}
	if file.Migration != nil {
		file.Migration.Config = file.Config
	}

	faults := file.withFaultsOfMeaning(c.Faults())
	if isOwn {
		faults = append(faults, file.repeatedKeys("is given more than once; keep one")...)
	}
	if len(faults) == 0 {
		return file, nil
	}
	slices.SortStableFunc(faults[file.faultsInSides:], func(a, b compare.FieldFault) int {
		return cmp.Compare(a.Line, b.Line)
	})
	message := name + " is not a valid configuration:"
	if len(faults) > maxFaults {
		message = fmt.Sprintf("%s is not a valid configuration; these are the first %d of %d faults:",
			name, maxFaults, len(faults))
	}
	return File{}, &compare.ConfigError{Message: message, Faults: faults[:min(len(faults), maxFaults)]}
}

// folderOf returns the folder that holds a file. A pipe has none, and takes the fallback.
func folderOf(path, fallback string) string {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return fallback
	}
	return filepath.Dir(path)
}

func (f *File) readVeridelta(c form.Cursor, env sourceblock.Env) {
	f.Config.Settings = compare.DefaultSettings()
	f.Config.Source, f.Config.Target = readSide(c, "source", env), readSide(c, "target", env)
	f.faultsInSides = len(c.Faults())
	fields := rootFields(&f.Config.Settings)
	if !form.Bool().Read(form.Start(c.Key("any_keys").Value)) {
		fields = fields.Requiring("primary_keys")
	}
	fields.Read(c)
	if sourceblock.NamesAllTables(c.Key("source")) {
		c.Key("version").Fail("is required to compare every table; write version: 1")
	}
}

func readSide(root form.Cursor, key string, env sourceblock.Env) model.Source {
	pairs, _ := root.Data.(yaml11.Map)
	if _, given := pairs.Get(key); !given {
		return model.Source{}
	}
	return sourceblock.Read(root.Key(key), env)
}

// withFaultsOfMeaning adds what the settings' own check finds, such as a bad
// pattern, in fields that have no fault of form.
func (f File) withFaultsOfMeaning(ofForm form.Faults) []compare.FieldFault {
	var faults []compare.FieldFault
	faulty := map[string]bool{}
	for _, fault := range ofForm {
		faults = append(faults, compare.FieldFault{
			Path:    fault.Path,
			Message: fault.Message,
			Line:    fault.Line,
			Column:  fault.Column,
		})
		for i := range fault.Path {
			faulty[fault.Path[:i+1].String()] = true
		}
	}
	// Absent keys have been reported, as missing or as misspelt.
	faulty["primary_keys"] = faulty["primary_keys"] || f.Config.PrimaryKeys == nil
	for _, fault := range f.faultsOfMeaning() {
		if !faulty[form.Path(fault.Path).String()] {
			fault.Line, fault.Column = f.Position(fault.Path)
			faults = append(faults, fault)
		}
	}
	return faults
}

func (f File) faultsOfMeaning() (faults []compare.FieldFault) {
	check := func(settings compare.Settings, path ...any) {
		if invalid, ok := errors.AsType[*compare.ConfigError](settings.Validate()); ok {
			for _, fault := range invalid.Faults {
				fault.Path = slices.Concat(path, fault.Path)
				faults = append(faults, fault)
			}
		}
	}
	check(f.Config.Settings)
	if f.Migration != nil {
		for _, table := range f.Migration.Tables {
			settings := compare.DiffSettings(table.PrimaryKeys...)
			settings.Rules = table.Rules
			check(settings, "tables", table.Name)
		}
	}
	return faults
}

// Position returns where the value at a path starts, or else the nearest one that encloses it.
func (f File) Position(path []any) (line, column int) {
	c := form.Start(f.root)
	for _, step := range path {
		list, _ := c.Data.(yaml11.List)
		switch step := step.(type) {
		case string:
			c = c.Key(step)
		case int:
			if step >= 0 && step < len(list) {
				c = c.Into(step, list[step])
			}
		}
	}
	return c.Line, c.Column
}

// Warnings finds what is valid and probably not meant: in Veridelta's format, a key that is given twice,
// as when suggested rules are appended to a file that has some.
func (f File) Warnings(path string) []compare.FieldFault {
	warnings := f.repeatedKeys("is given more than once, and only the last counts")
	if HasOwnName(path) && !f.IsOwn {
		warnings = append(warnings, compare.FieldFault{
			Path:    []any{"version"},
			Message: "is missing, so the file does not have the defaults of diff; for those, write version: 1",
		})
	}
	return warnings
}

func (f File) repeatedKeys(message string) (faults []compare.FieldFault) {
	repeated := form.Start(f.root).RepeatedKeys()
	for _, key := range repeated[:min(len(repeated), maxFaults)] {
		faults = append(faults, compare.FieldFault{Path: key.Path, Message: message, Line: key.Line, Column: key.Column})
	}
	return faults
}
