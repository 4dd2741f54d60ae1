package catalog

import (
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"
)

func mustDo(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestUndoingAnEditLeavesNoTrace(t *testing.T) {
	t.Chdir(t.TempDir())
	mustDo(t, os.WriteFile("old.yaml", []byte("a"), 0o600))
	project := Project{Root: "."}
	undo, err := project.Apply(Edit{
		{Path: "old.yaml", Before: []byte("a"), After: []byte("b")}, {Path: "x/y/new.yaml", After: []byte("c")},
	})
	mustDo(t, err)
	wantContent(t, "old.yaml", "b")
	wantContent(t, "x/y/new.yaml", "c")
	_, err = project.Apply(undo)
	mustDo(t, err)
	wantContent(t, "old.yaml", "a")
	files, _ := os.ReadDir(".")
	if info, _ := files[0].Info(); len(files) != 1 || info.Mode().Perm() != 0o600 {
		t.Errorf("left %v, with mode %v", files, info.Mode())
	}
}

func TestAnEditWritesAllOfItsOwnFilesOrNone(t *testing.T) {
	outside := t.TempDir()
	t.Chdir(t.TempDir())
	mustDo(t, os.WriteFile(outside+"/theirs", []byte("a"), 0o666), os.WriteFile("ours", []byte("a"), 0o666),
		os.WriteFile("locked", []byte("a"), 0o444), os.MkdirAll("cat/entries", 0o777),
		os.WriteFile("cat/catalog.yaml", []byte("a"), 0o666), os.Symlink(outside+"/theirs", "link"),
		os.Symlink(outside, "folder"), os.Symlink(outside+"/nothing", "dangling"), os.Symlink("cat", "alias"))
	for _, c := range []struct{ path, before, want string }{
		{"link", "a", "outside the project"},
		{"folder/new/file", "", "outside the project"},
		{"../file", "", "outside the project"},
		{"dangling", "", "no such file"},
		{"alias/entries/new", "", "xorq catalog"},
		{".git/config", "", "belongs to git"},
		{"locked", "a", "read-only"},
		{"ours", "earlier", "changed meanwhile"},
		{"ours", "", "created meanwhile"},
		{"gone", "a", "deleted meanwhile"},
		{"first", "", "created meanwhile"}, // which shows only once the first file is written
	} {
		change := Change{Path: c.path, After: []byte("b")}
		if c.before != "" {
			change.Before = []byte(c.before)
		}
		_, err := Project{Root: "."}.Apply(Edit{{Path: "first", After: []byte("b")}, change})
		if err == nil || !strings.Contains(err.Error(), c.want) || exists("first") {
			t.Errorf("%s: got %v, want %s and nothing written", c.path, err, c.want)
		}
	}
	wantContent(t, outside+"/theirs", "a")
	wantContent(t, "ours", "a")
}

func TestADiffShowsNoSecret(t *testing.T) {
	for path, texts := range map[string][]string{
		"a.yaml": {
			"source:\n  password: hunter2\n",
			"source: {type: snowflake, password: 'hunter2', table: t}\n",
			"source:\n  password: \"hunter\\x32\"\n",
			"source:\n  private_key: |\n    hunter2\n    hunter2\n  table: t\n",
			"source:\n  password: hunter\n    hunter2\n",
			"source:\n  password:\n    hunter2\n",
			"source:\n  storage_options: {account_key: hunter2}\n",
			"source:\n  password: ${PASSWORD:-hunter2}\n",
			"x: &p hunter2\nsource: {password: *p}\n",
			"source: {uri: 'postgres://app:hunter2@db/shop'}\n",
			"source: {uri: 'postgres://app:hunter 2@db/shop'}\n",
			"source: {uri: 'postgres://app:hunter/2@db/shop'}\n",
			"source: {uri: 'host=db password=hunter2'}\n",
			"source: {path: 'https://host/a.csv?sig=hunter2'}\n",
			"# password: hunter2\n",
			"source: [\n  password: hunter2\n",
		},
		"a.toml": {
			"[connections.a]\npassword = 'hunter2'\n",
			"connections.a = { key = \"hunter2\", host = 'db' }\n",
			"[connections.a]\nprivate_key = '''\nhunter2\nhunter2'''\nhost = 'db'\n",
			"[sources.a]\nmask_key = 'hunter2'\n",
		},
	} {
		for _, text := range texts {
			diff := Edit{{Path: path, After: []byte(text)}, {Path: path, Before: []byte(text)}}.Diff()
			if strings.Contains(diff, "hunter") || !strings.Contains(diff, "***") {
				t.Errorf("%q shows as:\n%s", text, diff)
			}
		}
	}
}

func TestADiffHidesNothingElse(t *testing.T) {
	const text = "source: {uri: 'postgres://app:${PW}@db:5432/shop', password: '${PW}'}\n" +
		"primary_keys: [id]\ncolumns:\n  password: string\n  api_key: int64\nsource.shop.app.users: {token: string}\n"
	if diff := (Edit{{Path: "a.yaml", After: []byte(text)}}).Diff(); strings.Contains(diff, "***") {
		t.Error(diff)
	}
}

func TestADiffIsTheEdit(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n"}), 1, 40)
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		body := func(diff string) (kept []string) {
			for line := range strings.Lines(diff) {
				if line[0] != '@' {
					kept = append(kept, line)
				}
			}
			return kept
		}
		got := Edit{{Path: "f", Before: []byte(before), After: []byte(after)}}.Diff()
		if want := udiff.Unified("f", "f", before, after); strings.Join(body(got), "") != strings.Join(body(want), "") {
			t.Fatalf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
