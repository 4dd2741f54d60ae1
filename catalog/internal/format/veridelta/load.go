// Package veridelta reads a row comparison's configuration, in Veridelta's format.
package veridelta

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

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
	root   yaml11.Value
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
	file := File{Config: compare.Config{Settings: compare.DefaultSettings()}, root: root}
	readSide := func(key string) model.Source {
		if _, given := pairs.Get(key); !given {
			return model.Source{}
		}
		return sourceblock.Read(c.Key(key), env)
	}
	file.Config.Source, file.Config.Target = readSide("source"), readSide("target")
	inSides := len(c.Faults())
	fields := rootFields(&file.Config.Settings)
	if !form.Bool().Read(form.Start(c.Key("any_keys").Value)) {
		fields = fields.Requiring("primary_keys")
	}
	fields.Read(c)

	faults := file.withFaultsOfMeaning(c.Faults())
	if len(faults) == 0 {
		return file, nil
	}
	slices.SortStableFunc(faults[inSides:], func(a, b compare.FieldFault) int { return cmp.Compare(a.Line, b.Line) })
	message := name + " is not a valid configuration:"
	if len(faults) > maxFaults {
		message = fmt.Sprintf("%s is not a valid configuration; these are the first %d of %d faults:",
			name, maxFaults, len(faults))
	}
	return File{}, &compare.ConfigError{Message: message, Faults: faults[:min(len(faults), maxFaults)]}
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
	if invalid, ok := errors.AsType[*compare.ConfigError](f.Config.Validate()); ok {
		for _, fault := range invalid.Faults {
			if !faulty[form.Path(fault.Path).String()] {
				fault.Line, fault.Column = f.Position(fault.Path)
				faults = append(faults, fault)
			}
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

// RepeatedKeys finds each key that is given twice, as when suggested rules are appended to a file that has some.
func (f File) RepeatedKeys() (faults []compare.FieldFault) {
	var visit func(form.Cursor)
	visit = func(c form.Cursor) {
		list, _ := c.Data.(yaml11.List)
		for i, item := range list {
			visit(c.Into(i, item))
		}
		pairs, _ := c.Data.(yaml11.Map)
		for _, pair := range pairs {
			inner := c.Into(c.StepFor(pair), pair.Value)
			if pair.Repeated && len(faults) < maxFaults {
				faults = append(faults, compare.FieldFault{
					Path:    inner.Path,
					Message: "is given more than once, and only the last counts",
					Line:    pair.Key.Line,
					Column:  pair.Key.Column,
				})
			}
			visit(inner)
		}
	}
	visit(form.Start(f.root))
	return faults
}
