// Package baseline reads and writes files of accepted differences. Veridelta's
// have no version and no digests; driftline's add both.
package baseline

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/model/compare"
)

const version = 1

type key map[string]any

type document struct {
	Version     int      `json:"version,omitempty" jsonschema:"The version of the format. Veridelta's files have none."`
	PrimaryKeys []string `json:"primary_keys" jsonschema:"Those of the configuration, in order."`
	Added       []key    `json:"added,omitempty" jsonschema:"Keys that only the target may have."`
	Removed     []key    `json:"removed,omitempty" jsonschema:"Keys that only the source may have."`
	Changed     []change `json:"changed,omitempty" jsonschema:"Rows that may differ in the columns listed."`
}

type change struct {
	Key     key               `json:"key"`
	Columns []string          `json:"columns"`
	Digests map[string]string `json:"digests,omitempty" jsonschema:"By column, a digest of the two accepted values. Without one, any values are accepted."`
}

// Schema describes the file.
func Schema() *jsonschema.Schema {
	schema, err := jsonschema.For[document](nil)
	if err != nil {
		panic(err) // the type is fixed, and a test describes it
	}
	for _, list := range []*jsonschema.Schema{
		schema.Properties["primary_keys"], schema.Properties["changed"].Items.Properties["columns"],
	} {
		list.Type, list.Types, list.MinItems = "array", nil, new(1)
	}
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.ID = "https://veridelta.github.io/veridelta/schema/baseline.schema.json"
	return schema
}

// Parse reads a file. The caller puts the file's name before an error.
func Parse(data []byte) (compare.Baseline, error) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // what does not decode is not JSON either
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > version {
		return compare.Baseline{}, fmt.Errorf("has version %d, and this driftline reads up to %d; upgrade driftline",
			head.Version, version)
	}
	baseline, err := decode(data)
	if err != nil {
		return compare.Baseline{}, fmt.Errorf("is damaged, or is not a baseline: %s", describe(err, data))
	}
	return baseline, nil
}

func describe(err error, data []byte) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return strings.TrimPrefix(mistyped.Field+": a JSON "+mistyped.Value+" does not belong there", ": ")
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "it ends too soon"
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

func decode(data []byte) (baseline compare.Baseline, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	var doc document
	if err := decoder.Decode(&doc); err != nil {
		return baseline, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return baseline, errors.New("more text follows its last brace")
	}
	if len(doc.PrimaryKeys) == 0 {
		return baseline, errors.New("it has no primary_keys")
	}
	var faults []error
	valuesOf := func(list string, i int, k key) []compare.Value {
		values, ok := k.values(doc.PrimaryKeys)
		if !ok {
			faults = append(faults, fmt.Errorf("%s -> %d must name exactly the keys %q", list, i, doc.PrimaryKeys))
		}
		return values
	}
	baseline.PrimaryKeys = doc.PrimaryKeys
	for i, k := range doc.Added {
		baseline.Added = append(baseline.Added, valuesOf("added", i, k))
	}
	for i, k := range doc.Removed {
		baseline.Removed = append(baseline.Removed, valuesOf("removed", i, k))
	}
	for i, c := range doc.Changed {
		if len(c.Columns) == 0 {
			faults = append(faults, fmt.Errorf("changed -> %d lists no columns", i))
		}
		baseline.Changed = append(baseline.Changed, compare.AcceptedChange{
			Key:     valuesOf("changed", i, c.Key),
			Columns: c.Columns,
			Digests: c.Digests,
		})
	}
	return baseline, errors.Join(faults[:min(len(faults), 5)]...)
}

func (k key) values(names []string) ([]compare.Value, bool) {
	values := make([]compare.Value, len(names))
	for i, name := range names {
		switch value := k[name].(type) {
		case nil:
			values[i].Null = true
		case string:
			values[i] = compare.Value{Text: value, IsText: true}
		default:
			text, _ := json.Marshal(value) // it was just decoded
			values[i].Text = string(text)
		}
	}
	lacks := func(name string) bool { _, has := k[name]; return !has }
	return values, len(k) == len(names) && !slices.ContainsFunc(names, lacks)
}
