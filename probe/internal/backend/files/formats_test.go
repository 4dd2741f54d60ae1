package files_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
	"github.com/ulikunitz/xz"

	"driftline/model"
	"driftline/probe/internal/testkit/drivertest"
)

func encodeNDJSON(t *testing.T, table drivertest.Table) []byte {
	var text bytes.Buffer
	for _, row := range table.Rows {
		var members []string
		for i, value := range row {
			name, _ := json.Marshal(table.Columns[i])
			written, err := json.Marshal(value)
			if number, ok := value.(float64); ok {
				written = fmt.Appendf(nil, "%.16e", number)
			}
			must(t, err)
			members = append(members, string(name)+":"+string(written))
		}
		text.WriteString("{" + strings.Join(members, ",") + "}\n")
	}
	return text.Bytes()
}

func arrowOf(t *testing.T, batch arrow.RecordBatch) []byte {
	var encoded bytes.Buffer
	writer, err := ipc.NewFileWriter(&encoded, ipc.WithSchema(batch.Schema()))
	must(t, err)
	must(t, writer.Write(batch))
	must(t, writer.Close())
	return encoded.Bytes()
}

func avroOf(t *testing.T, fields string, records ...map[string]any) []byte {
	schema, err := avro.Parse(`{"type": "record", "name": "row", "fields": [`+fields+`]}`, avro.WithLaxNames(nil))
	must(t, err)
	var encoded bytes.Buffer
	writer, err := ocf.NewWriter(&encoded, schema)
	must(t, err)
	for _, record := range records {
		must(t, writer.Encode(record))
	}
	must(t, writer.Close())
	return encoded.Bytes()
}

func encodeAvro(t *testing.T, table drivertest.Table) []byte {
	var fields []string
	for i, kind := range []string{"long", "string", "double"} {
		name, _ := json.Marshal(table.Columns[i])
		fields = append(fields, fmt.Sprintf(`{"name": %s, "type": ["null", %q]}`, name, kind))
	}
	var records []map[string]any
	for _, row := range table.Rows {
		records = append(records, map[string]any{
			table.Columns[0]: row[0],
			table.Columns[1]: row[1],
			table.Columns[2]: row[2],
		})
	}
	return avroOf(t, strings.Join(fields, ","), records...)
}

var small = drivertest.Table{
	Columns: [3]string{"id", "name", "score"},
	Rows:    [][3]any{{int64(1), "ant", 0.5}, {int64(2), nil, 1.5}},
}

const smallRead = "id int64, name string, score float64 | 1, ant, 0.5 | 2, ∅, 1.5"

func smallFiles(t *testing.T) map[model.Format]string {
	files := map[model.Format]string{
		model.FormatExcel:  workbookOf(t, [][]any{{"id", "name", "score"}, small.Rows[0][:], small.Rows[1][:]}),
		model.FormatNDJSON: string(encodeNDJSON(t, small)),
	}
	files[model.FormatJSON] = "[" + strings.Replace(files[model.FormatNDJSON], "\n", ",", 1) + "]"
	for format, encode := range encoders {
		files[format] = string(encode(t, small))
	}
	return files
}

func TestCompressedFiles(t *testing.T) {
	packers := map[string]func(io.Writer) io.WriteCloser{
		"gzip": func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"zlib": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"zstd": func(w io.Writer) io.WriteCloser { packer, _ := zstd.NewWriter(w); return packer },
		"lz4":  func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) },
		"xz":   func(w io.Writer) io.WriteCloser { packer, _ := xz.NewWriter(w); return packer },
	}
	for format, content := range smallFiles(t) {
		for name, pack := range packers {
			if format != model.FormatCSV && name != "gzip" {
				continue
			}
			t.Run(string(format)+" "+name, func(t *testing.T) {
				var packed bytes.Buffer
				packer := pack(&packed)
				_, err := io.WriteString(packer, content)
				must(t, errors.Join(err, packer.Close()))
				readCase{text: packed.String(), want: smallRead}.check(t, format)
				if format == model.FormatCSV { // as cat joins two packed files
					joined := bytes.NewBuffer(slices.Clone(packed.Bytes()))
					more := pack(joined)
					_, err = io.WriteString(more, "3,bee,2.5\n")
					must(t, errors.Join(err, more.Close()))
					readCase{text: joined.String(), want: smallRead + " | 3, bee, 2.5"}.check(t, format)
					readCase{text: packed.String() + "3,bee,2.5\n4,fly,1\n", err: name}.check(t, format)
				}
				for _, lost := range []int{1, 8, packed.Len() / 2} {
					readCase{text: packed.String()[:packed.Len()-lost], err: name}.check(t, format)
				}
			})
		}
	}
}

func TestTruncatedFilesAreErrors(t *testing.T) {
	engine, dir := newEngine(t), t.TempDir()
	for format, content := range smallFiles(t) {
		if format == model.FormatCSV || format == model.FormatNDJSON { // these end anywhere
			continue
		}
		for size := 0; size < len(content); size += 1 + len(content)/40 {
			path := write(t, filepath.Join(dir, "cut."+string(format)), content[:size])
			relation, err := attachTo(t, engine, sourceOf(format, path, nil), "")
			if isAvroHeader := format == model.FormatAvro && err == nil && relation.Rows == 0; !isAvroHeader &&
				(err == nil || !strings.Contains(err.Error(), path)) {
				t.Errorf("%d of %d bytes of %s gave the error %v", size, len(content), format, err)
			}
		}
	}
}

