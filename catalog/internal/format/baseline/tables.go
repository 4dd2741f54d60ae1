package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/model/compare"
)

// tablesVersion is that of a migration's file, which holds a baseline for each table that has one.
const tablesVersion = 1

// ParseTables reads a migration's file. The caller puts the file's name before an error.
func ParseTables(data []byte) (map[string]compare.Baseline, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what does not decode is not JSON either
	var doc struct {
		Version int                        `json:"version"`
		Tables  map[string]json.RawMessage `json:"tables"`
	}
	err := json.Unmarshal(data, &doc)
	switch {
	case doc.Version > tablesVersion:
		return nil, fmt.Errorf("has version %d, and this driftline reads up to %d; upgrade driftline",
			doc.Version, tablesVersion)
	case err != nil:
		return nil, fmt.Errorf("is damaged, or is not a baseline: %s", describe(err, data))
	case doc.Tables == nil || doc.Version < 1:
		return nil, errors.New("is not one of a whole migration, which has a version and tables")
	}
	baselines := map[string]compare.Baseline{}
	for _, table := range slices.Sorted(maps.Keys(doc.Tables)) {
		if baselines[table], err = Parse(doc.Tables[table]); err != nil {
			return nil, fmt.Errorf("has an entry for the table %q that %w", table, err)
		}
	}
	return baselines, nil
}

// FormatTables spells a migration's file, with its tables in order of name.
func FormatTables(baselines map[string]compare.Baseline) []byte {
	text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"tables\": {", tablesVersion)
	for i, table := range slices.Sorted(maps.Keys(baselines)) {
		if i > 0 {
			text = append(text, ',')
		}
		name, _ := json.Marshal(table) // text always encodes
		entry := bytes.TrimSpace(Format(baselines[table]))
		text = fmt.Appendf(text, "\n    %s: %s", name, bytes.ReplaceAll(entry, []byte("\n"), []byte("\n    ")))
	}
	return append(text, "\n  }\n}\n"...)
}
