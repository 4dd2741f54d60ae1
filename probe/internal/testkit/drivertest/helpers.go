package drivertest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// Connect opens a connection for the rest of the test.
func Connect(t testing.TB, open driver.Opener, connection model.Connection) driver.Conn {
	t.Helper()
	conn, err := open(t.Context(), connection)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return conn
}

// Answers probes requests on the connection of the first. A failure to connect answers them all.
func Answers(t testing.TB, open driver.Opener, reqs ...model.Request) []driver.Answer {
	t.Helper()
	conn, err := open(t.Context(), reqs[0].Source.Connection)
	if err != nil {
		return driver.AnswerAll(len(reqs), err)
	}
	defer conn.Close()
	answers := conn.Schemas(t.Context(), reqs)
	if len(answers) != len(reqs) {
		t.Fatalf("%d answers to %d requests", len(answers), len(reqs))
	}
	return answers
}

// Schema probes a source that must have one.
func Schema(t testing.TB, open driver.Opener, source model.Source, reading model.Reading) model.Schema {
	t.Helper()
	answer := Answers(t, open, model.Request{Source: source, Reading: reading})[0]
	if answer.Err != nil {
		t.Fatal(answer.Err)
	}
	return answer.Schema
}

// CheckRecordable checks that each type reads back as it was written, without
// which an untouched source would differ from its record.
func CheckRecordable(t testing.TB, schema model.Schema) {
	t.Helper()
	for _, column := range schema {
		text, _ := column.Type.MarshalText()
		if read, err := model.ParseType(string(text)); err != nil || !read.Equal(column.Type) {
			t.Errorf("%s is recorded as %s, which reads back as %s, %v", column.Native, text, read, err)
		}
	}
}

// CheckFault checks what an error proves, and that its class or message holds some text.
func CheckFault(t testing.TB, err error, verdict model.Verdict, text string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %s", verdict)
	}
	if fault := driver.FaultOf(err, model.Source{}); fault.Verdict != verdict ||
		!strings.Contains(fault.Class+": "+fault.Message, text) {
		t.Errorf("got %s, %s: %s; want %s and %q", fault.Verdict, fault.Class, fault.Message, verdict, text)
	}
}

// Null stands for NULL among [Rows.Values].
const Null = "∅"

// Rows is a source as the engine sees it.
type Rows struct {
	embedded.Relation
	// Values holds what is stored, as DuckDB's text, in the order of the first column.
	Values [][]string
}

// Read attaches a source to an engine of its own.
func Read(t testing.TB, open driver.Opener, source model.Source) (Rows, error) {
	t.Helper()
	return attach(t.Context(), t, open, driver.AttachRequest{Source: source})
}

func attach(ctx context.Context, t testing.TB, open driver.Opener, req driver.AttachRequest) (got Rows, err error) {
	t.Helper()
	conn, err := open(ctx, req.Source.Connection)
	if err != nil {
		return got, err
	}
	defer conn.Close()
	engine, err := embedded.Open(ctx, embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	if req.Progress == nil {
		req.Progress = func(int64) {}
	}
	if got.Relation, err = conn.(driver.RowSource).Attach(ctx, engine, req); err != nil || len(got.Columns) == 0 {
		return got, err
	}
	var cells []string
	for _, column := range got.Columns {
		cells = append(cells, fmt.Sprintf("coalesce(CAST(CAST(%s AS %s) AS VARCHAR), '%s')",
			column.SQL, embedded.StorageType(column.Type), Null))
	}
	rows, err := engine.DB.QueryContext(t.Context(), fmt.Sprintf("SELECT %s FROM %s ORDER BY (%s)",
		strings.Join(cells, ", "), got.From, got.Columns[0].SQL))
	if err != nil {
		return got, err
	}
	defer rows.Close()
	for rows.Next() {
		row, fields := make([]string, len(cells)), make([]any, len(cells))
		for i := range row {
			fields[i] = &row[i]
		}
		if err := rows.Scan(fields...); err != nil {
			return got, err
		}
		got.Values = append(got.Values, row)
	}
	return got, rows.Err()
}

// Unchanged fails the test if, by its end, a file under dir was created, removed or written.
func Unchanged(t testing.TB, dir string) {
	t.Helper()
	before := Fingerprint(t, dir)
	t.Cleanup(func() {
		if after := Fingerprint(t, dir); !maps.Equal(before, after) {
			t.Errorf("reading changed the source's folder:\nbefore %v\nafter  %v", before, after)
		}
	})
}

// Fingerprint gives the time and content of everything under dir, by relative
// path. A folder's time betrays a file that came and went.
func Fingerprint(t testing.TB, dir string) map[string]string {
	t.Helper()
	prints := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		var content []byte
		if err == nil && info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		}
		if err == nil {
			prints["."+strings.TrimPrefix(path, dir)] = fmt.Sprintf("%d %.8x",
				info.ModTime().UnixNano(), sha256.Sum256(content))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return prints
}