func TestParquetAndArrowKeepEveryValue(t *testing.T) {
	zoned := &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Asia/Tokyo"}
	fields := []arrow.Field{
		{Name: "a", Type: zoned},
		{Name: "A", Type: arrow.FixedWidthTypes.Time64ns}, {Name: "a", Type: arrow.FixedWidthTypes.Timestamp_ms},
		{
			Name: "file_row_number",
			Type: arrow.MapOf(arrow.BinaryTypes.String,
				arrow.StructOf(arrow.Field{Name: "at", Type: arrow.ListOf(zoned), Nullable: true})),
		},
	}
	const types = "a !timestamp('Asia/Tokyo', 9), A !time(9), a_duplicated_0 !timestamp('UTC', 3), " +
		"file_row_number !map<string, struct<at: array<timestamp('Asia/Tokyo', 9)>>>"
	const values = " | 1970-01-01 00:00:00.000000001, 2, 1970-01-01 00:00:00.003, [{'f0': k, 'f1': {'f0': " +
		"['1970-01-01 00:00:00.000000004']}}, {'f0': n, 'f1': NULL}]"
	texts := []string{`[1]`, `[2]`, `[3]`, `[[{"key": "k", "value": {"at": [4]}}, {"key": "n", "value": null}]]`}
	wide := arrow.Field{Name: "wide", Type: &arrow.Decimal256Type{Precision: 50, Scale: 2}} // which DuckDB would round
	for want, fields := range map[string][]arrow.Field{
		types + values: fields,
		types + ", wide !decimal(50, 2)" + values + ", 1234567890123456789012345678901234567890.01": append(fields,
			wide),
	} {
		var columns []arrow.Array
		for i, field := range fields {
			column, _, err := array.FromJSON(memory.DefaultAllocator, field.Type,
				strings.NewReader(append(texts, `["1234567890123456789012345678901234567890.01"]`)[i]))
			must(t, err)
			columns = append(columns, column)
		}
		batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, 1)
		readCase{text: string(parquetOf(t, batch)), options: options{"n_rows": int64(1)}, want: want}.check(t,
			model.FormatParquet)
		readCase{text: string(arrowOf(t, batch)), want: want}.check(t, model.FormatArrow)
	}
}

func TestValuesAtTheEndsOfTheirTypes(t *testing.T) {
	moments := array.NewTimestampBuilder(memory.DefaultAllocator,
		&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"})
	// pandas's first and last, and DuckDB's infinities
	moments.AppendValues([]arrow.Timestamp{-math.MaxInt64, math.MaxInt64}, nil)
	halves := array.NewFloat16Builder(memory.DefaultAllocator)
	halves.AppendValues([]float16.Num{float16.FromBits(1), float16.FromBits(0x8200)}, nil)
	schema := arrow.NewSchema([]arrow.Field{{Name: "at", Type: moments.Type()}, {Name: "half", Type: halves.Type()}},
		nil)
	batch := array.NewRecordBatch(schema, []arrow.Array{moments.NewArray(), halves.NewArray()}, 2)
	const want = "at !timestamp('UTC', 9), half !float16 | -infinity, 5.9604645e-08 | infinity, -3.0517578e-05"
	readCase{text: string(parquetOf(t, batch)), want: want}.check(t, model.FormatParquet)
	readCase{text: string(arrowOf(t, batch)), want: want}.check(t, model.FormatArrow)
}

func TestTextThatIsNotUTF8IsAnError(t *testing.T) {
	bad := drivertest.Table{Columns: small.Columns, Rows: [][3]any{{int64(1), "\xf8", 0.5}}}
	readCase{text: string(arrowOf(t, batchOf(bad))), err: "UTF-8"}.check(t, model.FormatArrow)
	readCase{text: string(encodeAvro(t, bad)), err: "UTF-8"}.check(t, model.FormatAvro)
}

func TestAvro(t *testing.T) {
	either := avroOf(t, `{"name": "a", "type": ["null", "long", "string"]}, {"name": "b", "type": "int"}`,
		map[string]any{"a": int64(1), "b": 1}, map[string]any{"a": "1", "b": 2}, map[string]any{"a": nil, "b": 3})
	readCase{text: string(either), options: options{"columns": []any{"b", "a"}, "n_rows": int64(2)},
		want: "b !int32, a struct<long: int64, string: string> | 1, {'f0': 1, 'f1': NULL} | 2, {'f0': NULL, 'f1': 1}"}.check(t, model.FormatAvro)
	readCase{text: string(avroOf(t, `{"name": "next", "type": ["null", "row"]}`)), err: "holds itself"}.check(t,
		model.FormatAvro)
	readCase{want: "id int64, part struct<a: int64> | 1, {'f0': 2}"}.checkSource(t,
		sourceOf(model.FormatAvro, "testdata/polars.avro", nil)) // its record has no name
}
