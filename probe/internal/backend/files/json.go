package files

import (
	"context"

	"driftline/model"
	"driftline/probe/internal/backend/files/jsonfile"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

func jsonReader(o *options, j *job) reader {
	sampleRows, rows := o.sampleRows(), &jsonfile.Table{}
	if o.format == model.FormatNDJSON {
		j.takeScanOptions(o)
		if o.flag("ignore_errors", false) {
			rows.TypedRows = sampleRows
		}
	}
	o.has("storage_options")
	return func(ctx context.Context, inputs []input) (d dataset, err error) {
		limit := j.limit
		if j.depth == sampledSchema {
			limit = min(limit, max(sampleRows, 1))
		}
		keys := make([][]string, len(inputs))
		for i, in := range inputs {
			if in.Size == 0 && o.format == model.FormatJSON && len(inputs) == 1 {
				return dataset{}, in.wrap(redact.Errorf("the file is empty; JSON with no rows is []"))
			}
			if keys[i], err = rows.Observe(in.opener(ctx), limit); err != nil {
				return dataset{}, in.wrap(err)
			}
		}
		schema := rows.Settle(j.retyping.Decimals)
		tables := make([]table, len(inputs))
		for i, in := range inputs {
			tables[i] = table{in, schema, rows.Rows(in.opener(ctx))}
		}
		if d, err = j.load(ctx, tables, schema, j.limit); err == nil && j.depth == exactSchema {
			err = j.checkNames(inputs, keys) // in a comparison, a missing key is NULL
		}
		d.Losses = rows.Losses()
		d.typedBy(embedded.ByValues)
		d.Untyped, d.isText = rows.Count == 0, true
		return d, err
	}
}
