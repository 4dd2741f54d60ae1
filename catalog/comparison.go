package catalog

import (
	"encoding/json"
	"slices"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/veridelta"
	"driftline/model/compare"
)

// LoadComparison reads the configuration of one row comparison, such as veridelta.yaml or
// orders.driftline.yaml. Relative paths start from the working folder in Veridelta's format,
// and from the file's own folder in driftline's, which has a version.
//
// An error is a [*compare.ConfigError] that lists every fault and shows no value
// of source or target, or a [*compare.ConnectorError] for pushdown across two connections.
func LoadComparison(path string) (compare.Config, error) {
	file, err := ReadComparison(path, ComparisonOptions{})
	if err != nil {
		return compare.Config{}, err
	}
	return file.Pair()
}

// ComparisonOptions change how [ReadComparison] reads a file.
type ComparisonOptions struct {
	// Dir is the folder that relative paths start from, in place of the working folder.
	Dir string
	// AllowMissingEnv reads an unset variable as its own name.
	AllowMissingEnv bool
}

// A ComparisonFile is a configuration, with what a checker of it needs to know.
type ComparisonFile struct {
	Config compare.Config
	// Migration is set if the file compares every table of two databases. Config then names no table.
	Migration *compare.Migration
	// MissingEnv names the variables that AllowMissingEnv stood in for. It is set even with an error.
	MissingEnv []string
	// Warnings locate what is valid and probably not meant.
	Warnings []compare.FieldFault

	file veridelta.File
}

// Pair returns the file's one comparison, or a [*compare.ConfigError] if it holds a whole migration.
func (f ComparisonFile) Pair() (compare.Config, error) {
	if f.Migration != nil {
		return compare.Config{}, &compare.ConfigError{
			Message: "this configuration compares every table of two databases, and one pair of datasets is needed here",
		}
	}
	return f.Config, nil
}

// Position returns the line and column, from 1, of the setting at a path such as "rules", 0, "pattern".
func (f ComparisonFile) Position(path ...any) (line, column int) { return f.file.Position(path) }

// ReadComparison is [LoadComparison] with options, and also takes the file of a whole migration.
func ReadComparison(path string, opts ComparisonOptions) (ComparisonFile, error) {
	var read ComparisonFile
	env := sourceblock.Env{Dir: opts.Dir}
	if opts.AllowMissingEnv {
		env.Missing = func(name string) {
			if !slices.Contains(read.MissingEnv, name) {
				read.MissingEnv = append(read.MissingEnv, name)
			}
		}
	}
	file, err := veridelta.Load(path, env)
	if err == nil {
		err = file.CheckPair()
	}
	if err != nil {
		return read, err
	}
	read.file, read.Config, read.Migration = file, file.Config, file.Migration
	read.Warnings = file.Warnings(path)
	for _, warning := range read.Warnings {
		read.Config.Warnings = append(read.Config.Warnings, path+": "+warning.String())
	}
	return read, read.loadBaseline(path)
}

// ParseRule reads one rule from its YAML, as in "{case_insensitive: true}".
func ParseRule(text string) (compare.Rule, error) { return veridelta.ParseRule(text) }

// ComparisonSchema returns the JSON Schema of a row comparison's configuration, for editors.
func ComparisonSchema() json.RawMessage { return encodeSchema(veridelta.Schema()) }

func encodeSchema(schema any) json.RawMessage {
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(err) // the schemas are fixed, and a test encodes each
	}
	return encoded
}
