package cli_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"driftline/ui/cli"
)

// runOn runs a configuration that compares two files by id, with more settings, and the target's options.
func runOn(t *testing.T, source, target, settings, options string) (code int, stdout, stderr string) {
	t.Helper()
	config := fmt.Sprintf("source: {path: %s}\ntarget: {path: %s, options: {%s}}\nprimary_keys: [id]\n%s\n",
		source, target, options, settings)
	writeProjectFile(t, "veridelta.yaml", config)
	var out, errs bytes.Buffer
	code = cli.Run(t.Context(), []string{"run", "--json"}, nil, &out, &errs)
	return code, out.String(), errs.String()
}

var (
	hintLine    = regexp.MustCompile(`(?m)^Hint: v is .* in the target: (.*), which clears (\d+) of its (\d+) mismatches$`)
	hintSetting = regexp.MustCompile(`set (\w+): (\w+)`)
	hintRule    = regexp.MustCompile(`give it the rule \{(.*)\}$`)
)

// Each column is written in two ways, and its last row really differs.
func TestEveryHintClearsWhatItSays(t *testing.T) {
	const day, stamp = "DATE '2031-01-01' + (i + 1)::INT", "TIMESTAMP '2031-01-05 06:30:00' + to_days(50 * i::INT)"
	t.Chdir(t.TempDir())
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for name, c := range map[string]struct{ typed, other, settings string }{
		"day first":     {day, "strftime(" + day + ", '%d/%m/%Y')", "match_by_meaning: true"},
		"twelve hours":  {stamp, "strftime(" + stamp + ", '%m/%d/%Y %I:%M %p')", ""},
		"a zone":        {stamp, "timezone('Europe/Berlin', " + stamp + ")", ""},
		"money":         {"i * 1000.5", "format('${:,.2f}', (i * 1000.5)::DOUBLE)", ""},
		"decimal comma": {"i + 0.25", "i || ',25 €'", "match_by_meaning: true"},
		"accounts":      {"-1000 * i", "'(' || i || chr(8239) || '000)'", ""},
		"yes and no":    {"i % 2 = 0", "if(i % 2 = 0, 'Yes', 'No')", ""},
		"strict types":  {"i", "i::INT", "strict_types: true"},
	} {
		const statement = "COPY (SELECT id, %s AS v FROM (SELECT id, %s AS i FROM range(1, 7) r(id))) TO '%s.parquet'"
		_, err := db.Exec(fmt.Sprintf(statement+";"+statement, c.typed, "id", "a", c.other, "if(id = 6, 9, id)", "b"))
		if err != nil {
			t.Fatal(err)
		}
		for _, files := range [][2]string{{"a.parquet", "b.parquet"}, {"b.parquet", "a.parquet"}} {
			t.Run(name+" from "+files[0], func(t *testing.T) { followHint(t, files, c.settings) })
		}
	}
}

func followHint(t *testing.T, files [2]string, settings string) {
	_, _, stderr := runOn(t, files[0], files[1], settings, "")
	hint := hintLine.FindStringSubmatch(stderr)
	if hint == nil {
		t.Fatalf("no hint in:\n%s", stderr)
	}
	for _, setting := range hintSetting.FindAllStringSubmatch(hint[1], -1) {
		settings = regexp.MustCompile(setting[1]+": .*").ReplaceAllString(settings, "")
		settings += "\n" + setting[1] + ": " + setting[2]
	}
	if rule := hintRule.FindStringSubmatch(hint[1]); rule != nil {
		settings += "\nrules: [{column_names: [v], " + rule[1] + "}]"
	}
	_, stdout, stderr := runOn(t, files[0], files[1], settings, "")
	var after struct {
		Changed  int `json:"changed_count"`
		Warnings []any
	}
	cleared, _ := strconv.Atoi(hint[2])
	differing, _ := strconv.Atoi(hint[3])
	if err := json.Unmarshal([]byte(stdout), &after); err != nil || after.Changed != 1 || differing-cleared != 1 ||
		len(after.Warnings) > 0 {
		t.Errorf("after %s:\n%s%s", hint[0], stdout, stderr)
	}
}

// Each pair of files holds the same rows. Whatever stops them from matching must give advice that makes them match.
func TestTheAdviceOfErrorsAndNotesWorks(t *testing.T) {
	const plain = "id,v\n1,a\n2,b\n"
	t.Chdir(t.TempDir())
	for _, c := range []struct{ source, target, advice, settings, options string }{
		{"id,v\n1,ø\n", "id,v\n1,\xf8\n", "set the option encoding, such as windows-1252", "", "encoding: windows-1252"},
		{"id,v\n1,a\n", "i\x00d\x00,\x00v\x00\n\x001\x00,\x00a\x00\n\x00", "utf-16le", "", "encoding: utf-16le"},
		{"id,v\n1,\"5\"\" a\"\n", "id,v\n1,5\" a\n", "set the option quote_char to null", "", "quote_char: null"},
		{"id,v\n1,\"a\"\"b\"\n", "id,v\n1,\"a\\\"b\"\n", "set the option escape_char", "", `escape_char: '\'`},
		{plain, "id,v\n1,a\n2,b,\"\"\n", "truncate_ragged_lines", "", "truncate_ragged_lines: true"},
		{"id,v\n1,1.234\n", "id;v\n1;1,234\n", "set the option decimal_comma", "", "decimal_comma: true"},
		{plain, "ID,v\n1,a\n2,b\n", "normalize_column_names: true", "normalize_column_names: true", ""},
		{plain, "id,w\n1,a\n2,b\n", "pair them with rename_to", "rules: [{column_names: [v], rename_to: w}]", ""},
		{`{"id": 1, "v": [1]}`, `{"id": 1, "v": "[1]"}`, "set match_by_meaning: true", "match_by_meaning: true", ""},
		{`{"id": 1, "v": [1]}`, `{"id": 1, "v": 1}`, "ignore it", "rules: [{column_names: [v], ignore: true}]", ""},
	} {
		t.Run(c.advice, func(t *testing.T) {
			suffix := ".csv"
			if strings.HasPrefix(c.source, "{") {
				suffix = ".ndjson"
			}
			source, target := "a"+suffix, "b"+suffix
			writeProjectFile(t, source, c.source)
			writeProjectFile(t, target, c.target)
			if code, stdout, stderr := runOn(t, source, target, "", ""); code == 0 ||
				!strings.Contains(stdout+stderr, c.advice) {
				t.Fatalf("exit status %d:\n%s%s", code, stdout, stderr)
			}
			if code, stdout, stderr := runOn(t, source, target, c.settings, c.options); code != 0 {
				t.Errorf("once it is followed, exit status %d:\n%s%s", code, stdout, stderr)
			}
		})
	}
}
