package files

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"

	"driftline/model/redact"
)

// A quirk is a way in which a column is not alike in all the files of a source.
// It becomes part of the recorded type, so that one file's change changes the schema.
type quirk string

const (
	inSomeFiles quirk = "in some files"
	moved       quirk = "moved in some files"
	besideEmpty quirk = "beside an empty file"
)

// quirks holds, by column and quirk, the first file that shows it.
type quirks map[[2]string]string

func (q quirks) add(column string, kind quirk, file input) {
	if key := [2]string{column, string(kind)}; q[key] == "" {
		q[key] = file.name()
	}
}

// mark adds a column's quirks to its type, and their files to its native type.
func (q quirks) mark(column model.Column) model.Column {
	var words, files []string
	for _, kind := range []quirk{inSomeFiles, moved, besideEmpty} {
		if file := q[[2]string{column.Name, string(kind)}]; file != "" {
			words = append(words, string(kind))
			files = append(files, file)
		}
	}
	if words == nil {
		return column
	}
	column.Native = "see " + strings.Join(slices.Compact(files), ", ")
	t, name := &column.Type, strings.Join(words, ", ")
	switch {
	case t.Kind == model.Unknown:
		t.Name += ", " + name
	case t.Kind == model.String || t.Kind == model.Boolean || t.Kind.IsInteger() || t.Kind.IsFloat():
		t.Name = name
	default:
		*t = model.Type{Kind: model.Unknown, Name: t.String() + " " + name}
	}
	return column
}

// checkNames holds each file's header against the first. A nil header stands for an empty file.
func (j *job) checkNames(inputs []input, headers [][]string) error {
	first := slices.IndexFunc(headers, func(header []string) bool { return header != nil })
	for i, header := range headers {
		if first < 0 || slices.Equal(header, headers[first]) {
			continue
		}
		if header == nil {
			for _, name := range headers[first] {
				j.quirks.add(name, besideEmpty, inputs[i])
			}
			continue
		}
		expected, missing := divide(headers[first], header)
		found, extra := divide(header, headers[first])
		for n, name := range found {
			if name != expected[n] {
				j.quirks.add(name, moved, inputs[i])
			}
		}
		if err := j.checkLacked(missing, inputs[first], inputs[i], j.fillsMissing,
			"missing_columns to insert"); err != nil {
			return err
		}
		for _, name := range extra {
			if j.ignoresExtra {
				j.note(name, "is left out, as the option extra_columns says")
			}
		}
		if err := j.checkLacked(extra, inputs[i], inputs[first], j.ignoresExtra,
			"extra_columns to ignore"); err != nil {
			return err
		}
	}
	return nil
}

// divide parts names, in order, by whether others has them too.
func divide(names, others []string) (shared, rest []string) {
	others = slices.Sorted(slices.Values(others))
	for _, name := range names {
		if _, ok := slices.BinarySearch(others, name); ok {
			shared = append(shared, name)
		} else {
			rest = append(rest, name)
		}
	}
	return shared, rest
}

// checkLacked stops a comparison at columns that a file lacks, unless an option allows them.
func (j *job) checkLacked(names []string, has, lacks input, allowed bool, option string) error {
	for _, name := range names {
		switch {
		case allowed:
		case j.depth == exactSchema:
			j.quirks.add(name, inSomeFiles, lacks)
		case j.loose && !j.refusesUneven:
			j.note(name, "is NULL in the files that lack it, such as "+lacks.name())
		case j.refusesUneven || j.source.Format == model.FormatParquet:
			return redact.Errorf("%s has the column %q, but %s does not; "+
				"set the option %s to allow that, or loose_files", has.name(), name, lacks.name(), option)
		default:
			return redact.Errorf("%s has the column %q, but %s does not; set loose_files to read it as NULL there",
				has.name(), name, lacks.name())
		}
	}
	return nil
}

// note says something of a column, unless something has been said of it.
func (j *job) note(column, text string) {
	start := fmt.Sprintf("column %q ", column)
	if !slices.ContainsFunc(j.notes, func(note string) bool { return strings.HasPrefix(note, start) }) {
		j.notes = append(j.notes, start+text)
	}
}

// unite gives the columns of typed files, which pair by name.
func (j *job) unite(inputs []input, schemas []model.Schema) (dataset, error) {
	headers := make([][]string, len(schemas))
	for i, schema := range schemas {
		headers[i] = schema.Names()
	}
	if err := j.checkNames(inputs, headers); err != nil {
		return dataset{}, err
	}
	united := slices.Clone(schemas[0])
	for i, schema := range schemas {
		if schema.Equal(schemas[0]) {
			continue
		}
		for _, column := range schema {
			switch at := united.Index(column.Name); {
			case at < 0 && !j.ignoresExtra:
				united = append(united, column)
			case at < 0:
			case j.depth == exactSchema:
				united[at].Type = eitherType(united[at].Type, column.Type)
			case !uniteTypes(&united[at].Type, column.Type):
				return dataset{}, redact.Errorf("the column %q is %s in %s, but %s in the files before it",
					column.Name, column.Type, inputs[i].name(), united[at].Type)
			}
		}
	}
	for _, header := range headers {
		if slices.Equal(header, headers[0]) && len(header) == len(united) {
			continue
		}
		_, lacked := divide(united.Names(), header)
		for _, name := range lacked {
			united[united.Index(name)].Type.NotNull = false
		}
	}
	return datasetOf(united), nil
}

// uniteTypes widens t to hold another file's values, if only NULLs set the two apart.
func uniteTypes(t *model.Type, other model.Type) bool {
	t.NotNull = t.NotNull && other.NotNull
	other.NotNull = t.NotNull
	if t.Kind == model.Null {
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
	if seen.Equal(other) {
		return seen
	}
	names := []string{seen.String()}
	if seen.Kind == model.Unknown {
		names = strings.Split(seen.Name, or)
	}
	names = slices.Compact(slices.Sorted(slices.Values(append(names, other.String()))))
	return model.Type{Kind: model.Unknown, Name: strings.Join(names, or)}
}
