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

// copyRows keeps the rows at some positions of each row group, or all of them.
func copyRows(from parquetfile.File, path string, positions func(group int) []int) error {
	side, err := parquetfile.NewSide([]parquetfile.File{from}, nil, path)
	if err != nil {
		return err
	}
	group := -1
	for part := range side.Stream {
		group++
		for batch, err := range part(positions(group)) {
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

// every chooses the middle row of each so many in a file.
func every(step int64, footer *metadata.FileMetaData) func(group int) []int {
	return func(group int) []int {
		if step == 1 {
			return nil
		}
		positions, start := []int{}, int64(0)
		for _, earlier := range footer.RowGroups[:group] {
			start += earlier.NumRows
		}
		for row := range footer.RowGroups[group].NumRows {
			if (start+row)%step == step/2 {
				positions = append(positions, int(row))
			}
		}
		return positions
	}
}

// The files come from many writers. A fault is allowed, since the engine then reads the file itself.
func TestTheEngineReadsACopyAsItReadsTheFile(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Need(t, "DRIFTLINE_TEST_SHARED"), "public/parquet-testing/*.parquet"))
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	rowsOf := func(path, condition string) (rows string, _ error) {
		const query = "SELECT coalesce(string_agg(r, chr(10) ORDER BY r), '') FROM (SELECT concat_ws('|', *COLUMNS(*)) AS r " +
			"FROM (SELECT typeof(COLUMNS(*)) || coalesce(COLUMNS(*)::VARCHAR, '?') FROM %s WHERE %s))"
		err := engine.DB.QueryRowContext(t.Context(), fmt.Sprintf(query, embedded.Literal(path), condition)).Scan(&rows)
		return rows, err
	}
	copied := 0
	for _, path := range paths {
		footer, err := footerOf(path)
		if err != nil || !parquetfile.CanRead(footer) || footer.KeyValueMetadata().FindValue("geo") != nil {
			continue
		}
		open := func() (parquetfile.Reader, error) { return os.Open(path) }
		for _, step := range []int64{1, 2, 7, 1001} {
			copyPath := engine.TempPath(".parquet")
			if err := copyRows(parquetfile.File{Footer: footer, Open: open}, copyPath, every(step, footer)); err != nil {
				t.Logf("%s: %v", filepath.Base(path), err)
				break
			}
			want, unreadable := rowsOf(path, fmt.Sprintf("file_row_number %% %d = %d", step, step/2))
			if unreadable != nil {
				break
			}
			if got, err := rowsOf(copyPath, "true"); got != want || err != nil {
				t.Errorf("%s, one row in %d: got %.300s, %v; want %.300s", filepath.Base(path), step, got, err, want)
			}
			copied++
		}
	}
	if t.Logf("made %d copies", copied); copied < 40 {
		t.Error("that is too few")
	}
}
