package files

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"driftline/model"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// A depth says how much of a source is wanted.
type depth int

const (
	sampledSchema depth = iota // for a comparison that reads no rows
	exactSchema                // to record or check, where files may disagree
	everyRow
)

// A job is one reading of one source.
type job struct {
	source   model.Source
	depth    depth
	engine   *embedded.Engine // set for everyRow
	hasKeys  func(header []string) bool
	loose    bool  // see [driver.AttachRequest.LooseFiles]
	peek     int64 // see [driver.AttachRequest.Peek]
	retyping embedded.Retyping
	// These are as in [driver.AttachRequest].
	mayBeStored bool
	head        int64
	// whole is the side once it has been read. Of text that may be only its head, and readWhole reads the rest.
	whole     embedded.Relation
	readWhole func(context.Context) (embedded.Relation, error)
	// copies has the local path of each file that has been fetched, for when the source is read again.
	copies   *sync.Map
	progress func(rows int64)
	quirks   quirks // those found so far
	notes    []string

	// The options that several formats share.
	limit                      int64
	globs                      bool
	hive                       *bool
	fillsMissing, ignoresExtra bool
	refusesUneven              bool // an option says to, even where files are read loosely
	indexColumn, pathColumn    string
	indexOffset                int64
}

// A reader reads files of one format, with its options settled.
type reader func(ctx context.Context, inputs []input) (dataset, error)

// readerOf takes a format's options.
func readerOf(o *options, j *job) (reader, error) {
	j.loose = o.flag("loose_files", j.loose) // for a source that is in no comparison, such as a contract's
	switch o.format {
	case model.FormatCSV:
		return csvReader(o, j), o.err()
	case model.FormatParquet:
		return parquetReader(o, j), o.err()
	case model.FormatJSON, model.FormatNDJSON:
		return jsonReader(o, j), o.err()
	case model.FormatArrow:
		return arrowReader(o, j), o.err()
	case model.FormatAvro:
		return avroReader(o, j), o.err()
	case model.FormatExcel:
		return excelReader(o, j), o.err()
	}
	return nil, redact.Errorf("driftline cannot read the format %q", o.format)
}

func (j *job) takeScanOptions(o *options) {
	j.limit, j.globs = o.count("n_rows", j.limit), o.flag("glob", true)
	j.indexColumn, j.indexOffset = o.text("row_index_name"), o.count("row_index_offset", 0)
	j.pathColumn = o.text("include_file_paths")
	if o.has("hive_partitioning") && o.values["hive_partitioning"] != nil {
		j.hive = new(o.flag("hive_partitioning", false))
	}
	// these change no result
	o.has("storage_options", "low_memory", "cache", "parallel", "batch_size", "rechunk", "use_statistics", "memory_map")
}

func (j *job) run(ctx context.Context, from store.Store) (dataset, error) {
	j.limit, j.globs = j.mostRows(), true
	j.quirks, j.notes = quirks{}, nil
	format := cmp.Or(j.source.Format, formatOf(j.source.Paths[0]), model.FormatCSV)
	if format == model.FormatDelta || format == model.FormatIceberg {
		return j.readLake(ctx, from, format)
	}
	if _, err := readerOf(&options{format: format, values: j.source.Options}, j); err != nil {
		return dataset{}, err
	}
	mayBeAnother := format == model.FormatCSV && len(j.source.Options) == 0
	inputs, err := locate(ctx, from, j.source.Paths, j.globs)
	if table, ok := errors.AsType[isLake](err); ok && mayBeAnother {
		return j.readLake(ctx, from, table.format)
	} else if err != nil {
		return dataset{}, err
	}
	if mayBeAnother {
		format = formatFound(ctx, inputs)
	}
	return j.readFiles(ctx, inputs, format)
}

func (j *job) readFiles(ctx context.Context, inputs []input, format model.Format) (dataset, error) {
	read, err := readerOf(&options{format: format, values: j.source.Options}, j)
	inputs, j.notes = keepFormat(inputs, format)
	inputs = inputs[:j.mostFiles(len(inputs))]
	if err == nil && j.depth == everyRow {
		err = j.bringHere(ctx, inputs)
	}
	if err != nil {
		return dataset{}, err
	}
	d, err := read(ctx, inputs)
	if err != nil {
		return dataset{}, err
	}
	d.Notes = slices.Concat(j.notes, d.Notes)
	if j.depth == everyRow && d.rows() == j.limit {
		d.Notes = append(d.Notes, "read only the first "+embedded.Counted(j.limit, "row")+", as the option n_rows says")
	}
	return d, j.addFileColumns(ctx, &d, inputs)
}
