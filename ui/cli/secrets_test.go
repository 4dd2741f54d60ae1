package cli_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Every spelling of the secret holds its marker, whatever is done to the punctuation around it.
const (
	secretMarker = "zq7planted"
	secret       = secretMarker + "!%& " + secretMarker
	urlSecret    = secretMarker + "-" + secretMarker // fit for a URL as it is
)

// In these, HOST is a server that fails for all but good.csv, ENCODED the secret as a URL spells it,
// and RAW the secret as it is. The variables are those of plantedVariables.
var (
	plantedVariables = []string{
		"PLANTED=RAW", "LINK=" + urlSecret, "WHOLE=http://HOST/" + urlSecret + "/good.csv?sig=ENCODED",
		"LOST=http://HOST/" + urlSecret + "/orders.csv?sig=ENCODED",
		"DBT_ENV_SECRET_A=" + urlSecret,
		"API_TOKEN=" + urlSecret, "BASE=HOST/" + urlSecret,
		"DUCK=md:shop?motherduck_token=ENCODED", "PGPASSWORD=RAW", "MYSQL_PWD=RAW",
		"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=RAW", "AWS_SESSION_TOKEN=" + urlSecret, "AWS_REGION=r",
		"AWS_ENDPOINT_URL=http://HOST", "AWS_MAX_ATTEMPTS=1",
		"STORAGE_EMULATOR_HOST=HOST", "AZURE_STORAGE_ENDPOINT=http://HOST", "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential",
		"SNOWFLAKE_HOME=.", "DATABRICKS_CONFIG_FILE=databrickscfg",
		"OTEL_EXPORTER_OTLP_ENDPOINT=http://app:ENCODED@HOST/" + urlSecret,
		"OTEL_EXPORTER_OTLP_HEADERS=authorization=ENCODED",
	}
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
		"http://HOST/${LINK}/orders.csv",
		"http://HOST/${PLANTED}/orders.csv",
		"http://HOST/${LINK}/good.csv",
		"http://HOST/${LINK}/lake#delta",
		"http://${BASE}/orders.csv",
		"postgres://app@${BASE}#orders",
		"postgres://${API_TOKEN}@HOST/shop#orders",
		"${WHOLE}",
		"${LOST}",
		"postgres://app@HOST/${LINK}#orders",
		"postgres://app@HOST/${LINK}#*",
		"postgres://app@HOST/${LINK}",
		"mysql://app@HOST/shop#orders",
		"s3://lake/${LINK}/orders.parquet",
		"abfss://lake@acme.dfs.core.windows.net/orders?sv=1&sig=ENCODED",
		"abfss://lake:ENCODED@acme.dfs.core.windows.net/orders",
		"iceberg+http://HOST?token=ENCODED#sales.orders",
		"iceberg+http://id:ENCODED@HOST/${LINK}#sales.*",
		"glue://eu-west-1#sales.orders",
		"md:shop?motherduck_token=ENCODED#orders",
		"mssql://HOST;password=ENCODED#orders",
		"postgres:/app:ENCODED@HOST/shop#orders",
		"postgres//app:ENCODED@HOST/shop",
		"postgres://app@HOST/shop#orders?password=ENCODED",
		"http:/HOST/orders.csv?sig=ENCODED",
		"snowflake://app:ENCODED@HOST/shop?account=a&protocol=http&passcode=ENCODED#orders",
		"snowflake://HOST/shop?account=a&protocol=http&authenticator=oauth&token=ENCODED&oauth_client_id=i&" +
			"oauth_client_secret=ENCODED#orders",
		"snowflake://app@HOST/shop?account=a&token=RAW#orders",
		"databricks://token:ENCODED@HOST/shop?protocol=http&warehouse_id=w#orders",
		"databricks://HOST/shop?protocol=http&warehouse_id=w&client_id=i&client_secret=ENCODED#orders",
		"bigquery://app:ENCODED@HOST/shop#orders",
		"redshift://HOST/shop?iam=true&cluster_id=c&access_key_id=i&secret_access_key=ENCODED&session_token=ENCODED#orders",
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
		`{path: "http://app:ENCODED@HOST/${LINK}/good.csv?sig=ENCODED"}`,
		`{path: "postgres:/app:ENCODED@HOST/shop"}`,
		`{path: "${WHOLE}", options: {separator: ";"}}`,
		`{path: "http://HOST/${LINK}/good.csv", format: parquet}`,
		`{type: iceberg, table_uri: "s3://lake/${LINK}"}`,
		`{type: delta, table_uri: "gs://lake/orders", storage_options: {google_bearer_token: "RAW"}}`,
		`{type: delta, table_uri: "gs://lake/orders", storage_options: {google_service_account_key: "RAW"}}`,
		`{type: delta, table_uri: "az://lake/orders", storage_options: {azure_storage_connection_string: "AccountKey=RAW;AccountName=acme"}}`,
		`{type: iceberg, catalog: "http://HOST", table: sales.orders, catalog_options: {credential: "id:RAW", header.X-Api-Key: "RAW"}, storage_options: {adls.sas-token.acme: "RAW"}}`,
		`{type: databricks, server_hostname: "HOST", http_path: "/sql/${API_TOKEN}", access_token: t, catalog: "${API_TOKEN}", table: orders}`,
		`{type: duckdb, database: absent.duckdb, query: "FROM 'http://HOST/${LINK}/orders.csv'"}`,
		`{type: database, uri: "postgres://app@HOST/${LINK}", table: orders, pushdown: true}`,
		`{type: database, uri: "sqlite://empty.sqlite", query: "SELECT \"${API_TOKEN}\".id"}`,
	}
	plantedConnections = []string{
		"kind = \"postgres\"\nhost = \"127.0.0.1\"\nport = PORT\nuser = \"app\"\ndatabase = \"shop\"\n" +
			"password = \"RAW\"",
		"kind = \"clickhouse\"\nhost = \"127.0.0.1\"\nport = PORT\npassword = \"${ENV:PLANTED}\"",
		"kind = \"postgres\"\npassword = [\"RAW\"]\nport = \"RAW\"",
		"kind = \"postgres\"\npassword = RAW",
		"kind = \"postgres\"\nhost = \"127.0.0.1\"\nport = PORT\n" +
			`ssh = { host = "127.0.0.1", port = PORT, user = "app", password = "RAW", private_key_passphrase = "RAW", known_hosts = "empty.sqlite" }`,
		"kind = \"databricks\"\nhost = \"HOST\"\nclient_id = \"id\"\nclient_secret = \"RAW\"\nwarehouse_id = \"w\"\n" +
			"catalog = \"c\"",
		"kind = \"bigquery\"\nproject = \"p\"\nservice_account_key = \"RAW\"",
		"kind = \"postgres\"\nhost = \"127.0.0.1\"\nport = PORT\nuser = \"${ENV:API_TOKEN}\"\n" +
			"database = \"${ENV:API_TOKEN}\"",
		"kind = \"s3\"\nbucket = \"${ENV:API_TOKEN}\"\nendpoint = \"http://HOST\"",
		"kind = \"s3\"\nbucket = \"lake\"\nendpoint = \"http://HOST/${ENV:LINK}\"",
		"kind = \"filesystem\"\nroot = \"abfss://lake@acme.dfs.core.windows.net/raw?sig=ENCODED\"",
		"kind = \"motherduck\"\ndatabase = \"shop\"\ntoken = \"RAW\"",
		"kind = \"duckdb\"\ndatabase = \"md:shop?motherduck_token=ENCODED\"",
		"kind = \"s3\"\nbucket = \"lake\"\nendpoint = \"http://app:ENCODED@HOST\"",
	}
	plantedDBTTargets = []string{
		`{type: postgres, host: 127.0.0.1, port: PORT, user: app, password: "RAW", dbname: shop, schema: s}`,
		`{type: postgres, host: 127.0.0.1, port: PORT, user: app, dbname: "{{ env_var('DBT_ENV_SECRET_A') }}"}`,
		`{type: postgres, host: 127.0.0.1, port: "{{ env_var('DBT_ENV_SECRET_A') }}", user: app, dbname: shop}`,
		`{type: postgres, host: 127.0.0.1, port: PORT, pass: "{{ RAW }}", user: app, dbname: shop}`,
		`{type: postgres, host: 127.0.0.1, port: PORT, user: app, dbname: "{{ env_var('API_TOKEN') }}"}`,
		`{type: postgres, password: *` + secretMarker + `}`,
		`{type: trino, method: jwt, host: 127.0.0.1, port: PORT, user: app, jwt_token: "RAW", database: hive}`,
		`{type: databricks, host: "HOST", http_path: "/sql/{{ env_var('API_TOKEN') }}", token: "RAW", catalog: c}`,
		`{type: snowflake, account: a, host: 127.0.0.1, port: PORT, protocol: http, authenticator: oauth, token: "RAW", oauth_client_id: i, oauth_client_secret: "RAW"}`,
		`{type: redshift, method: iam, host: 127.0.0.1, port: PORT, cluster_id: c, access_key_id: i, secret_access_key: "RAW"}`,
		`{type: duckdb, path: "md:shop?motherduck_token=ENCODED"}`,
		`{type: duckdb, path: shop.duckdb, attach: [{path: "postgresql://app:ENCODED@HOST/x", alias: shop}]}`,
		`{type: duckdb, path: shop.duckdb, attach: [{path: "host=db password=ENCODED", alias: shop, type: postgres}]}`,
	}
	plantedProfiles = []string{
		`{con_name: postgres, kwargs_tuple: {host: 127.0.0.1, port: PORT, user: app, password: "RAW"}}`,
		`{con_name: postgres, kwargs_tuple: {host: 127.0.0.1, port: PORT, user: app, password: "${PLANTED}", sslmode: nonsense}}`,
		`{con_name: postgres, kwargs_tuple: {host: 127.0.0.1, port: PORT, password: "$RAW"}}`,
		`{con_name: postgres, kwargs_tuple: {host: 127.0.0.1, port: PORT, user: app, database: $API_TOKEN}}`,
		`{con_name: trino, kwargs_tuple: {host: 127.0.0.1, port: PORT, user: app, auth: "RAW", database: hive, schema: sales}}`,
		`{con_name: duckdb, kwargs_tuple: {database: "md:shop?motherduck_token=ENCODED"}}`,
		`{con_name: duckdb, kwargs_tuple: {database: "${DUCK}"}}`,
		`{con_name: postgres, kwargs_tuple: [[password, "RAW", extra]]}`,
		`{con_name: postgres, kwargs_tuple: {password: *` + secretMarker + `}}`,
	}
)

