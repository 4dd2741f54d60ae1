package files

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

func parquetReader(o *options, j *job) reader {
	j.takeScanOptions(o)
	j.fillsMissing = o.word("missing_columns", "raise", "insert") == "insert"
	j.ignoresExtra = o.word("extra_columns", "raise", "ignore") == "ignore"
	j.refusesUneven = o.values["missing_columns"] == "raise" || o.values["extra_columns"] == "raise"
	return j.readParquet
}

// A parquetFile is a file whose footer has been read.
type parquetFile struct {
	input
	footer
}

func (j *job) readParquet(ctx context.Context, inputs []input) (dataset, error) {
	files, err := j.openParquet(ctx, inputs)
	if err != nil {
		return dataset{}, err
	}
	schemas := make([]model.Schema, len(files))
	for i, file := range files {
		schemas[i] = file.schema
	}
	d, err := j.unite(inputs, schemas)
	if err != nil || j.depth != everyRow {
		return d, err
	}
	if d, err = j.scanParquet(ctx, files, selectByName(d), d); err == nil {
		d.Stored = j.storedAs(inputs, files)
	}
	return d, err
}

// selectByName gives NULL for those of d's columns that a file lacks.
func selectByName(d dataset) selector {
	return func(file parquetFile, columns []embedded.Column) ([]string, error) {
		places := make(map[string]int, len(file.schema))
		for i, column := range file.schema {
			places[column.Name] = i
		}
		selected := make([]string, len(d.Columns))
		for i, column := range d.Columns {
			selected[i] = "NULL"
			if at, ok := places[column.Name]; ok {
				selected[i] = columns[at].SQL
			}
		}
		return selected, nil
	}
}

// openParquet reads every footer.
func (j *job) openParquet(ctx context.Context, inputs []input) ([]parquetFile, error) {
	files := make([]parquetFile, len(inputs))
	err := forEach(ctx, len(inputs), func(i int) (err error) {
		files[i].input = inputs[i]
		files[i].footer, err = readFooter(ctx, inputs[i])
		if err != nil || j.depth != everyRow {
			return err
		}
		return files[i].wrap(files[i].checkNotJoined(ctx))
	})
	if err == nil && j.depth == everyRow {
		err = fitInt96(ctx, files)
	}
	return files, err
}

func (f parquetFile) checkNotJoined(ctx context.Context) error {
	opened, err := f.seekable(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	return checkNotJoined(opened, f.dataEnd, "PAR1")
}

// A selector gives, for one file, the SQL of each of a table's columns from that of the file's own.
type selector func(file parquetFile, columns []embedded.Column) ([]string, error)

// scanParquet makes the rows of files visible as d's columns. Files that are alike share one scan.
func (j *job) scanParquet(ctx context.Context, files []parquetFile, choose selector, d dataset) (dataset, error) {
	var order []string
	groups, starts := map[string][]parquetFile{}, map[string][]string{}
	for _, file := range files {
		key := file.layoutKey()
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], file)
		starts[key] = append(starts[key], strconv.FormatInt(d.rows(), 10))
		d.counts = append(d.counts, file.rows)
	}
	scans := make([]string, len(order))
	for i, key := range order {
		from, columns, position, err := j.scanAlike(ctx, groups[key], starts[key])
		if err != nil {
			return dataset{}, err
		}
		if columns, err = groups[key][0].inOurCalendar(columns); err != nil {
			return dataset{}, groups[key][0].wrap(err)
		}
		selected, err := choose(groups[key][0], columns)
		if err != nil {
			return dataset{}, groups[key][0].wrap(err)
		}
		for n, column := range d.Columns {
			selected[n] = fmt.Sprintf("CAST(%s AS %s) AS p%d", selected[n], embedded.StorageType(column.Type), n)
		}
		scans[i] = "SELECT " + strings.Join(append(selected, position+" AS place"), ", ") + " FROM " + from
	}
	d.From, d.position = "("+strings.Join(scans, " UNION ALL ")+")", "place"
	for n := range d.Columns {
		d.Columns[n].SQL = "p" + strconv.Itoa(n)
	}
	d.keepFirst(j.limit)
	return d, nil
}

// keepFirst leaves out the rows past a limit.
func (d *dataset) keepFirst(limit int64) {
	if limit >= d.rows() {
		return
	}
	d.From = fmt.Sprintf("(SELECT * FROM %s WHERE %s < %d)", d.From, d.position, limit)
	for i, count := range d.counts {
		d.counts[i], limit = min(count, limit), max(limit-count, 0)
	}
}

