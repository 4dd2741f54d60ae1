package files

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/probe/internal/local"
)

// addFileColumns adds the columns that no file holds: partitions, the path and the row's index.
func (j *job) addFileColumns(d *dataset, inputs []input) error {
	names, values := j.partitionsOf(inputs)
	for _, name := range names {
		if d.Schema().Index(name) < 0 {
			d.addByFile(model.Column{Name: name, Type: partitionType(values[name])}, values[name])
		}
	}
	for _, name := range []string{j.pathColumn, j.indexColumn} {
		if name != "" && d.Schema().Index(name) >= 0 {
			return fmt.Errorf("an option adds the column %q, which %s already has", name, j.source)
		}
	}
	if j.pathColumn != "" {
		paths := make([]*string, len(inputs))
		for i, in := range inputs {
			paths[i] = new(in.name())
		}
		d.addByFile(model.Column{Name: j.pathColumn, Type: model.Type{Kind: model.String}}, paths)
	}
	if j.indexColumn != "" {
		index := model.Column{Name: j.indexColumn, Type: model.Type{Kind: model.Uint32}}
		d.Columns = slices.Insert(d.Columns, 0, local.Column{Column: index, SQL: fmt.Sprintf("CAST(%s + %d AS UINTEGER)", d.position, j.indexOffset)})
	}
	return nil
}

// addByFile adds a column that has one value, given as text, in each file.
func (d *dataset) addByFile(column model.Column, values []*string) {
	added := local.Column{Column: column}
	if d.From != "" {
		added.SQL = d.byFile(column.Type, values)
	}
	d.Columns = append(d.Columns, added)
}

func (d dataset) byFile(t model.Type, values []*string) string {
	literals := make([]string, len(values))
	for i, value := range values {
		switch literals[i] = "NULL"; {
		case value != nil && t.Kind == model.Binary:
			literals[i] = fmt.Sprintf("unhex('%x')", *value)
		case value != nil:
			literals[i] = local.Literal(*value)
		}
		literals[i] = "CAST(" + literals[i] + " AS " + local.StorageType(t) + ")"
	}
	return byFile(d.position, 0, d.counts, literals)
}

// byFile picks a row's file's literal by halving, since there may be thousands of files.
func byFile(position string, start int64, counts []int64, literals []string) string {
	if !slices.ContainsFunc(literals, func(literal string) bool { return literal != literals[0] }) {
		return literals[0]
	}
	half := len(literals) / 2
	middle := start + dataset{counts: counts[:half]}.rows()
	return fmt.Sprintf("CASE WHEN %s < %d THEN %s ELSE %s END", position, middle,
		byFile(position, start, counts[:half], literals[:half]), byFile(position, middle, counts[half:], literals[half:]))
}

// partitionsOf reads the k=v folders above each file. Unless the option says
// otherwise, they count only below a folder that the source names.
func (j *job) partitionsOf(inputs []input) (names []string, values map[string][]*string) {
	values = map[string][]*string{}
	for i, in := range inputs {
		path := in.Key
		if j.hive != nil && *j.hive {
			path = filepath.ToSlash(in.name())
		} else if j.hive != nil || !in.inFolder {
			continue
		}
		segments := strings.Split(path, "/")
		for _, segment := range segments[:len(segments)-1] {
			name, value, ok := strings.Cut(segment, "=")
			if name = unescape(name); !ok || name == "" {
				continue
			}
			if values[name] == nil {
				names, values[name] = append(names, name), make([]*string, len(inputs))
			}
			if value != "__HIVE_DEFAULT_PARTITION__" && value != "" {
				values[name][i] = new(unescape(value))
			}
		}
	}
	return names, values
}

// unescape decodes percent signs. A stray one stands for itself.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// partitionType is the narrowest type that holds every value of a partition.
func partitionType(values []*string) model.Type {
	all := func(fits func(string) bool) bool {
		return !slices.ContainsFunc(values, func(value *string) bool { return value != nil && !fits(*value) })
	}
	isTime := func(layout string) func(string) bool {
		return func(text string) bool {
			moment, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
			return err == nil && moment.Nanosecond()%1000 == 0
		}
	}
	switch {
	case all(func(string) bool { return false }):
	case all(func(text string) bool { return strings.EqualFold(text, "true") || strings.EqualFold(text, "false") }):
		return model.Type{Kind: model.Boolean}
	case all(func(text string) bool { _, err := strconv.ParseInt(text, 10, 64); return err == nil && text[0] != '+' }):
		return model.Type{Kind: model.Int64}
	case all(regexp.MustCompile(`^-?(\d{1,15}|\d*\.\d+([eE][-+]?\d{1,2})?)$`).MatchString):
		return model.Type{Kind: model.Float64}
	case all(isTime(time.DateOnly)):
		return model.Type{Kind: model.Date}
	case all(isTime(time.DateTime)):
		return model.Type{Kind: model.Timestamp, Scale: 6, HasScale: true}
	}
	return model.Type{Kind: model.String}
}
