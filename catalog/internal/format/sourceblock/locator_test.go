package sourceblock

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func inFolderOfSamples(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"shop":                         "SQLite format 3\x00",
		"50%#1.db":                     "SQLite format 3\x00",
		"a/duck.db":                    "checksumDUCK\x40\x00\x00\x00",
		"ducks.db":                     "id,name,DUCKS,geese\n",
		"run#2.csv":                    "",
		"events/day=1/part.parquet":    "",
		"events/_meta.json":            "",
		"tabs/a.tsv.gz":                "",
		"mixed/a.csv":                  "",
		"mixed/b.json":                 "",
		"lake/_delta_log/0.json":       "",
		"ice/metadata/1.metadata.json": "",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLocatorsSurviveBeingStored(t *testing.T) {
	inFolderOfSamples(t)
	for _, c := range [][2]string{
		{"no", "file no csv"},
		{"run#2.csv", "file run#2.csv csv"},
		{"run#*.csv", "file run#*.csv csv"},
		{"ducks.db", "file ducks.db csv"},
		{"x.TSV", "file x.TSV csv [separator: ]"},
		{"x.txt#ndjson", "file x.txt ndjson"},
		{"book.xlsx#2031", "file book.xlsx excel [sheet_name:2031]"},
		{"events/", "file events/ parquet"},
		{"events/*/*", "file events/*/* parquet"},
		{"tabs", "file tabs csv [separator: ]"},
		{"mixed#json", "file mixed json"},
		{"lake", "file lake delta"},
		{"ice/", "file ice/ iceberg"},
		{"s3://b/events", "file [host:s3://b] s3://b/events parquet"},
		{"s3://b/events#delta", "file [host:s3://b] s3://b/events delta"},
		{"shop#order items", "sqlite [database:shop] order items"},
		{`shop#"a#b.${A}"`, `sqlite [database:shop] "a#b.a"`},
		{"50%#1.db#t", "sqlite [database:50%#1.db] t"},
		{"gone.sqlite#t", "sqlite [database:gone.sqlite] t"},
		{"${A}/duck.db#main.t", "duckdb [database:a/duck.db] main.t"},
		{"${URL}#${NO:-t}", "postgres [database:shop host:db password:hunter2 user:app] t"},
		{`postgres://app:${PW}@db#s."a#@b"`, `postgres [host:db password:hunter2 user:app] s."a#@b"`},
	} {
		locator, err := Parse(c[0], testEnv)
		if err != nil || spell(locator.Source) != c[1] {
			t.Errorf("%s\n is %s, %v\nwant %s", c[0], spell(locator.Source), err, c[1])
			continue
		}
		stored, _ := yaml.Marshal(locator.Block.Node)
		again, err := blockOf(t, string(stored)).Source(testEnv)
		if err != nil || again.Key() != locator.Source.Key() || strings.Contains(string(stored), "hunter2") ||
			locator.Block.HasLiteralSecret() {
			t.Errorf("%s is stored as\n%swhich is %s, %v", c[0], stored, spell(again), err)
		}
	}
}

func TestEveryTable(t *testing.T) {
	for text, schema := range map[string]string{
		"a.sqlite#*":             "",
		"postgres://db#public.*": "public",
		`postgres://db#"a.b".*`:  "a.b",
	} {
		if locator, err := Parse(text, testEnv); err != nil || !locator.AllTables || locator.Schema != schema {
			t.Errorf("%s is %+v, %v", text, locator, err)
		}
	}
	if locator, err := Parse(`a.sqlite#"*"`, testEnv); err != nil || locator.AllTables {
		t.Errorf("a table named * is %+v, %v", locator, err)
	}
}

func TestBadLocators(t *testing.T) {
	inFolderOfSamples(t)
	for text, want := range map[string]string{
		"":                                   "is empty",
		"shop":                               "as in 'shop#orders'",
		"${URL}":                             "as in 'postgres://db/shop#orders'",
		"mixed":                              "holds both csv and json files",
		"run#2.csv#orders":                   "is not a database",
		"shop#a..b":                          "one to three segments",
		"mssql://u:hunter2@h/d#t":            "no driver for mssql://",
		"postgres://u:12#hunter2@h/d":        "not a valid URI",
		"postgres://u:12#hunter2@h/d#t":      "not a valid URI",
		"postgres://h/d#t?password=hunter2":  "settings go before the table",
		"postgres://h?password=hunter2":      "name a table",
		"postgres://u:${NO:-hunter2}@h/${B}": "variable B",
	} {
		if _, err := Parse(text, testEnv); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v; want %s", text, err, want)
		}
	}
}

func TestLiteralSecrets(t *testing.T) {
	for _, text := range []string{
		"postgres://u:p@h#t", "postgres://u:${NO:-p}@h#t", "postgres://u:x${PW}@h#t", "postgres://h?password=p#t",
		"https://token@h/a.csv", "https://h/a.csv?X-Amz-Signature=s", "https://h/a.csv?sig=s",
	} {
		if locator, err := Parse(text, testEnv); err != nil || !locator.Block.HasLiteralSecret() {
			t.Errorf("%s: secret not seen, %v", text, err)
		}
	}
}

func TestMapPathMovesOnlyLocalPaths(t *testing.T) {
	for text, want := range map[string]string{
		"a.csv": "up/a.csv", "a.sqlite#t": "up/a.sqlite#t", "a.duckdb#t": "up/a.duckdb#t",
		"${A}/b.csv": "a/b.csv", "s3://b/a.csv": "s3://b/a.csv", "postgres://h/d#t": "postgres://h/d#t",
	} {
		locator, _ := Parse(text, testEnv)
		source, err := locator.Block.MapPath(func(path string) string { return "up/" + path }).Source(testEnv)
		if err != nil || source.String() != want {
			t.Errorf("%s moves to %s, %v; want %s", text, source, err, want)
		}
	}
}

func FuzzLocator(f *testing.F) {
	for _, seed := range []string{`postgres://u:p@h:1,[::1]/d?a=b#s."t"`, "a.xlsx#s", "${A:-#}#*", "$${#", `#"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "*/") && !strings.Contains(text, "://") {
			t.Skip("would list folders")
		}
		if locator, err := Parse(text, testEnv); err == nil && locator.Source.Connection.Engine == "" {
			t.Errorf("%q has no engine", text)
		}
	})
}

// A password typed without percent-encoding may hold any punctuation.
func FuzzLocatorHidesPassword(f *testing.F) {
	for _, seed := range []string{"", "/", "?", "#", "@", ":", "%", `#"`, "${", "/a?b=c#d", "@h/", "@h/d#", "@h#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, punctuation string) {
		if strings.Contains(punctuation, "@") && strings.ContainsAny(punctuation, "/?#") ||
			strings.Contains(punctuation, "${") && strings.Contains(punctuation, "}") {
			t.Skip("this is a whole URL of another host")
		}
		for _, form := range []string{
			"postgres://u:%s@h/d#t", "mysql://u:%s@h/d", "https://u:%s@h/a.csv", "oracle://u:%s@h/d#t",
		} {
			text := fmt.Sprintf(form, "hunter"+punctuation+"gatherer")
			locator, err := Parse(text, testEnv)
			if shown := fmt.Sprint(locator.Source, err); strings.Contains(shown, "hunter") ||
				strings.Contains(shown, "gatherer") {
				t.Errorf("%q shows as %s", text, shown)
			}
		}
	})
}
