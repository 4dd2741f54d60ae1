package files

import (
	"bufio"
	"context"

	"driftline/model"
	"driftline/probe/internal/backend/files/avrofile"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

func avroReader(o *options, j *job) reader {
	j.limit = o.count("n_rows", j.limit)
	o.has("storage_options")
	return withColumns(o, j.readTables(decodeAvro))
}

func decodeAvro(ctx context.Context, in input, use func(model.Schema, embedded.Rows)) error {
	stream, err := in.stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	file, err := avrofile.Open(bufio.NewReader(stream))
	if err != nil {
		return err
	}
	use(file.Schema, file.Rows())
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
		var kept []embedded.Column
		for _, column := range wanted {
			at := -1
			switch column := column.(type) {
			case string:
				at = d.Schema().Index(column)
			case int64:
				at = int(column)
			}
			if at < 0 || at >= len(d.Columns) {
				return dataset{}, inputs[0].wrap(redact.Errorf("the option columns lists %#v, but the columns are %q",
					column, d.Schema().Names()))
			}
			if (embedded.Relation{Columns: kept}).Schema().Index(d.Columns[at].Name) < 0 {
				kept = append(kept, d.Columns[at])
			}
		}
		d.Columns = kept
		return d, nil
	}
}
