package parquetfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/parquetfile"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/testkit/testenv"
)

func footerOf(path string) (_ *metadata.FileMetaData, err error) {
	defer arrowrows.Recover(&err)
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, err
	}
	return reader.MetaData(), reader.Close()
}

// copyAll keeps every row of a file.
func copyAll(from parquetfile.File, path string) error {
	side, err := parquetfile.NewSide([]parquetfile.File{from}, nil, path)
	if err != nil {
		return err
	}
	for part := range side.Stream {
		for batch, err := range part {
			if err == nil {
				err = batch.Keep(slices.Repeat([]bool{true}, batch.Len()))
			}
			if err != nil {
				return err
			}
			batch.Release()
		}
	}
	_, err = side.Close()
	return err
}

// The files come from many writers. A fault is allowed, since the engine then reads the file itself.
func TestTheEngineReadsACopyAsItReadsTheFile(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Need(t, "DRIFTLINE_TEST_SHARED"), "public/parquet-testing/*.parquet"))
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	rowsOf := func(path string) (rows string, _ error) {
		const query = "SELECT coalesce(string_agg(r, chr(10) ORDER BY r), '') FROM " +
			"(SELECT concat_ws('|', *COLUMNS(*)) AS r FROM (SELECT typeof(COLUMNS(*)) || coalesce(COLUMNS(*)::VARCHAR, '?') FROM %s))"
		err := engine.DB.QueryRowContext(t.Context(), fmt.Sprintf(query, embedded.Literal(path))).Scan(&rows)
		return rows, err
	}
	copied := 0
	for _, path := range paths {
		footer, err := footerOf(path)
		copyPath := engine.TempPath(".parquet")
		if err != nil || !parquetfile.CanRead(footer) || footer.KeyValueMetadata().FindValue("geo") != nil {
			continue
		}
		open := func() (parquetfile.Reader, error) { return os.Open(path) }
		if err := copyAll(parquetfile.File{Footer: footer, Open: open}, copyPath); err != nil {
			t.Logf("%s: %v", filepath.Base(path), err)
			continue
		}
		want, unreadable := rowsOf(path)
		if unreadable != nil {
			continue
		}
		if got, err := rowsOf(copyPath); got != want || err != nil {
			t.Errorf("%s: got %.300s, %v; want %.300s", filepath.Base(path), got, err, want)
		}
		copied++
	}
	if t.Logf("copied %d files", copied); copied < 10 {
		t.Error("that is too few")
	}
}