// TestNoSecretLeaves plants a secret wherever one can be given, makes each command
// fail, and searches all that it prints and stores.
func TestNoSecretLeaves(t *testing.T) {
	// This server repeats what it was sent, as careless proxies do, and soon hangs up on a database's client.
	echo := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/good.csv") {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader("id;fee\n1;2\n"))
			return
		}
		_, password, _ := r.BasicAuth()
		http.Error(w, fmt.Sprint("refused: ", r.URL, r.Header, password), http.StatusForbidden)
	}))
	echo.Config.ReadHeaderTimeout = 100 * time.Millisecond
	echo.Start()
	t.Cleanup(echo.Close)
	host := echo.Listener.Addr().String()
	_, port, _ := net.SplitHostPort(host)
	plant := strings.NewReplacer("HOST", host, "PORT", port, "ENCODED", url.QueryEscape(secret), "RAW", secret).Replace
	planted := plantedRuns{env: os.Environ()}
	for _, variable := range plantedVariables {
		name, value, _ := strings.Cut(variable, "=")
		planted.env = append(planted.env, name+"="+plant(value))
	}
	const reports = " --html out.html --markdown out.md --junit out.xml --otel out.json --otel-send " +
		"--github-annotations"
	check := strings.Fields("check --rows --timeout 300ms --json" + reports)
	connect := strings.Fields("test-connection --timeout 300ms")
	explore := []string{inTerminal, "--rows", "--timeout", "300ms"}

	for i, locator := range plantedLocators {
		locator = plant(locator)
		planted.search(t, fmt.Sprint("locator-", i), nil, [][]string{
			{"record", "entry", locator, "--timeout", "300ms"}, {"record", locator, "entry"}, {locator},
			{"history", locator}, {"history", "--all"}, {"check-sources", locator},
			{"test-connection", locator, "--timeout", "300ms"},
			append([]string{"diff", locator, locator, "-k", "id", "-v", "--json"}, strings.Fields(reports)...),
			{"check-sources", "-p", locator, "--all"}, {"run", "--config=" + locator, "--json", "--junit", "out.xml"},
		})
	}
	saved := []string{"snowflake://?connection_name=c#orders", "databricks://?profile=c#orders"}
	for i, value := range []string{`"RAW"`, "RAW\nRAW"} {
		planted.search(t, fmt.Sprint("saved-", i), map[string]string{
			"connections.toml": plant("[c]\naccount = 'a'\nhost = '127.0.0.1'\nport = PORT\nprotocol = 'http'\n" +
				"token = " + value),
			"databrickscfg": plant("[c]\nhost = http://HOST\nwarehouse_id = w\nclient_id = i\nclient_secret = " + value),
		}, [][]string{
			append([]string{"test-connection", "--json"}, saved...), append([]string{"record", "entry"}, saved...),
			append([]string{"diff", "-v", "--json"}, saved...),
		})
	}
	misplaced := plant("postgres://app:ENCODED@HOST/shop")
	diff := func(flags ...string) []string { return append([]string{"diff", "a.csv", "a.csv", "--json"}, flags...) }
	planted.search(t, "misplaced", map[string]string{"a.csv": "id\n1\n"}, [][]string{
		diff("--ignore", misplaced, "--junit", "out.xml"), diff("-o", misplaced), diff("--html", misplaced),
		diff("--save-config", misplaced), diff("-p" + secret), {"validate", "-c", misplaced, "--json"},
	})
	for i, block := range plantedBlocks {
		block = plant(block)
		planted.search(t, fmt.Sprint("block-", i), map[string]string{
			"veridelta.yaml": fmt.Sprintf("primary_keys: [id]\nsource: %s\ntarget: %s\n",
				block, strings.Replace(block, "table: orders", "table: other", 1)),
			".driftline/entry.yaml": fmt.Sprintf("version: 1\nsources:\n  - source: %s\n    columns: {id: int64}\n",
				block),
		}, [][]string{
			check, {"run", "-v", "--save-baseline", "known.json"}, {"run", "--explain"},
			{"validate", "--schemas", "--json", "-v"}, {"suggest"},
			{"history", "entry"}, {"record", "--update", "entry", "--timeout", "300ms"},
			{"mcp", "-v", "--timeout", "300ms"}, explore, connect,
		})
	}
	for i, connection := range plantedConnections {
		planted.search(t, fmt.Sprint("connection-", i), map[string]string{
			"sqlload.toml": "[connections.db]\n" + plant(connection) + "\n[connections.o]\nkind = \"odbc\"\n" +
				"[targets.t]\nconnection = \"db\"\nloader_schema = \"raw\"\n" +
				"[sources.app]\nkind = \"odbc\"\nconnection = \"o\"\ninclude = [\"public.orders\"]\n",
		}, [][]string{
			check, {"contract", "generate", "--dry-run", "--timeout", "300ms"}, {"mcp", "--timeout", "300ms"},
			explore, connect,
		})
	}
	manifest, err := os.ReadFile(filepath.Join(checkout, "testdata", "dbt", "shop", "target", "manifest.json"))
	if err != nil {
		t.Fatal(err)
	}
	for i, target := range plantedDBTTargets {
		adapter, _, _ := strings.Cut(strings.TrimPrefix(target, "{type: "), ",")
		built := strings.Replace(string(manifest), `"adapter_type": "duckdb"`, `"adapter_type": "`+adapter+`"`, 1)
		planted.search(t, fmt.Sprint("dbt-", i), map[string]string{
			"dbt_project.yml": "{name: shop, profile: shop}", "target/manifest.json": built, "prod/manifest.json": built,
			"profiles.yml": "shop: {target: dev, outputs: {dev: &dev " + plant(target) + ", prod: *dev}}",
		}, [][]string{
			check, {"record", "--dbt", "--timeout", "300ms"}, {"history"}, explore, connect,
			{"dbt", "diff", "--state", "prod", "--state-target", "prod", "--select", "fqn:*", "--json", "--timeout", "300ms"},
		})
	}
	for i, profile := range plantedProfiles {
		planted.search(t, fmt.Sprint("profile-", i), map[string]string{
			"catalog.yaml": "entries: [abc]\naliases: []\n", "entries/abc.zip": archiveWithProfile(plant(profile)),
		}, [][]string{
			check, {"check-sources", "-p", ".", "--all", "--timeout", "300ms"}, {"history", "-p", "."},
			{"mcp", "--timeout", "300ms"}, explore, connect,
		})
	}
}

