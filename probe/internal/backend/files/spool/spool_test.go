package spool

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

const benchGroups, benchRows = 8, 100_000

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func cpuTime(b *testing.B, run func()) time.Duration {
	var before, after syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	run()
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

// BenchmarkAgainstArrow is the reason for this package. Both write a column of integers and one of text.
func BenchmarkAgainstArrow(b *testing.B) {
	texts := make([][]byte, benchRows)
	for i := range texts {
		texts[i] = fmt.Appendf(nil, "customer %d", i*7919)
	}
	path := filepath.Join(b.TempDir(), "spool.parquet")
	var own, arrow time.Duration
	for b.Loop() {
		own += cpuTime(b, func() { writeOwn(b, path, texts) })
		arrow += cpuTime(b, func() { writeWithArrow(b, path, texts) })
	}
	b.ReportMetric(float64(arrow)/float64(own), "arrow-cpu/own-cpu")
}

func writeOwn(b *testing.B, path string, texts [][]byte) {
	writer, err := Create(path, []parquet.Type{parquet.Types.Int64, parquet.Types.ByteArray})
	must(b, err)
	columns := make([]Column, 2)
	for range benchGroups {
		columns[0].Reset()
		columns[1].Reset()
		for i, text := range texts {
			columns[0].Add64(uint64(i))
			columns[1].AddText(text)
		}
		must(b, writer.WriteGroup(columns, len(texts)))
	}
	must(b, writer.Close())
}

// writeWithArrow takes arrow-go's quickest way to the same pages: no Arrow arrays, dictionary or statistics.
func writeWithArrow(b *testing.B, path string, texts [][]byte) {
	out, err := os.Create(path)
	must(b, err)
	buffered, optional := bufio.NewWriter(out), parquet.Repetitions.Optional
	fields := schema.FieldList{schema.NewInt64Node("c0", optional, -1), schema.NewByteArrayNode("c1", optional, -1)}
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1))
	properties := parquet.NewWriterProperties(parquet.WithDictionaryDefault(false), parquet.WithStats(false),
		parquet.WithEncodingFor("c1", parquet.Encodings.DeltaLengthByteArray))
	writer := file.NewParquetWriter(buffered, root, file.WithWriterProps(properties))
	numbers, values := make([]int64, len(texts)), make([]parquet.ByteArray, len(texts))
	levels := make([]int16, len(texts))
	for range benchGroups {
		for i, text := range texts {
			numbers[i], values[i], levels[i] = int64(i), text, 1
		}
		group, err := writer.AppendRowGroupChecked()
		must(b, err)
		column, err := group.NextColumn()
		must(b, err)
		_, err = column.(*file.Int64ColumnChunkWriter).WriteBatch(numbers, levels, nil)
		must(b, err)
		column, err = group.NextColumn()
		must(b, err)
		_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch(values, levels, nil)
		must(b, err)
		must(b, group.Close())
	}
	must(b, writer.Close())
	must(b, buffered.Flush())
	must(b, out.Close())
}
