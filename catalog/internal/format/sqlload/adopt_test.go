package sqlload

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/contract"
)

// A warehouse is a source and a target that hold the same tables.
type warehouse map[string]model.Schema

func (w warehouse) List(sources []*contract.Source) []contract.Listing {
	var tables []model.Table
	for name, schema := range w {
		// The source still has a column that the target has lost.
		tables = append(tables, model.Table{
			Name:    model.TableName{"public", name},
			Comment: "It's \"${ALL}\"\n\\",
			Schema:  append(model.Schema{{Name: "lost"}}, schema...),
		})
	}
	return slices.Repeat([]contract.Listing{{Tables: tables}}, len(sources))
}

func (w warehouse) Read(relations []contract.Relation) (lives []contract.Live) {
	for _, relation := range relations {
		lives = append(lives, contract.Live{Schema: w[strings.TrimPrefix(relation.Table[1], "app__")]})
	}
	return lives
}

var (
	columnNames = []string{"id", "Net %", "a.b", `say "it's"`, `back\slash`, "größe", "columns", "1", "tab\there"}
	// Each native type has a declaration that agrees with it.
	agreeing = map[string]string{
		"INTEGER":           "BIGINT",
		"VARCHAR":           "varchar(9)",
		"DECIMAL(9,2)":      "numeric(9, 2)",
		`ENUM('a', '${b}')`: "",
	}
	natives = []string{"INTEGER", "VARCHAR", "DECIMAL(9,2)", `ENUM('a', '${b}')`}
)

// randomProject also says whether adopting it only adds.
func randomProject(r *rand.Rand) (text string, w warehouse, onlyAdds bool) {
	w, onlyAdds = warehouse{}, true
	var entries []field
	for _, name := range []string{"a", "b", "c"}[:1+r.IntN(3)] {
		var columns []field
		for _, at := range r.Perm(len(columnNames))[:1+r.IntN(4)] {
			column := model.Column{Name: columnNames[at], Native: pick(r, natives...)}
			if written := pick(r, "", "", agreeing[column.Native], agreeing[column.Native], "uuid"); written != "" {
				columns = append(columns, field{key: column.Name, value: written})
				onlyAdds = onlyAdds && written != "uuid"
			}
			w[name] = append(w[name], column)
		}
		if r.IntN(4) == 0 {
			columns = slices.Insert(columns, r.IntN(len(columns)+1), field{key: "lost", value: "date"})
			onlyAdds = false
		}
		entry := []field{
			{key: "description", value: "Kept."},
			tableOf("checks", field{key: "not_null", value: "[\n'id']"}),
		}
		if len(columns) > 0 || r.IntN(2) == 0 {
			entry = slices.Insert(entry, r.IntN(3), tableOf("columns", columns...))
		} else if r.IntN(2) == 0 {
			continue
		}
		entries = append(entries, tableOf("public."+name, entry...))
	}
	source := []field{
		{key: "kind", value: "duckdb"},
		{key: "connection", value: "db"},
		{key: "include", value: `["*"]`},
		{key: "contract", value: "enforced"},
	}
	if len(entries) > 0 || r.IntN(2) == 0 {
		source = slices.Insert(source, r.IntN(5), tableOf("tables", entries...))
	}
	top := []field{
		tableOf("connections",
			tableOf("db", field{key: "kind", value: "duckdb"}, field{key: "database", value: ":memory:"})),
		tableOf("targets",
			tableOf("t", field{key: "connection", value: "db"}, field{key: "loader_schema", value: "raw"})),
	}
	return (&speller{Rand: r}).file(slices.Insert(top, r.IntN(3),
		tableOf("sources", tableOf("app", source...)))...), w, onlyAdds
}

func projectFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "sqlload.toml")
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

