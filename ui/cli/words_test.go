package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftline/ui/cli"
)

// borrowedWord matches the names of another tool's classes, and that tool's own name.
var borrowedWord = regexp.MustCompile(`DatabaseTable|TableList|\bRead \S+:|memtables|BadZipFile|` +
	`\b[A-Z]\w+(Error|Exception)\b|Veridelta`)

func saidBy(t *testing.T, args ...string) string {
	var out bytes.Buffer
	cli.Run(t.Context(), args, nil, &out, &out)
	return out.String()
}

func TestOurOwnCommandsUseOurOwnWords(t *testing.T) {
	t.Chdir(t.TempDir())
	saidBy(t, "demo", "--dir", "shop")
	t.Chdir("shop")
	const unset = "version: 1\nsources:\n  - source: {path: '${NOT_SET_ANYWHERE}.csv'}\n    columns: {id: int64}\n"
	if err := os.WriteFile(filepath.Join(".driftline", "unset.yaml"), []byte(unset), 0o666); err != nil {
		t.Fatal(err)
	}
	const reports = " --html r.html --markdown r.md --junit r.xml --github-annotations"
	for _, line := range []string{
		"check --rows" + reports,
		"check --rows veridelta.yaml" + reports,
		"check " + filepath.Join(checkout, "testdata", "formats", "report-v1.json") + reports,
		"diff absent.sqlite#* shop.sqlite#*" + reports,
		"diff absent.duckdb#t absent.csv" + reports,
		"record all shop.sqlite#* rates.csv --new-tables",
		"record absent absent.csv",
		"record absent absent.sqlite#*",
		"record --update --all",
		"history",
		"test-connection",
	} {
		text := saidBy(t, strings.Fields(line)...)
		for _, report := range []string{"r.html", "r.md", "r.xml"} {
			written, _ := os.ReadFile(report)
			shown, _, _ := strings.Cut(string(written), "<!-- veridelta-summary") // JSON, for scripts
			text += shown
			_ = os.Remove(report)
		}
		if word := borrowedWord.FindString(text); word != "" || text == "" {
			t.Errorf("driftline %s says %q in:\n%.2000s", line, word, text)
		}
	}
}

func TestHelpNamesAnotherToolOnlyWhereItStandsIn(t *testing.T) {
	standIns := []string{"run", "validate", "schema", "suggest", "crosswalk", "mcp"}
	commands := [][]string{nil, {"dbt", "check"}, {"dbt", "diff"}, {"dbt", "yaml"}}
	for line := range strings.Lines(saidBy(t, "__complete", "")) {
		if name, _, ok := strings.Cut(line, "\t"); ok && !slices.Contains(standIns, name) {
			commands = append(commands, []string{name})
		}
	}
	for _, command := range commands {
		if word := borrowedWord.FindString(saidBy(t, append(command, "--help")...)); word != "" {
			t.Errorf("the help of %q says %q", command, word)
		}
	}
}
