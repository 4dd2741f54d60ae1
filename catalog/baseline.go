package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"driftline/catalog/internal/format/baseline"
	"driftline/catalog/internal/wholefile"
	"driftline/model/compare"
)

const maxBaseline = 256 << 20

// LoadBaseline reads a file of accepted differences, Veridelta's or driftline's.
// An error is a [*compare.ConfigError].
func LoadBaseline(path string) (compare.Baseline, error) { return loadBaseline(path, baseline.Parse) }

// LoadTableBaselines is [LoadBaseline] for the file of a whole migration, which has one for each table by name.
func LoadTableBaselines(path string) (map[string]compare.Baseline, error) {
	return loadBaseline(path, baseline.ParseTables)
}

func loadBaseline[T any](path string, parse func([]byte) (T, error)) (none T, _ error) {
	data, err := wholefile.Read(path, maxBaseline)
	if err != nil {
		return none, &compare.ConfigError{Message: "cannot read the baseline: " + err.Error()}
	}
	accepted, err := parse(data)
	if err != nil {
		faults := strings.ReplaceAll(err.Error(), "\n", "\n  ")
		return none, &compare.ConfigError{Message: fmt.Sprintf("the baseline %s %s", path, faults)}
	}
	return accepted, nil
}

// SaveBaseline writes a baseline atomically, in a folder that exists. It replaces
// only an empty file or a baseline that it can read. An error is a [*compare.ConfigError].
func SaveBaseline(path string, accepted compare.Baseline) error {
	return saveBaseline(path, baseline.Format(accepted), baseline.Parse)
}

// SaveTableBaselines is [SaveBaseline] for the file of a whole migration.
func SaveTableBaselines(path string, accepted map[string]compare.Baseline) error {
	return saveBaseline(path, baseline.FormatTables(accepted), baseline.ParseTables)
}

func saveBaseline[T any](path string, data []byte, parse func([]byte) (T, error)) error {
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return &compare.ConfigError{Message: "cannot save the baseline as " + path + ", which is not an ordinary file"}
	} else if err == nil && old.Size() > 0 {
		if _, err := loadBaseline(path, parse); err != nil {
			return &compare.ConfigError{
				Message: err.Error() + "; it was left as it is, so remove it or save under another name",
			}
		}
	}
	if len(data) > maxBaseline {
		return &compare.ConfigError{
			Message: fmt.Sprintf("the baseline would be larger than %d MiB, and could not be read back; "+
				"accept this many differences with a rule", maxBaseline>>20),
		}
	}
	err := wholefile.Write(path, data)
	if onDraft, ok := errors.AsType[*fs.PathError](err); ok {
		err = onDraft.Err
	}
	if err != nil {
		return &compare.ConfigError{Message: fmt.Sprintf("cannot save the baseline as %s: %v", path, err)}
	}
	return nil
}

// BaselineSchema returns the JSON Schema of a baseline's file.
func BaselineSchema() json.RawMessage { return encodeSchema(baseline.Schema()) }
