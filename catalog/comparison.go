package catalog

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/veridelta"
	"driftline/model/compare"
)

// LoadComparison reads a row comparison's configuration, such as veridelta.yaml.
// Relative paths in it start from the working folder.
//
// An error is a [*compare.ConfigError] that lists every fault and shows no value
// of source or target, or a [*compare.ConnectorError] for pushdown across two connections.
func LoadComparison(path string) (compare.Config, error) {
	file, err := ReadComparison(path, ComparisonOptions{})
	return file.Config, err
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
	// MissingEnv names the variables that AllowMissingEnv stood in for. It is set even with an error.
	MissingEnv []string
	// Warnings locate what is valid and probably not meant.
	Warnings []compare.FieldFault

	file veridelta.File
}

// Position returns the line and column, from 1, of the setting at a path such as "rules", 0, "pattern".
func (f ComparisonFile) Position(path ...any) (line, column int) { return f.file.Position(path) }

// ReadComparison is [LoadComparison] with options.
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
	read.file, read.Config, read.Warnings = file, file.Config, file.RepeatedKeys()
	if output := file.Config.OutputPath; opts.Dir != "" && output != "" && !filepath.IsAbs(output) {
		read.Config.OutputPath = filepath.Join(opts.Dir, output)
	}
	return read, nil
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
