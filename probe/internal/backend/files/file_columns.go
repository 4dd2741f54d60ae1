package files

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files/csvfile"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// addFileColumns adds the columns that no file holds: partitions, the path and the row's index.
func (j *job) addFileColumns(ctx context.Context, d *dataset, inputs []input) error {
	own := len(d.Columns)
	for _, p := range j.partitionsOf(inputs) {
		if at := d.Schema().Index(p.name); at >= 0 {
			if err := j.checkPartition(ctx, *d, d.Columns[at], p, inputs); err != nil {
				return err
			}
			continue
		}
		if at := slices.Index(p.found, false); at >= 0 {
			j.quirks.add(p.name, inSomeFiles, inputs[at])
		}
		d.addPartition(p)
	}
	for _, name := range []string{j.pathColumn, j.indexColumn} {
		if name != "" && d.Schema().Index(name) >= 0 {
			return redact.Errorf("an option adds the column %q, which %s already has", name, j.source)
		}
	}
	if j.pathColumn != "" {
		paths := make([]*string, len(inputs))
		for i, in := range inputs {
			paths[i] = new(in.name())
		}
		text := model.Type{Kind: model.String}
		d.Columns = append(d.Columns, embedded.Column{
			Column: model.Column{Name: j.pathColumn, Type: text},
			SQL:    d.byFile(text, paths),
		})
	}
	if j.indexColumn != "" {
		index := model.Column{Name: j.indexColumn, Type: model.Type{Kind: model.Uint32}}
		d.Columns = slices.Insert(d.Columns,
			0, embedded.Column{Column: index, SQL: fmt.Sprintf("CAST(%s + %d AS UINTEGER)", d.position, j.indexOffset)})
	}
	if len(d.Columns) > own && d.position == "rowid" { // which a subquery passes on only if it is named
		d.From = "(SELECT *, rowid FROM " + d.From + ")"
	}
	return nil
}

// checkPartition refuses a file whose own column contradicts its folder's name, since engines differ on which counts.
func (j *job) checkPartition(ctx context.Context, d dataset, held embedded.Column, p partition, inputs []input) error {
	if kind := held.Type.Kind; d.From == "" || !kind.IsInteger() && kind != model.String && kind != model.Date &&
		kind != model.Boolean {
		return nil // other types have too many spellings
	}
	named := fmt.Sprintf("TRY_CAST(%s AS %s)",
		d.byFile(model.Type{Kind: model.String}, p.values), embedded.StorageType(held.Type))
	var first sql.NullInt64
	query := fmt.Sprintf("SELECT min(%s) FROM %s WHERE %s <> %s", d.position, d.From, held.SQL, named)
	if err := j.engine.DB.QueryRowContext(ctx, query).Scan(&first); err != nil || !first.Valid {
		return err
	}
	at := 0
	for ; first.Int64 >= d.counts[at]; at++ {
		first.Int64 -= d.counts[at]
	}
	return redact.Errorf("%s has another %q than its folder's name gives; "+
		"to take the files' own, name them with a glob and leave hive_partitioning off", inputs[at].name(), p.name)
}

func (d *dataset) addPartition(p partition) {
	column := embedded.Column{Column: model.Column{Name: p.name, Type: partitionType(p.values)}}
	column.SQL = d.byFile(column.Type, p.values)
	if column.Type.Kind.IsInteger() { // as in CSV, 007 is not always 7
		column.DigitsSQL = d.byFile(model.Type{Kind: model.String}, p.values)
		column.LeadingZeros = slices.ContainsFunc(p.values, func(value *string) bool {
			return value != nil && len(*value) > 1 && strings.TrimPrefix(*value, "-")[0] == '0'
		})
	}
	d.Columns = append(d.Columns, column)
}

// byFile gives the SQL of a column that has one value, given as text, in each file.
func (d dataset) byFile(t model.Type, values []*string) string {
	if d.From == "" {
		return "NULL" // no row is read
	}
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = "NULL"
		switch {
		case value != nil && t.Kind == model.Binary:
			literals[i] = fmt.Sprintf("unhex('%x')", *value)
		case value != nil:
			literals[i] = embedded.Literal(*value)
		}
		literals[i] = "CAST(" + literals[i] + " AS " + embedded.StorageType(t) + ")"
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
		byFile(position, start, counts[:half], literals[:half]),
		byFile(position, middle, counts[half:], literals[half:]))
}

// A partition is a column whose values are in the names of folders.
type partition struct {
	name   string
	values []*string // by file
	found  []bool    // whether a file is below such a folder
}

// partitionsOf reads the k=v folders above each file. Unless the option says
// otherwise, they count only below a folder that the source names.
func (j *job) partitionsOf(inputs []input) (partitions []partition) {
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
			at := slices.IndexFunc(partitions, func(p partition) bool { return p.name == name })
			if at < 0 {
				at = len(partitions)
				partitions = append(partitions, partition{
					name, make([]*string, len(inputs)), make([]bool, len(inputs)),
				})
			}
			partitions[at].found[i] = true
			if value != "__HIVE_DEFAULT_PARTITION__" && value != "" {
				partitions[at].values[i] = new(unescape(value))
			}
		}
	}
	return partitions
}

// unescape decodes percent signs. A stray one stands for itself.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

var partitionNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?(\d+|\d*\.\d+([eE][-+]?\d+)?)$`)
})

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
	var numbers csvfile.Numbers
	switch {
	case all(func(string) bool { return false }):
	case all(func(text string) bool { return strings.EqualFold(text, "true") || strings.EqualFold(text, "false") }):
		return model.Type{Kind: model.Boolean}
	case all(func(text string) bool { return partitionNumber().MatchString(text) && numbers.Add([]byte(text)) }):
		return numbers.Type()
	case all(isTime(time.DateOnly)):
		return model.Type{Kind: model.Date}
	case all(isTime(time.DateTime)):
		return model.Type{Kind: model.Timestamp, Scale: 6, HasScale: true}
	}
	return model.Type{Kind: model.String}
}
