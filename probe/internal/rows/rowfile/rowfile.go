// Package rowfile writes rows of the local engine to a file, with their exact names and values.
//
// DuckDB's own writers would rename a column "A" beside "a", and lose zones and
// units. So it only spools the rows, which then stream through Arrow into the file.
package rowfile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// Formats lists what can be written.
var Formats = []model.Format{
	model.FormatParquet, model.FormatCSV, model.FormatJSON, model.FormatNDJSON, model.FormatArrow, model.FormatXLSX,
}

// Rows are what a file will hold.
type Rows struct {
	// From is all of a query after its FROM.
	From    string
	Columns []Column
	Count   int64
}

// A Column is a value of each row, and its name in the file.
type Column struct {
	Name  string
	Value rowsql.Value
}

// An encoder turns the batches of its own SELECT list into a file's bytes.
type encoder interface {
	selected() []string
	write(batch arrow.RecordBatch) error
	finish() error
}

// Write creates a file at path. It is on the disk, whole, if there is no error.
// It counts the fields of a CSV file that a spreadsheet would run as formulas.
func Write(
	ctx context.Context, engine *embedded.Engine, dialect *rowsql.Embedded, rows Rows, format model.Format, path string,
) (formulas int64, err error) {
	out, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	buffered := bufio.NewWriterSize(out, 1<<20) // keeps the first error for Flush
	enc, err := newEncoder(buffered, dialect, rows, format)
	if err == nil {
		err = spool(ctx, engine, rows.From, enc)
	}
	if err := cmp.Or(buffered.Flush(), err); err != nil {
		return 0, err
	}
	if text, isText := enc.(*lines); isText {
		formulas = text.formulas
	}
	return formulas, out.Sync()
}

func newEncoder(out *bufio.Writer, dialect *rowsql.Embedded, rows Rows, format model.Format) (encoder, error) {
	names := make(model.Schema, len(rows.Columns))
	for i, column := range rows.Columns {
		names[i].Name = column.Name
	}
	columns := make([]Column, len(rows.Columns))
	for i, name := range names.WithDistinctNames().Names() { // a key may be called fee_source
		columns[i] = Column{name, rows.Columns[i].Value}
	}
	switch format {
	case model.FormatCSV:
		return newCSV(out, dialect, columns), nil
	case model.FormatJSON, model.FormatNDJSON:
		return newJSON(out, dialect, columns, format), nil
	case model.FormatXLSX:
		return newWorkbook(out, dialect, columns, rows.Count)
	}
	return newTyped(out, columns, format)
}

func spool(ctx context.Context, engine *embedded.Engine, from string, enc encoder) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // how the Parquet writer reports a failed write
			err = fmt.Errorf("%v", cause)
		}
	}()
	path, selected := engine.TempPath(".parquet"), enc.selected()
	defer os.Remove(path)
	if _, err := engine.DB.ExecContext(ctx, rowsql.Spool(selected, from, path)); err != nil {
		return err
	}
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true
	spooled, err := file.OpenParquetFile(path, false, file.WithReadProps(properties))
	if err != nil {
		return err
	}
	defer spooled.Close()
	reader, err := pqarrow.NewFileReader(spooled, pqarrow.ArrowReadProperties{
		BatchSize: int64(max(1024, min(1<<17, 1<<22/len(selected)))),
	}, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	batches, err := reader.GetRecordReader(ctx, nil, nil)
	if err != nil {
		return err
	}
	defer batches.Release()
	for batches.Next() {
		if err := errors.Join(ctx.Err(), enc.write(batches.RecordBatch())); err != nil {
			return err
		}
	}
	if err := batches.Err(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return enc.finish()
}
