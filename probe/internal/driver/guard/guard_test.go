package guard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver/guard"
)

// makeTree fills the working folder. "a -> b" is a symbolic link, and "a = b" a hard one.
func makeTree(t *testing.T, entries ...string) {
	t.Helper()
	for _, entry := range entries {
		fields := strings.Fields(entry)
		err := os.MkdirAll(filepath.Dir(fields[0]), 0o777)
		switch {
		case err != nil:
		case len(fields) == 1:
			err = os.WriteFile(entry, []byte("id\n1\n"), 0o666)
		case fields[1] == "->":
			err = os.Symlink(fields[2], fields[0])
		default:
			err = os.Link(fields[2], fields[0])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func files(path string, format model.Format) model.Source {
	return model.Source{Connection: model.Connection{Engine: model.Files}, Paths: []string{path}, Format: format}
}

func database(engine model.Engine, file, query string) model.Source {
	params := map[string]string{"database": file}
	return model.Source{Connection: model.Connection{Engine: engine, Params: params}, Query: query}
}

func TestOutputsStayOutOfSources(t *testing.T) {
	t.Chdir(t.TempDir())
	makeTree(t,
		"a.csv", "soft.csv -> a.csv", "hard.csv = a.csv", "odd[1].csv",
		"exports/first.csv", "exports/2024/added_rows.csv", "alias -> exports", "twin.csv = exports/first.csv",
		"exports/more -> ../elsewhere", "elsewhere/b.csv", "exports/next.csv -> ../later/next.csv",
		"exports/2024/up -> ..", "parts/part-0", "deep/inner/x", "jump -> deep/inner",
		"db/shop.sqlite", "shop.link -> db/shop.sqlite", "w.duckdb",
		"lake/_delta_log/0.json", "ice/metadata/v1.metadata.json",
	)
	for _, c := range []struct {
		source           model.Source
		refused, allowed string
	}{
		{files("a.csv", model.FormatCSV), "a.csv ./exports/../a.csv soft.csv hard.csv", "b.csv a.csv.html /dev/null"},
		{files("soft.csv", model.FormatCSV), "a.csv", "exports/a.csv"},
		{files("odd[1].csv", model.FormatCSV), "odd[1].csv", "odd1.csv"},
		{files("absent.csv", model.FormatCSV), "absent.csv absent.csv/r.xml", "r.xml"},
		{
			files("exports", model.FormatCSV),
			"exports/2024/added_rows.csv exports/new/x.csv alias/x.csv exports/known.json exports/x twin.csv " +
				"elsewhere/c.csv later/next.csv exports/_delta_log/0.json exports/_k=1/x.csv",
			"exports2/x.csv exports/_diffs/x.csv exports/.out/x.csv exports/report.html later/other.csv",
		},
		{files("parts", model.FormatCSV), "parts/report.html", "parts/_report.html"},
		{files("deep", model.FormatCSV), "jump/../y.csv jump/y.csv", "y.csv"},
		{files("exports/*.csv", model.FormatCSV), "exports/x.csv alias/_x.csv", "exports/d/x.csv exports/x.parquet"},
		{files("**/*.csv", model.FormatCSV), "out/new/x.csv .hidden/x.csv", "out/x.parquet"},
		{files("e*/m*/*.csv", model.FormatCSV), "elsewhere/x.csv empty/made/x.csv", "exports/x.csv"},
		{files("lake", model.FormatDelta), "lake/_delta_log/1.json lake/_out/r.html", "lake.html"},
		{files("ice/metadata/v1.metadata.json", model.FormatIceberg), "ice/data/x.parquet", "x.parquet"},
		{
			database(model.SQLite, "shop.link", ""),
			"db/shop.sqlite db/shop.sqlite-wal db/shop.sqlite-journal shop.link-shm", "db/shop.sqlite.html",
		},
		{
			database(model.DuckDB, "w.duckdb", `SELECT '*', '.', 'x.y' FROM 'elsewhere/*.csv', "a.csv"`),
			"w.duckdb.wal w.duckdb.tmp/x elsewhere/x.csv a.csv", "x.y x.csv",
		},
	} {
		for path := range strings.FieldsSeq(c.refused) {
			if guard.Check(t.Context(), []string{path}, c.source) == nil {
				t.Errorf("%s may be written, and %s reads it", path, c.source)
			}
		}
		for path := range strings.FieldsSeq(c.allowed) {
			if err := guard.Check(t.Context(), []string{path}, c.source); err != nil {
				t.Errorf("beside %s: %v", c.source, err)
			}
		}
	}
}

func TestDuckDBNamesFilesInManyWays(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	makeTree(t, "a.csv", "b.csv")
	filtered := database(model.DuckDB, "w.duckdb", "")
	filtered.Where = "id IN (SELECT id FROM 'a.csv')"
	sources := []model.Source{filtered}
	for _, query := range []string{
		"FROM a.csv", "FROM read_csv($$a.csv$$)", "FROM read_csv($f$a.*$f$)", "FROM '~/a.csv'",
		"FROM 'file://" + dir + "/a.csv'", "/* it's not 'b.csv' */ FROM 'a.csv'", "-- it's\nFROM 'a.csv'",
	} {
		sources = append(sources, database(model.DuckDB, "w.duckdb", query))
	}
	for _, source := range sources {
		if guard.Check(t.Context(), []string{"a.csv"}, source) == nil {
			t.Errorf("a.csv may be written, and %s%s reads it", source.Query, source.Where)
		}
		if err := guard.Check(t.Context(), []string{"b.csv"}, source); err != nil {
			t.Errorf("beside %s%s: %v", source.Query, source.Where, err)
		}
	}
}

func TestEachRunRemembersItsOwnSources(t *testing.T) {
	t.Chdir(t.TempDir())
	run := guard.Start(t.Context())
	guard.Protect(run, files("exports", model.FormatCSV))
	outputs := []string{"fine.csv", "exports/x.csv"}
	if err := guard.Check(run, outputs); err == nil || !strings.HasPrefix(err.Error(), "exports/x.csv would become") {
		t.Errorf("got %v", err)
	}
	if err := guard.Check(guard.Start(run), outputs); err != nil {
		t.Error(err)
	}
}
