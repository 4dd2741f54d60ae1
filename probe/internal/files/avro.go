package files

import (
	"bufio"
	"context"
	"database/sql/driver"
	"fmt"

	"driftline/probe/internal/files/avrofile"
	"driftline/probe/internal/local"
)

func avroReader(o *options, j *job) reader {
	j.limit = o.count("n_rows", unlimited)
	o.has("storage_options")
	return withColumns(o, j.readTables(func(ctx context.Context, in input) (table, error) {
		t := table{input: in}
		t.rows = func(yield func([]driver.Value, error) bool) {
			err := in.withAvro(ctx, func(file *avrofile.File) {
				if !file.Schema.Equal(t.schema) {
					yield(nil, errChanged)
					return
				}
				file.Rows()(yield)
			})
			if err != nil {
				yield(nil, err)
			}
		}
		err := in.withAvro(ctx, func(file *avrofile.File) { t.schema = file.Schema })
		return t, err
	}))
}

func (in input) withAvro(ctx context.Context, use func(*avrofile.File)) error {
	stream, err := in.stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	file, err := avrofile.Open(bufio.NewReader(stream))
	if err != nil {
		return err
	}
	use(file)
	return file.Close()
}

// withColumns keeps only those that the option columns lists, by name or by place from 0.
func withColumns(o *options, read reader) reader {
	const must = "a list of names, or of places counted from 0"
	var wanted []any
	if name, ok := o.values["columns"].(string); o.has("columns") && ok {
		wanted = []any{name}
	} else if wanted = optionOf[[]any](o, "columns", nil, must); len(wanted) == 0 {
		return read
	}
	return func(ctx context.Context, inputs []input) (dataset, error) {
		d, err := read(ctx, inputs)
		if err != nil {
			return dataset{}, err
		}
		var kept []local.Column
		for _, column := range wanted {
			at := -1
			switch column := column.(type) {
			case string:
				at = d.Schema().Index(column)
			case int64:
				at = int(column)
			}
			if at < 0 || at >= len(d.Columns) {
				return dataset{}, inputs[0].blame(fmt.Errorf("the option columns lists %#v, but the columns are %q", column, d.Schema().Names()))
			}
			if (local.Relation{Columns: kept}).Schema().Index(d.Columns[at].Name) < 0 {
				kept = append(kept, d.Columns[at])
			}
		}
		d.Columns = kept
		return d, nil
	}
}
