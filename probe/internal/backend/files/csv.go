package files

import (
	"context"
	"errors"

	"driftline/probe/internal/backend/files/csvfile"
	"driftline/probe/internal/embedded"
)

func csvReader(o *options, j *job) reader {
	j.takeScanOptions(o)
	opts := csvfile.Options{
		Dialect: csvfile.Dialect{
			Separator: o.character("separator", ','), Quote: o.character("quote_char", '"'),
			EOL: o.character("eol_char", '\n'), Comment: o.text("comment_prefix"),
		},
		SkipLines: o.count("skip_lines", 0), SkipRows: o.count("skip_rows", 0),
		SkipAfterHeader: o.count("skip_rows_after_header", 0),
		NoHeader:        !o.flag("has_header", true), NewColumns: o.texts("new_columns"), Limit: j.limit,
		EmptyIsText: !o.flag("empty_string_is_null", true), SampleRows: o.sampleRows(), Point: csvfile.Dot,
		ParseDates: o.flag("try_parse_dates", false), IgnoreErrors: o.flag("ignore_errors", false),
		CutLongLines: o.flag("truncate_ragged_lines", false), HasKeys: j.hasKeys, Binary: o.texts("binary_columns"),
		Decimals: j.retyping.Decimals, Texts: j.retyping.Texts, KeepEmptyRows: !o.flag("drop_empty_rows", true),
	}
	var isKnown bool
	if opts.Encoding, isKnown = csvfile.EncodingNamed(optionOf(o, "encoding", "utf8", "text")); !isKnown {
		o.fail("encoding", "utf8, utf8-lossy, or an encoding's IANA name, such as windows-1250, shift_jis or utf-16le")
	}
	if opts.Binary != nil && opts.Encoding != (csvfile.Encoding{}) {
		o.fail("encoding", "utf8 if binary_columns is set, since decoding would change the bytes")
	}
	if o.has("quote_char") && o.values["quote_char"] == nil {
		opts.Quote = 0
	}
	if opts.Separator == opts.Quote || opts.Separator == opts.EOL || opts.Quote == opts.EOL {
		o.fail("separator", "different from quote_char and eol_char, as they must be from each other")
	}
	takeEscape(o, &opts.Dialect)
	if !o.flag("infer_schema", true) {
		opts.SampleRows = 0
	}
	if o.flag("decimal_comma", false) {
		opts.Point = csvfile.Comma
	}
	opts.Nulls, opts.NullsByColumn = csvNulls(o)
	// A tab may come from the suffix .tsv alone.
	opts.Guess.Separator = !o.has("separator") || opts.Separator == '\t'
	opts.Guess.Title = !o.has("skip_rows", "skip_lines")
	opts.Guess.Point = !o.has("decimal_comma")
	opts.Guess.EOL = !o.has("eol_char")
	opts.Guess.Padding = j.loose
	return func(ctx context.Context, inputs []input) (dataset, error) {
		d, err := j.readCSV(ctx, inputs, opts)
		if errors.Is(err, csvfile.ErrUnpadded) {
			opts.Guess.Padding = false
			return j.readCSV(ctx, inputs, opts)
		}
		return d, err
	}
}

func takeEscape(o *options, dialect *csvfile.Dialect) {
	dialect.EscapesOnlyInQuotes = !o.flag("escape_unquoted", true)
	switch escape := o.character("escape_char", 0); escape {
	case dialect.Quote: // a doubled quote needs no escape
	case dialect.Separator, dialect.EOL:
		o.fail("escape_char", "different from separator and eol_char")
	default:
		dialect.Escape = escape
	}
}

func csvNulls(o *options) (everywhere []string, byColumn map[string]string) {
	given, isMap := o.values["null_values"].(map[string]any)
	if !o.has("null_values") || !isMap {
		return o.texts("null_values"), nil
	}
	byColumn = map[string]string{}
	for name, value := range given {
		var ok bool
		if byColumn[name], ok = value.(string); !ok {
			o.fail("null_values", "text, a list of text, or a map from column to text")
		}
	}
	return nil, byColumn
}

func (j *job) readCSV(ctx context.Context, inputs []input, opts csvfile.Options) (dataset, error) {
	files := make([]csvfile.File, len(inputs))
	for i, in := range inputs {
		files[i] = csvfile.File{Name: in.name(), Open: in.opener(ctx)}
	}
	table, err := csvfile.Sample(ctx, files, opts)
	if err != nil {
		return dataset{}, err
	}
	if err := j.checkNames(inputs, table.Headers); err != nil {
		return dataset{}, err
	}
	if head, ok := j.readHead(ctx, inputs, table); ok {
		return head, nil
	}
	spool := ""
	if j.depth == everyRow {
		spool = j.engine.TempPath(".parquet")
	}
	if j.depth != sampledSchema {
		err = table.Scan(ctx, spool, j.progress)
	}
	return csvDataset(table, spool), err
}

// csvDataset reads a table's rows from their spool, or has none if that is "".
func csvDataset(table *csvfile.Table, spool string) dataset {
	d := dataset{position: "file_row_number", counts: table.Counts, isText: true}
	if spool != "" {
		d.From = readSpool(spool)
	}
	d.Columns, d.Notes, d.Losses, d.EmptyRows = table.Columns(), table.Notes(), table.Losses(), table.EmptyRows()
	d.typedBy(embedded.BySpelling)
	d.Untyped = d.rows() == 0
	return d
}

func readSpool(path string) string {
	return "read_parquet(" + pathLiteral(path) + ", hive_partitioning = false)"
}
