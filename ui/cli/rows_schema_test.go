package cli_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/ui/cli"
)

func printedBy(t *testing.T, line string) []byte {
	var stdout bytes.Buffer
	cli.Run(t.Context(), strings.Fields(line), nil, &stdout, io.Discard)
	return stdout.Bytes()
}

func TestEverySchemaFitsWhatIsPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	db, err := sql.Open("sqlite3", "shop.sqlite")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const config = `{"source": {"path": "a.csv"}, "target": {"path": "b.csv"}, "primary_keys": ["id"], "rules": [{"column_names": ["fee", "stray"]}]}`
	_, err = db.Exec("CREATE TABLE keyed (id INTEGER PRIMARY KEY); CREATE TABLE unkeyed (n INT)")
	for name, text := range map[string]string{
		"a.csv": "id,city,fee\n1,Lima,2.0\n2,Pune,1\n", "b.csv": "id,city,fee,x\n1,lima,2.004,1\n3,Kiel,1,1\n",
		"veridelta.yaml": config, "bad.yaml": "rules: [{x: 1}]",
	} {
		if err == nil {
			err = os.WriteFile(name, []byte(text), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	printedBy(t, "run --save-baseline saved.json")
	saved, _ := os.ReadFile("saved.json")
	documents := map[string][][]byte{
		"":         {[]byte(config)},
		"baseline": {saved},
		"run":      {printedBy(t, "run --json"), printedBy(t, "run a.csv a.csv -k id --json")},
		"validate": {printedBy(t, "validate --json --schemas"), printedBy(t, "validate --json -c bad.yaml"),
			printedBy(t, "validate --json")},
		"suggest":   {printedBy(t, "suggest --json")},
		"crosswalk": {printedBy(t, "crosswalk --json --min-support 1")},
		"migration": {printedBy(t, "diff shop.sqlite#* shop.sqlite#* --json")},
		"error":     {printedBy(t, "run --json -c bad.yaml")},
	}
	for name := range documents {
		var schema jsonschema.Schema
		if err := json.Unmarshal(printedBy(t, "schema "+name), &schema); err != nil {
			t.Fatalf("schema %s: %v", name, err)
		}
		resolved, err := schema.Resolve(nil)
		if err != nil {
			t.Fatalf("schema %s: %v", name, err)
		}
		// Each schema takes its own documents, and no other's.
		for printer, texts := range documents {
			for _, text := range texts {
				var document any
				if err := json.Unmarshal(text, &document); err != nil {
					t.Fatalf("%s printed %s: %v", printer, text, err)
				}
				if err := resolved.Validate(document); (err == nil) != (printer == name) {
					t.Errorf("schema %s gives %v for %s", name, err, text)
				}
			}
		}
	}
}
