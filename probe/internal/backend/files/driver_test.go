package files_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
)

type encoder func(t *testing.T, table drivertest.Table) []byte

var encoders = map[model.Format]encoder{
	model.FormatCSV:     encodeCSV,
	model.FormatAvro:    encodeAvro,
	model.FormatArrow:   func(t *testing.T, table drivertest.Table) []byte { return arrowOf(t, batchOf(table)) },
	model.FormatParquet: func(t *testing.T, table drivertest.Table) []byte { return parquetOf(t, batchOf(table)) },
}

func TestDriverSuite(t *testing.T) {
	for format, encode := range encoders {
		t.Run(string(format), func(t *testing.T) {
			dir := t.TempDir()
			drivertest.Run(t, drivertest.Backend{
				Open: files.Open,
				Dir:  dir,
				Create: func(t *testing.T, table drivertest.Table) model.Source {
					name := strings.ReplaceAll(table.Name, "/", url.PathEscape("/"))
					return sourceOf(format, write(t, filepath.Join(dir, name), encode(t, table)), nil)
				},
			})
		})
	}
}

type options = map[string]any

func sourceOf(format model.Format, path string, opts options) model.Source {
	return model.Source{
		Connection: model.Connection{Engine: model.Files},
		Paths:      []string{path},
		Format:     format,
		Options:    opts,
	}
}

func write[T string | []byte](t testing.TB, path string, content T) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encodeCSV(_ *testing.T, table drivertest.Table) []byte {
	var text bytes.Buffer
	for _, row := range append([][3]any{{table.Columns[0], table.Columns[1], table.Columns[2]}}, table.Rows...) {
		cells := make([]string, len(row))
		for i, value := range row {
			switch value := value.(type) {
			case string:
				cells[i] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
			case float64:
				cells[i] = strconv.FormatFloat(value, 'e', -1, 64)
			case int64:
				cells[i] = fmt.Sprint(value)
			}
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return text.Bytes()
}

func batchOf(table drivertest.Table) arrow.RecordBatch {
	var fields []arrow.Field
	for i, t := range []arrow.DataType{
		arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String, arrow.PrimitiveTypes.Float64,
	} {
		fields = append(fields, arrow.Field{Name: table.Columns[i], Type: t, Nullable: true})
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	for _, row := range table.Rows {
		for i, value := range row {
			switch value := value.(type) {
			case int64:
				builder.Field(i).(*array.Int64Builder).Append(value)
			case string:
				builder.Field(i).(*array.StringBuilder).Append(value)
			case float64:
				builder.Field(i).(*array.Float64Builder).Append(value)
			default:
				builder.Field(i).AppendNull()
			}
		}
	}
	return builder.NewRecordBatch()
}

func parquetOf(t testing.TB, batch arrow.RecordBatch) []byte {
	t.Helper()
	var encoded bytes.Buffer
	writer, err := pqarrow.NewFileWriter(batch.Schema(), &encoded, nil,
		pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	must(t, err)
	must(t, writer.Write(batch))
	must(t, writer.Close())
	return encoded.Bytes()
}
