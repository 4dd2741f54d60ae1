package xorqread

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
)

func readParquet(path string) (model.Schema, error) {
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return Parquet(reader.MetaData())
}

func writeParquet(t *testing.T, column arrow.DataType, options ...pqarrow.WriterOption) string {
	out, err := os.Create(filepath.Join(t.TempDir(), "t.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	fields := []arrow.Field{{Name: "c", Type: column, Nullable: true}}
	writer, err := pqarrow.NewFileWriter(arrow.NewSchema(fields, nil), out, nil,
		pqarrow.NewArrowWriterProperties(options...))
	if err == nil {
		err = writer.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Name()
}

func TestParquetReadsAsDataFusionDoes(t *testing.T) {
	tokyo := &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "Asia/Tokyo"}
	for _, c := range []struct {
		column         arrow.DataType
		hinted, direct string
	}{
		{arrow.PrimitiveTypes.Uint16, "c uint16", "c uint16"},
		{arrow.BinaryTypes.Binary, "c binaryview", "c binaryview"},
		{arrow.ListOfNonNullable(arrow.BinaryTypes.Binary), "c array<!binary>", "c array<!binary>"},
		{&arrow.Decimal256Type{Precision: 50, Scale: 2}, "c decimal(50, 2)", "c decimal(50, 2)"},
		{tokyo, "c timestamp('Asia/Tokyo', 6)", "c timestamp('UTC', 6)"},
		{arrow.MapOf(arrow.BinaryTypes.String, tokyo), "c map<!string, timestamp('Asia/Tokyo', 6)>",
			"c map<!string, timestamp('UTC', 6)>"},
		{extensions.NewUUIDType(), "error", "error"},
	} {
		if got := spelled(readParquet(writeParquet(t, c.column, pqarrow.WithStoreSchema()))); got != c.hinted {
			t.Errorf("%s with its Arrow schema: got %s, want %s", c.column, got, c.hinted)
		}
		if got := spelled(readParquet(writeParquet(t, c.column))); got != c.direct {
			t.Errorf("%s: got %s, want %s", c.column, got, c.direct)
		}
	}
}

func TestParquetAgreesWithXorqOnPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(requiredVariable(t, "DRIFTLINE_TEST_SHARED"),
		"public/parquet-testing/*.parquet"))
	// Arrow's Go reader cannot decode this footer at all.
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "unknown-logical-type") })
	if len(paths) == 0 {
		t.Fatal("no public Parquet files")
	}
	for i, want := range inferredByXorq(t, "infer_parquet_schema_datafusion", paths) {
		if got := spelled(readParquet(paths[i])); got != want {
			t.Errorf("%s: got %s, xorq has %s", filepath.Base(paths[i]), got, want)
		}
	}
}

func TestMergeAppendsNewColumnsAndRefusesAClash(t *testing.T) {
	fields := func(text string) model.Schema {
		parsed, err := model.ParseType("struct<" + text + ">")
		if err != nil {
			t.Fatal(err)
		}
		return parsed.Fields
	}
	first := fields("x: !int8, y: !int8, s: struct<p: int8>, n: null")
	got := spelled(Merge(first, fields("z: !int8, y: int8, s: struct<q: int8>, n: !date")))
	if want := "x !int8, y int8, s struct<p: int8, q: int8>, n date, z !int8"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Merge(first, fields("x: string")); err == nil {
		t.Error("int8 and string merged")
	}
}