// scanAlike reads files of one layout, whose first rows have the positions in starts.
func (j *job) scanAlike(
	ctx context.Context, files []parquetFile, starts []string,
) (from string, columns []embedded.Column, position string, err error) {
	first := files[0]
	if first.needsArrow || j.peek > 0 || slices.ContainsFunc(files, func(f parquetFile) bool { return f.isPacked }) {
		return j.loadAlike(ctx, files, starts)
	}
	paths, aliases := make([]string, len(files)), make([]string, len(first.schema))
	for i, file := range files {
		paths[i] = pathLiteral(file.copy)
	}
	for i, column := range first.schema {
		aliases[i] = "c" + strconv.Itoa(i)
		stored := embedded.Store(aliases[i], column.Type, storedScalar)
		columns = append(columns, embedded.Column{Column: column, SQL: stored})
	}
	int96 := "timestamp_ns"
	if first.int96InMicros {
		int96 = "timestamp"
	}
	from = fmt.Sprintf("read_parquet([%s], hive_partitioning = false, int96_as = '%s') AS file(%s)",
		strings.Join(paths, ", "), int96, strings.Join(aliases, ", "))
	return from, columns, "([" + strings.Join(starts,
		", ") + "]::BIGINT[])[file_index::BIGINT + 1] + file_row_number", nil
}

// loadAlike reads files through Arrow, for what DuckDB would round or refuse.
func (j *job) loadAlike(
	ctx context.Context, files []parquetFile, starts []string,
) (from string, columns []embedded.Column, position string, err error) {
	tables := make([]table, len(files))
	shifts := make([]string, len(files))
	var loaded int64
	for i, file := range files {
		tables[i] = table{file.input, file.schema, file.arrowRows(ctx)}
		shifts[i] = fmt.Sprintf("%s - %d", starts[i], loaded)
		loaded += file.rows
	}
	d, err := j.load(ctx, tables, files[0].schema, j.mostRows())
	if err == nil && d.rows() != min(loaded, j.mostRows()) {
		err = files[0].wrap(redact.Errorf("the footer counts %d rows, but the pages hold %d", loaded, d.rows()))
	}
	if err != nil {
		return "", nil, "", err
	}
	return d.From, d.Columns, "rowid + " + byFile("rowid", 0, d.counts, shifts), nil
}

// storedScalar turns a value as DuckDB reads it from Parquet into [embedded.StorageType] of t.
func storedScalar(value string, t model.Type) string {
	switch {
	// to DuckDB the last nanosecond is infinity, whose epoch is NULL
	case t.Kind == model.Timestamp && t.Zone != "" && t.Scale > 6:
		return fmt.Sprintf("coalesce(make_timestamp_ns(epoch_ns(%[1]s)), CAST(CAST(%[1]s AS VARCHAR) AS TIMESTAMP_NS))",
			value)
	case t.Kind == model.Timestamp && t.Zone != "": // a cast would go through the slow calendar of a zone
		return fmt.Sprintf("CASE WHEN isinf(%[1]s) THEN CAST(%[1]s AS TIMESTAMP) ELSE "+
			"make_timestamp(epoch_us(%[1]s)) END", value)
	case t.Kind == model.Time:
		return "epoch_ns(" + value + ")"
	}
	return value
}

// structSQL builds a stored struct, which is NULL where another value is.
func structSQL(whole string, fields []string) string {
	for i := range fields {
		fields[i] = arrowrows.FieldName(i) + " := " + fields[i]
	}
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN struct_pack(%s) END", whole, strings.Join(fields, ", "))
}

// LoadedSchema reads a Parquet file's columns, taking the word of the loader
// that wrote it for which text columns hold JSON or UUIDs.
func LoadedSchema(ctx context.Context, from store.Store, path string) (model.Schema, error) {
	footer, err := readFooter(ctx, input{Entry: store.Entry{Path: path}, store: from})
	for i, field := range footer.fields {
		word, _ := field.Field.Metadata.GetValue("sqlload.type")
		kind, t := model.Kind(word), &footer.schema[i].Type
		if kind == model.JSON || kind == model.UUID {
			*t = model.Type{Kind: kind, NotNull: t.NotNull}
		}
	}
	return footer.schema, err
}
