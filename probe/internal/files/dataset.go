package files

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/local"
)

// A dataset is the files of a source as one table. Short of [everyRow], only its columns are set.
type dataset struct {
	local.Relation
	position string            // SQL for a row's place among all the files' rows, from 0
	counts   []int64           // of each file's rows
	absent   map[string]string // for a column that some file lacks, the first such file
}

func datasetOf(schema model.Schema) (d dataset) {
	for _, column := range schema {
		d.Columns = append(d.Columns, local.Column{Column: column})
	}
	return d
}

func (d dataset) rows() (total int64) {
	for _, count := range d.counts {
		total += count
	}
	return total
}

// recordedSchema marks the columns that only some files have, so that a new
// file that drops one changes the schema.
func (d dataset) recordedSchema() model.Schema {
	schema := d.Schema()
	for i, column := range d.Columns {
		t := writtenType(column)
		if file, ok := d.absent[column.Name]; ok {
			schema[i].Native = "not in " + file
			if t.Kind == model.String || t.Kind == model.Boolean || t.Kind.IsInteger() || t.Kind.IsFloat() {
				t.Name = "in some files"
			} else {
				t = model.Type{Kind: model.Unknown, Name: t.String() + " in some files"}
			}
		}
		schema[i].Type = t
	}
	return schema
}

// checkNames finds the columns that some file lacks. For a comparison that is
// an error unless an option allows it. A nil header stands for an empty file.
func (j *job) checkNames(inputs []input, headers [][]string) (absent map[string]string, _ error) {
	first := slices.IndexFunc(headers, func(header []string) bool { return header != nil })
	absent = map[string]string{}
	for i, header := range headers {
		if header == nil || slices.Equal(header, headers[first]) {
			continue
		}
		for _, name := range slices.Concat(headers[first], header) {
			has, lacks, allowed, option := first, i, j.fillsMissing, "missing_columns to insert"
			if !slices.Contains(headers[first], name) {
				has, lacks, allowed, option = i, first, j.ignoresExtra, "extra_columns to ignore"
			}
			switch {
			case allowed || slices.Contains(headers[lacks], name) || absent[name] != "":
			case j.depth == exactSchema:
				absent[name] = inputs[lacks].name()
			case j.source.Format == model.FormatParquet:
				return nil, fmt.Errorf("%s has the column %q, but %s does not; set the option %s to allow that", inputs[has].name(), name, inputs[lacks].name(), option)
			default:
				return nil, fmt.Errorf("%s has the column %q, but %s does not", inputs[has].name(), name, inputs[lacks].name())
			}
		}
	}
	return absent, nil
}

// unite gives the columns of typed files, which pair by name.
func (j *job) unite(inputs []input, schemas []model.Schema) (d dataset, err error) {
	headers := make([][]string, len(schemas))
	for i, schema := range schemas {
		headers[i] = schema.Names()
	}
	if d.absent, err = j.checkNames(inputs, headers); err != nil {
		return dataset{}, err
	}
	united := slices.Clone(schemas[0])
	for i, schema := range schemas {
		if schema.Equal(schemas[0]) {
			continue
		}
		for _, column := range schema {
			at := united.Index(column.Name)
			if at < 0 && !j.ignoresExtra {
				united = append(united, column)
			} else if at >= 0 && !uniteTypes(&united[at].Type, column.Type) {
				if j.depth != exactSchema {
					return dataset{}, fmt.Errorf("the column %q is %s in %s, but %s in the files before it", column.Name, column.Type, inputs[i].name(), united[at].Type)
				}
				united[at].Type = eitherType(united[at].Type, column.Type)
			}
		}
		for at, column := range united {
			united[at].Type.NotNull = column.Type.NotNull && schema.Index(column.Name) >= 0
		}
	}
	d.Relation = datasetOf(united).Relation
	return d, nil
}

// uniteTypes widens t to hold another file's values, if only NULLs set the two apart.
func uniteTypes(t *model.Type, other model.Type) bool {
	t.NotNull = t.NotNull && other.NotNull
	if other.NotNull = t.NotNull; t.Kind == model.Null {
		*t = other
	}
	if t.Kind == model.Array && other.Kind == model.Array && t.Length == other.Length {
		t.Elem = new(*t.Elem)
		return uniteTypes(t.Elem, *other.Elem)
	}
	return other.Kind == model.Null || t.Equal(other)
}

// eitherType names the types that a column has in different files.
func eitherType(seen, other model.Type) model.Type {
	const or = " or "
	names := []string{seen.String()}
	if seen.Kind == model.Unknown {
		names = strings.Split(seen.Name, or)
	}
	other.NotNull = false
	names = slices.Compact(slices.Sorted(slices.Values(append(names, other.String()))))
	return model.Type{Kind: model.Unknown, Name: strings.Join(names, or)}
}

// pathLiteral quotes a path so that DuckDB does not take it for a glob.
func pathLiteral(path string) string {
	return local.Literal(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(path))
}