// archiveWithProfile is a xorq entry that reads one table.
func archiveWithProfile(profile string) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"expr.yaml": `{expression: {node_ref: t}, definitions: {
			nodes: {t: {op: DatabaseTable, table: orders, profile: p, schema_ref: s}}, schemas: {s: {id: {op: DataType, type: Int64}}}}}`,
		"profiles.yaml": "p: " + profile, "expr_metadata.json": "", "build_metadata.json": "", "requirements.txt": "",
		"a.whl": "",
	} {
		member, _ := w.Create("abc/" + name)
		_, _ = member.Write([]byte(content))
	}
	_ = w.Close()
	return archive.String()
}

type plantedRuns struct{ env []string }

func (p plantedRuns) search(t *testing.T, name string, inputs map[string]string, commands [][]string) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		writeProjectFile(t, filepath.Join(dir, "empty.sqlite"), "")
		for name, content := range inputs {
			writeProjectFile(t, filepath.Join(dir, name), content)
		}
		failed := false
		for _, args := range commands {
			cmd := exec.CommandContext(t.Context(), "driftline", args...)
			cmd.Dir = dir
			cmd.Env = append(slices.Clip(p.env), "XDG_STATE_HOME="+dir)
			printed, err := outputOf(t, cmd)
			failed = failed || err != nil
			if at := bytes.Index(printed, []byte(secretMarker)); at >= 0 || bytes.Contains(printed, []byte("panic")) {
				t.Errorf("%q prints:\n%s", args, printed[max(0, at-200):min(len(printed), at+200)])
			}
		}
		if !failed {
			t.Error("no command failed, so no error was searched")
		}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			stored, _ := os.ReadFile(filepath.Join(dir, path))
			stored = append(stored, path...)
			if !strings.Contains(inputs[path], secretMarker) && bytes.Contains(stored, []byte(secretMarker)) {
				t.Errorf("%s holds the secret", path)
			}
			return nil
		})
	})
}

