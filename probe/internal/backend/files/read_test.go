package files_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/testkit/drivertest"
)

// A readCase is a file, and its schema and distinct rows or else its error.
type readCase struct {
	text    string
	options options
	key     string

	loose bool

	want, note, err string
	// losses has the column and count of each, as in "fee 2".
	losses string
}

func (c readCase) check(t *testing.T, format model.Format) {
	t.Helper()
	c.checkSource(t, sourceOf(format, write(t, filepath.Join(t.TempDir(), "data."+string(format)), c.text), c.options))
}

func (c readCase) checkSource(t *testing.T, source model.Source) {
	t.Helper()
	engine := newEngine(t)
	relation, err := attachAs(t, engine, driver.AttachRequest{Source: source, LooseFiles: c.loose}, c.key)
	if c.err != "" {
		if err == nil || !strings.Contains(err.Error(), c.err) {
			t.Errorf("got the error %v, want %q", err, c.err)
		}
		return
	}
	must(t, err)
	got := append([]string{relation.Schema().String()}, slices.Compact(rowsOf(t, engine, relation))...)
	if joined := strings.Join(got, " | "); joined != c.want {
		t.Errorf("got  %s\nwant %s", joined, c.want)
	}
	if notes := strings.Join(relation.Notes, "\n"); !strings.Contains(notes, c.note) {
		t.Errorf("the notes are %q, want %q", notes, c.note)
	}
	var losses []string
	for _, loss := range relation.Losses {
		losses = append(losses, fmt.Sprint(loss.Column, " ", loss.Count))
	}
	if got := strings.Join(losses, ", "); got != c.losses {
		t.Errorf("the losses are %v, want %q", relation.Losses, c.losses)
	}
}

func attach(t testing.TB, source model.Source, key string) (*embedded.Engine, embedded.Relation, error) {
	t.Helper()
	engine := newEngine(t)
	relation, err := attachTo(t, engine, source, key)
	return engine, relation, err
}

func attachTo(t testing.TB, engine *embedded.Engine, source model.Source, key string) (embedded.Relation, error) {
	return attachAs(t, engine, driver.AttachRequest{Source: source}, key)
}

func attachAs(t testing.TB, engine *embedded.Engine, req driver.AttachRequest, key string) (embedded.Relation, error) {
	req.Progress = func(int64) {}
	if key != "" {
		req.HasKeys = func(header []string) bool { return slices.Contains(header, key) }
	}
	conn, err := openerOf(req.Source)(t.Context(), req.Source.Connection)
	if err != nil {
		return embedded.Relation{}, err
	}
	return conn.(driver.RowSource).Attach(t.Context(), engine, req)
}

func openerOf(source model.Source) driver.Opener {
	if source.Connection.Engine.Traits().IsCatalog {
		return files.OpenCatalog
	}
	return files.Open
}

// rowsOf spells each row, in order of value, after checking that it is stored as its types say.
func rowsOf(t testing.TB, engine *embedded.Engine, relation embedded.Relation) []string {
	t.Helper()
	if len(relation.Columns) == 0 {
		return nil
	}
	var cells, order []string
	for _, column := range relation.Columns {
		stored := fmt.Sprintf("typeof(%s) = typeof(NULL::%s)", column.SQL, embedded.StorageType(column.Type))
		cells = append(cells, fmt.Sprintf("if(%s, coalesce((%s)::VARCHAR, '∅'), error('stored as another type'))",
			stored, column.SQL))
		order = append(order, "("+column.SQL+")")
	}
	rows := query(t, engine, fmt.Sprintf("SELECT concat_ws(', ', %s) FROM %s ORDER BY %s",
		strings.Join(cells, ", "), relation.From, strings.Join(order, ", ")))
	if int64(len(rows)) != relation.Rows {
		t.Errorf("there are %d rows, but the relation claims %d", len(rows), relation.Rows)
	}
	return rows
}

func query(t testing.TB, engine *embedded.Engine, sql string) (values []string) {
	t.Helper()
	rows, err := engine.DB.QueryContext(t.Context(), sql)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		must(t, rows.Scan(&values[len(values)-1]))
	}
	must(t, rows.Err())
	return values
}

func checkRecorded(t *testing.T, source model.Source, want string) {
	t.Helper()
	schema := drivertest.Schema(t, openerOf(source), source, model.OwnReading)
	drivertest.CheckRecordable(t, schema)
	if schema.String() != want {
		t.Errorf("recorded as %s, want %s", schema, want)
	}
}

// checkSameRows reads two sources, whose columns pair by name if they have the same ones.
func checkSameRows(t *testing.T, engine *embedded.Engine, source, expected model.Source) {
	t.Helper()
	got, err := attachTo(t, engine, source, "")
	must(t, err)
	want, err := attachTo(t, engine, expected, "")
	must(t, err)
	if names := got.Schema().Names(); !slices.ContainsFunc(want.Columns, func(c embedded.Column) bool {
		return !slices.Contains(names, c.Name)
	}) {
		slices.SortFunc(want.Columns, func(a, b embedded.Column) int {
			return slices.Index(names, a.Name) - slices.Index(names, b.Name)
		})
	}
	gotRows := slices.Sorted(slices.Values(rowsOf(t, engine, got)))
	wantRows := slices.Sorted(slices.Values(rowsOf(t, engine, want)))
	if !slices.Equal(gotRows, wantRows) {
		t.Errorf("%s has\n%.1500s\nbut %s has\n%.1500s",
			source, strings.Join(gotRows, "\n"), expected, strings.Join(wantRows, "\n"))
	}
}

func newEngine(t testing.TB) *embedded.Engine {
	t.Helper()
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	must(t, err)
	t.Cleanup(func() { engine.Close() })
	return engine
}