// generate is `contract generate --overwrite`, short of the write.
func generate(t *testing.T, path string, w warehouse) (contract.Report, Edit) {
	t.Helper()
	file, err := Load(path, WorkingFolder)
	if err != nil {
		t.Fatal(err)
	}
	report, err := contract.Compare(file.Project, contract.Options{Propose: true, Overwrite: true}, w)
	if err != nil {
		t.Fatal(err)
	}
	edit, err := file.Adopt(report)
	if err != nil {
		t.Fatalf("%v\n%s", err, file.doc.Bytes())
	}
	return report, edit
}

func isSubsequence(short, long string) bool {
	for i := range len(long) {
		if short != "" && short[0] == long[i] {
			short = short[1:]
		}
	}
	return short == ""
}

// staleValue matches, generously, all that an edit of a random project may delete.
var staleValue = regexp.MustCompile(`(?m)^.*\blost"?\s*=\s*["']+date["']+( # at the end)?\r?(\n|$)|[^{,\n]*\blost"?\s*=\s*["']+date["']+,?\r?\n?|["']+uuid["']+|[ ,]`)

func TestAdoptingAnySpellingSettlesItAndKeepsTheRest(t *testing.T) {
	path := projectFile(t, "")
	for seed := range uint64(600) {
		before, w, onlyAdds := randomProject(rand.New(rand.NewPCG(seed, 1)))
		if err := os.WriteFile(path, []byte(before), 0); err != nil {
			t.Fatal(err)
		}
		_, edit := generate(t, path, w)
		after := string(edit.doc.Bytes())
		if err := os.WriteFile(path, []byte(after), 0); err != nil {
			t.Fatal(err)
		}
		report, again := generate(t, path, w)
		kept := before
		if !onlyAdds {
			kept = staleValue.ReplaceAllString(before, "")
		}
		for fault, found := range map[string]bool{
			"differences remain": report.ExitCode() != 0 || edit.Report.ExitCode() != 0 ||
				len(report.Tables) != len(w),
			"a second write changes it": again.doc != again.file.doc,
			"other bytes were changed":  !isSubsequence(kept, after),
			"a comment was lost":        strings.Count(before, "# note") != strings.Count(after, "# note"),
			"the line endings are mixed": strings.Contains(before, "\r\n") &&
				strings.Count(after, "\n") != strings.Count(after, "\r\n"),
		} {
			if found {
				t.Fatalf("seed %d: %s\n%s\n-- became --\n%s\n%+v", seed, fault, before, after, report)
			}
		}
	}
}

const smallProject = `targets.t = { connection = "db", loader_schema = "raw" }
[sources.app]
kind = "postgres"
connection = "db"
include = ["*"]
[connections.db]
kind = "postgres"
password = "hunter2"
`

var oneTable = warehouse{"a": {{Name: "id", Native: "integer"}}}

func TestWriteIsRefusedIfTheFileChanged(t *testing.T) {
	path := projectFile(t, smallProject)
	_, edit := generate(t, path, oneTable)
	if err := os.WriteFile(path, []byte(smallProject+"# mine\n"), 0); err != nil {
		t.Fatal(err)
	}
	err := edit.Write()
	if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(),
		"changed while contract generate ran") || !strings.HasSuffix(string(now), "# mine\n") {
		t.Errorf("got %v, and the file is\n%s", err, now)
	}
}

func TestWriteKeepsALinkAndPermissions(t *testing.T) {
	target, link := projectFile(t, smallProject), filepath.Join(t.TempDir(), "link.toml")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	_, edit := generate(t, link, oneTable)
	if err := edit.Write(); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(target)
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o640 ||
		!strings.Contains(string(written), `description = "It's \"$${ALL}\"\n\\"`) {
		t.Errorf("mode %s:\n%s", info.Mode(), written)
	}
}

func TestDiffShowsNoSecretAsContext(t *testing.T) {
	_, edit := generate(t, projectFile(t, smallProject), oneTable)
	if diff := edit.Diff(); strings.Contains(diff, "hunter2") ||
		!strings.Contains(diff, "+id = \"int\"\n [connections.db]") {
		t.Error(diff)
	}
}