// outputOf runs a command. Of an MCP server, it gives the answers of the tools and then the log.
func outputOf(t *testing.T, cmd *exec.Cmd) ([]byte, error) {
	if cmd.Args[1] == inTerminal {
		return explorerOutput(t, cmd), nil
	}
	if cmd.Args[1] != "mcp" {
		return cmd.CombinedOutput()
	}
	var answers, log bytes.Buffer
	cmd.Stderr = &log
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for tool, arguments := range map[string]string{
		"check_sources": `{}`, "check_contracts": `{}`, "run_comparison": `{"path": "veridelta.yaml"}`,
		"describe_schema": `{"path": "veridelta.yaml", "side": "source"}`,
	} {
		result, err := session.CallTool(t.Context(),
			&mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		answers.WriteString(result.Content[0].(*mcp.TextContent).Text)
	}
	err = session.Close()
	return append(answers.Bytes(), log.Bytes()...), err
}

// inTerminal starts the arguments of a run in which the explorer opens.
const inTerminal = "(in a terminal)"

// explorerOutput visits each view and its details, and returns all that was drawn or copied.
func explorerOutput(t *testing.T, cmd *exec.Cmd) []byte {
	cmd.Args = slices.Delete(cmd.Args, 1, 2)
	term := startInTerminal(t, cmd.Dir, cmd.Env, cmd)
	term.await("the end of the checks", func() bool { return term.shows("exit ") && !term.shows("so far") })
	var seen []byte
	// A copy is sent in order with the keys, and holds a whole view, however narrow the screen is.
	term.press("1Y\rY\t2Y\rY\t3Y\rY\t4Y\rY\x03").exits(0)
	for _, copied := range clipboardWrite.FindAllStringSubmatch(term.written(), -1) {
		text, _ := base64.StdEncoding.DecodeString(copied[1])
		seen = append(seen, text...)
	}
	return append(seen, term.written()...)
}
