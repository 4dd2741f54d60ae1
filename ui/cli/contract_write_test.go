package cli_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func writeProjectFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// lakeProject makes a files source whose one file has also been loaded, and returns its sqlload.toml.
func lakeProject(t testing.TB) string {
	dir := t.TempDir()
	path := filepath.Join(dir, "sqlload.toml")
	loaded := filepath.Join(dir, "lake/drop/drop/n=0/part-a-0.parquet")
	writeProjectFile(t, path, `connections.lake = { kind = "filesystem", root = "lake" }
targets.files = { connection = "lake", path = "{source}/{table}/n={cursor}" }
sources.drop = { kind = "files", connection = "lake", path = "drop/drop/n=0" }
`)
	writeProjectFile(t, loaded, "")
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err == nil {
		defer db.Close()
		_, err = db.Exec(fmt.Sprintf("COPY (SELECT range id, md5(range::text) a, md5(a) b, 1.5 c, "+
			"current_date d FROM range(30000)) TO '%s'", loaded))
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKillingAContractWriteLeavesTheOldFileOrTheNew(t *testing.T) {
	path := lakeProject(t)
	project, _ := os.ReadFile(path)
	old := string(project) + strings.Repeat("# a long file takes a while to write\n", 200_000)
	// write returns the file, after killing the command as soon as the folder shows that it is writing.
	write := func(kill bool) string {
		writeProjectFile(t, path, old)
		before, _ := os.ReadDir(filepath.Dir(path))
		cmd := exec.CommandContext(t.Context(), builtBinary(t), "contract", "generate", "--write", "-c", path)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for kill && len(ended) == 0 {
			now, _ := os.ReadDir(filepath.Dir(path))
			if info, err := os.Stat(path); err != nil || info.Size() != int64(len(old)) || len(now) != len(before) {
				_ = cmd.Process.Kill()
			}
		}
		<-ended
		text, _ := os.ReadFile(path)
		return string(text)
	}
	edited := write(false)
	if !strings.Contains(edited, `id = "int"`) {
		t.Fatal("nothing was written")
	}
	for range 3 {
		if got := write(true); got != old && got != edited {
			t.Fatalf("%d bytes are left of %d", len(got), len(old))
		}
	}
}
