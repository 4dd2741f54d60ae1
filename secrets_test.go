package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Every spelling of the secret holds its marker, whatever is done to the punctuation around it.
const (
	secretMarker = "zq7planted"
	secret       = secretMarker + "!%& " + secretMarker
)

// In these, HOST is a server that fails, ENCODED the secret as a URL spells it, and RAW the secret as it is.
var (
	plantedLocators = []string{
		"postgres://app:ENCODED@HOST/shop#orders",
		"postgres://app:RAW@HOST/shop#orders",
		"postgres://app:${PLANTED}@HOST/shop#*",
		"postgres://app@HOST/shop?password=ENCODED&sslmode=nonsense#orders",
		"postgres://app:${UNSET:-" + secretMarker + "}@HOST/shop#a.b.c.d",
		"mysql://app:ENCODED@HOST/shop#orders",
		"clickhouse://app:ENCODED@HOST/shop#orders",
		"trino://app:ENCODED@HOST/hive#sales.orders",
		"host=127.0.0.1 port=PORT password=ENCODED dbname=shop",
		"app:ENCODED@HOST/shop#orders",
		"http://HOST/orders.csv?code=ENCODED",
		"oracle://app:ENCODED@HOST/shop#orders",
		"http://app:ENCODED@HOST/orders.csv",
		"http://HOST/orders.parquet?X-Amz-Signature=ENCODED",
	}
	plantedBlocks = []string{
		`{type: database, uri: "postgres://app@HOST/shop", password: "RAW", table: orders}`,
		`{type: database, uri: "mysql://app:${PLANTED}@HOST/shop", query: "SELECT 1"}`,
		`{type: database, uri: "redshift://app:ENCODED@HOST/shop", table: orders, pushdown: true}`,
		`{type: database, uri: "postgres://app:ENCODED@HOST/shop", password: "RAW", table: orders}`,
		`{type: database, uri: "postgres://app@HOST/shop", pasword: "RAW", table: orders}`,
		`{type: database, uri: "postgres://app@HOST/shop", password: ["RAW"], table: orders}`,
		`{type: database, uri: "postgres://app@HOST/shop", password: "RAW, table: orders}`,
		`{type: database, uri: "postgres://app@HOST/shop", password: *` + secretMarker + `, table: orders}`,
		`{type: database, uri: "postgres://app@HOST/shop", password: "${RAW", table: orders}`,
		`{type: databricks, server_hostname: "HOST", http_path: /sql, access_token: "RAW", table: orders}`,
		`{type: snowflake, password: "RAW", private_key_passphrase: "RAW"}`,
		`{type: bigquery, project: "RAW", credentials_path: "RAW", table: orders}`,
		`{type: duckdb, database: "md:shop?motherduck_token=ENCODED", table: orders}`,
		`{type: duckdb, database: absent.duckdb, motherduck_token: "RAW", table: orders}`,
		`{type: delta, table_uri: "s3://lake/orders", storage_options: {aws_endpoint_url: "http://HOST", aws_region: r, aws_access_key_id: id, aws_secret_access_key: "RAW", aws_session_token: "RAW"}}`,
		`{path: "http://app:ENCODED@HOST/orders.ndjson?sig=ENCODED"}`,
	}
	plantedConnections = []string{
		"kind = \"postgres\"\nhost = \"127.0.0.1\"\nport = PORT\nuser = \"app\"\ndatabase = \"shop\"\npassword = \"RAW\"",
		"kind = \"clickhouse\"\nhost = \"127.0.0.1\"\nport = PORT\npassword = \"${ENV:PLANTED}\"",
		"kind = \"postgres\"\npassword = [\"RAW\"]\nport = \"RAW\"",
		"kind = \"postgres\"\npassword = RAW",
	}
)

// TestNoSecretLeaves plants a secret wherever one can be given, makes each command
// fail, and searches all that it prints and stores.
func TestNoSecretLeaves(t *testing.T) {
	// This server repeats what it was sent, as careless proxies do, and soon hangs up on a database's client.
	echo := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprint("refused: ", r.URL, r.Header, password), http.StatusForbidden)
	}))
	echo.Config.ReadHeaderTimeout = 100 * time.Millisecond
	echo.Start()
	t.Cleanup(echo.Close)
	host := echo.Listener.Addr().String()
	_, port, _ := net.SplitHostPort(host)
	plant := strings.NewReplacer("HOST", host, "PORT", port, "ENCODED", url.QueryEscape(secret), "RAW", secret).Replace
	check := "check --rows --timeout 300ms --html out.html --markdown out.md --junit out.xml --otel out.json --json"

	for i, locator := range plantedLocators {
		locator = plant(locator)
		searchRuns(t, fmt.Sprint("locator-", i), nil, [][]string{
			{"record", "entry", locator, "--timeout", "300ms"}, {"record", locator, "entry"}, {locator}, {"history", locator}, {"check-sources", locator},
			{"diff", locator, locator, "-k", "id", "-v", "--json"}, {"check-sources", "-p", locator, "--all"},
		})
	}
	for i, block := range plantedBlocks {
		block = plant(block)
		searchRuns(t, fmt.Sprint("block-", i), map[string]string{
			"veridelta.yaml":        fmt.Sprintf("primary_keys: [id]\nsource: %s\ntarget: %s\n", block, strings.Replace(block, "table: orders", "table: other", 1)),
			".driftline/entry.yaml": fmt.Sprintf("version: 1\nsources:\n  - source: %s\n    columns: {id: int64}\n", block),
		}, [][]string{strings.Fields(check), {"run", "-v"}, {"run", "--explain"}, {"validate", "--schemas", "--json"}, {"history", "entry"}})
	}
	for i, connection := range plantedConnections {
		searchRuns(t, fmt.Sprint("connection-", i), map[string]string{
			"sqlload.toml": "[connections.db]\n" + plant(connection) + "\n[targets.t]\nconnection = \"db\"\nloader_schema = \"raw\"\n" +
				"[sources.app]\nkind = \"odbc\"\ninclude = [\"public.orders\"]\n",
		}, [][]string{strings.Fields(check), {"contract", "generate", "--timeout", "300ms"}})
	}
}

func searchRuns(t *testing.T, name string, inputs map[string]string, commands [][]string) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		for name, content := range inputs {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		failed := false
		for _, args := range commands {
			cmd := exec.CommandContext(t.Context(), "driftline", args...)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "PLANTED="+secret, "XDG_STATE_HOME="+dir)
			printed, err := cmd.CombinedOutput()
			failed = failed || err != nil
			if at := bytes.Index(printed, []byte(secretMarker)); at >= 0 || bytes.Contains(printed, []byte("panic")) {
				t.Errorf("%q prints:\n%s", args, printed[max(0, at-200):min(len(printed), at+200)])
			}
		}
		if !failed {
			t.Error("no command failed, so no error was searched")
		}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			if stored, _ := os.ReadFile(filepath.Join(dir, path)); inputs[path] == "" && bytes.Contains(stored, []byte(secretMarker)) {
				t.Errorf("%s holds the secret", path)
			}
			return nil
		})
	})
}
