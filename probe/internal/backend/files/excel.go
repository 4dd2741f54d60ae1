package files

import (
	"context"

	"driftline/probe/internal/backend/files/excelfile"
	"driftline/probe/internal/embedded"
)

func excelReader(o *options, j *job) reader {
	opts := excelfile.Options{
		SheetName:   optionOf(o, "sheet_name", "", "the name of one sheet, in quotes if it is a number"),
		TableName:   o.text("table_name"),
		SheetNumber: optionOf[int64](o, "sheet_id", 0, "the number of one sheet, from 1"),
		NoHeader:    !o.flag("has_header", true), AllText: o.sampleRows() == 0, HasKeys: j.hasKeys,
		SkipRows: o.count("skip_rows", 0), SkipAfterHeader: o.count("skip_rows_after_header", 0),
		KeepEmptyRows: !o.flag("drop_empty_rows", true), KeepEmptyColumns: !o.flag("drop_empty_cols", true),
	}
	if o.values["sheet_id"] != nil && opts.SheetNumber < 1 {
		o.fail("sheet_id", "the number of one sheet, from 1")
	} else if opts.SheetNumber > 0 && opts.SheetName != "" {
		o.fail("sheet_id", "left out when sheet_name is given")
	}
	o.has("storage_options", "engine") // neither changes a result
	return withColumns(o, func(ctx context.Context, inputs []input) (dataset, error) {
		return j.readExcel(ctx, inputs, opts)
	})
}

func (j *job) readExcel(ctx context.Context, inputs []input, opts excelfile.Options) (dataset, error) {
	sheets, headers := make([]*excelfile.Sheet, len(inputs)), make([][]string, len(inputs))
	for i, in := range inputs {
		file, err := in.seekable(ctx)
		if err != nil {
			return dataset{}, in.wrap(err)
		}
		defer file.Close()
		if sheets[i], err = excelfile.Open(file, file.Size(), opts); err != nil {
			return dataset{}, in.wrap(err)
		}
		headers[i] = sheets[i].Names
	}
	if err := j.checkNames(inputs, headers); err != nil {
		return dataset{}, err
	}
	schema := excelfile.Unite(sheets)
	tables := make([]table, len(inputs))
	for i, sheet := range sheets {
		tables[i] = table{inputs[i], schema, sheet.Rows(schema)}
	}
	d, err := j.load(ctx, tables, schema, j.mostRows())
	d.Untyped = true
	d.typedBy(embedded.ByValues)
	for _, sheet := range sheets {
		d.Untyped = d.Untyped && sheet.Count == 0
		d.Notes = append(d.Notes, sheet.Notes...)
		d.Losses = append(d.Losses, sheet.Losses()...)
	}
	return d, err
}
