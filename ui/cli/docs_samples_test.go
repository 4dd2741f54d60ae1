package cli_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	looks "driftline/themes"
	"driftline/ui/cli"
	"driftline/ui/internal/keys"
)

func manualPage(t *testing.T, name string) string {
	return manualPages(t)[filepath.Join(checkout, "docs", name)]
}

// A valueExample is a pair of SQL values from the manual, and what comparing them under a rule gives.
type valueExample struct{ rule, source, target, result string }

func (e valueExample) outcome(t *testing.T, rule string) string {
	file := filepath.Join(t.TempDir(), "example.duckdb")
	db, err := sql.Open("duckdb", file+"?autoinstall_known_extensions=false")
	if err == nil {
		_, err = db.Exec(fmt.Sprintf("CREATE TABLE a AS SELECT 1 id, %s v; CREATE TABLE b AS SELECT 1 id, %s v",
			e.source, e.target))
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	args := []string{"diff", file + "#a", file + "#b", "-k", "id"}
	if rule != "" {
		args = append(args, "--rule", "v={"+rule+"}")
	}
	return map[int]string{0: "Match", 1: "Differ", 3: "Error"}[cli.Run(t.Context(), args, nil, t.Output(), t.Output())]
}

// settingsSchema is the part of `driftline schema` that names every setting and every field of a rule.
func settingsSchema(t *testing.T) (settings, ruleFields map[string]json.RawMessage) {
	type object struct{ Properties map[string]json.RawMessage }
	var file object
	var rules struct{ Items object }
	if json.Unmarshal([]byte(saidBy(t, "schema")), &file) != nil ||
		json.Unmarshal(file.Properties["rules"], &rules) != nil || len(rules.Items.Properties) == 0 {
		t.Fatal("the schema has no rules")
	}
	return file.Properties, rules.Items.Properties
}

func TestDocsExamplesOfRules(t *testing.T) {
	page := manualPage(t, "rules.md")
	hasExample, matters := map[string]bool{}, map[string]bool{"timezone": true} // which only relabels
	rows := regexp.MustCompile("(?m)^\\| `((\\w+): .+)` \\| `(.+)` \\| `(.+)` \\| (\\w+) \\|$")
	for _, row := range rows.FindAllStringSubmatch(page, -1) {
		e, field := valueExample{row[1], row[3], row[4], row[5]}, row[2]
		if got := e.outcome(t, e.rule); got != e.result {
			t.Errorf("%s gives %s", row[0], got)
		}
		hasExample[field], matters[field] = true, matters[field] || e.outcome(t, "") != e.result
	}
	_, fields := settingsSchema(t)
	for field := range fields {
		choosesColumns := strings.Contains(page, "\n| `"+field+"` | ")
		if !choosesColumns && (!hasExample[field] || !matters[field]) {
			t.Errorf("the rule %s has no example in which it makes a difference", field)
		}
	}
}

func TestDocsExamplesOfEqualValues(t *testing.T) {
	rows := regexp.MustCompile("(?m)\\| `([^`]+)` = `([^`]+)` \\|$").FindAllStringSubmatch(manualPage(t, "rules.md"), -1)
	if len(rows) == 0 {
		t.Fatal("there is no example")
	}
	for _, row := range rows {
		for _, e := range []valueExample{{source: row[1], target: row[2]}, {source: row[2], target: row[1]}} {
			if got := e.outcome(t, ""); got != "Match" {
				t.Errorf("%s against %s gives %s", e.source, e.target, got)
			}
		}
	}
}

func TestDocsSamplesHaveEverySetting(t *testing.T) {
	settings, _ := settingsSchema(t)
	page := manualPage(t, "formats.md")
	for setting := range settings {
		if !strings.Contains(page, "\n"+setting+":") {
			t.Errorf("no sample has the setting %s", setting)
		}
	}
}

// The page's own commands load the other samples.
func TestDocsSamplesForTheExplorer(t *testing.T) {
	session := docsSession{T: t, dir: t.TempDir()}
	samples := regexp.MustCompile("(?ms)^```yaml title=(\\S+)\n(.*?)^```$")
	for _, sample := range samples.FindAllStringSubmatch(manualPage(t, "formats.md"), -1) {
		session.save(sample[1], sample[2])
	}
	bindings := filepath.Join(session.dir, "keys.yaml")
	if _, err := os.Stat(bindings); err != nil {
		t.Error(err)
	}
	if _, err := keys.Load(bindings); err != nil {
		t.Error(err)
	}
	if _, err := looks.Load("harbour", filepath.Join(session.dir, "themes"), true); err != nil {
		t.Error(err)
	}
}
