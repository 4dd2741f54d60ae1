package sourceblock

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"driftline/model"
)

var testEnv = Env{Lookup: func(name string) (string, bool) {
	value, ok := map[string]string{
		"A":     "a",
		"EMPTY": "",
		"RAW":   "${A}",
		"PW":    "hunter2",
		"URL":   "postgres://app:hunter2@db/shop",
	}[name]
	return value, ok
}}

// spell writes all of a source, secrets included.
func spell(s model.Source) string {
	text := fmt.Sprint(s.Connection.Engine, " ", s.Connection.Params, " ", s.Table, s.Query, strings.Join(s.Paths, ","),
		" ", s.Format, " ", s.Options)
	return strings.Join(strings.Fields(strings.NewReplacer("map[]", "", "map[", "[").Replace(text)), " ")
}

func blockOf(t *testing.T, text string) Block {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return Block{document.Content[0]}
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"x${A}y${EMPTY}z":         "xayz",
		"${NO:-d} ${EMPTY:-d}":    "d d",
		"${A:-d} ${NO:-}${NO:-$}": "a $",
		"$${A} $$${A} $A $ $$":    "${A} $${A} $A $ $$",
		"${RAW}":                  "${A}",
	} {
		if got, err := testEnv.expand(text); got != want || err != nil {
			t.Errorf("%s expands to %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"${1}", "${A", "${A-x}", "${A:-${A}}", "${A:-$${}", "${}", "${NO}", "${é}"} {
		if got, err := testEnv.expand(text); err == nil {
			t.Errorf("%s expands to %q; want an error", text, got)
		}
	}
}

func TestEveryType(t *testing.T) {
	for _, c := range [][2]string{
		{"path: a.PQ", "file a.PQ parquet"},
		{"path: a.tsv", "file a.tsv csv"},
		{"path: a.jsonl.gz", "file a.jsonl.gz ndjson"},
		{"path: file:///tmp/a%20b.csv", "file /tmp/a b.csv csv"},
		{"{path: a.txt, format: json, options: {n: 010, l: ['${A}', no]}}", "file a.txt json [l:[a false] n:8]"},
		{"path: https://u:p@h:1/a.json?x=a.csv", "file [host:https://h:1] https://u:p@h:1/a.json?x=a.csv json"},
		{"{path: 's3://b/*.pq', options: {storage_options: {region: r}}}",
			"file [host:s3://b region:r] s3://b/*.pq parquet"},
		{"{type: delta, table_uri: 'abfss://c@acct/t', version: 0}",
			"file [host:abfss://c@acct] abfss://c@acct/t delta [version:0]"},
		{"{type: iceberg, table_uri: t, snapshot_id: 7, storage_options: {k: v}}",
			"file [k:v] t iceberg [snapshot_id:7]"},
		{`{type: database, uri: 'postgresql://u@h:5/d?sslmode=require', password: 'p@%', table: 's."a.b"'}`,
			`postgres [database:d host:h password:p@% port:5 sslmode:require user:u] s."a.b"`},
		{"{type: database, uri: 'postgres://u:p%2F+@@[::1]:1,b:2', query: q}",
			"postgres [host:::1,b password:p/+@ port:1,2 user:u] q"},
		{"{type: database, uri: 'postgres:///?host=/run&dbname=d&user=a@b', table: t}",
			"postgres [database:d host:/run user:a@b] t"},
		{"{type: database, uri: 'MariaDB://h/d', table: t, partition_on: id, partitions: 2}",
			"mysql [database:d host:h] t [partition_on:id partitions:2]"},
		{"{type: database, uri: 'trino://u@h:1/hive/web', table: t}",
			"trino [database:hive host:h port:1 schema:web user:u] t"},
		{"{type: database, uri: 'sqlite://a%20b.db', table: t, query: ~}", "sqlite [database:a b.db] t"},
		{"{type: database, uri: 'sqlite:///a.db', table: t}", "sqlite [database:/a.db] t"},
		{"{type: duckdb, database: 'md:x', motherduck_token: k, table: t}",
			"duckdb [database:md:x motherduck_token:k] t"},
		{"{type: snowflake, table: T, account: a, user: u, warehouse: w, database: d, schema_name: s, role: ~}",
			"snowflake [account:a database:d schema:s user:u warehouse:w] T"},
		{"{type: databricks, table: t, server_hostname: h, http_path: /p, catalog: c}",
			"databricks [database:c host:h http_path:/p] t"},
		{"{type: bigquery, table: t, project: my-project, dataset: d, maximum_bytes_billed: 9}",
			"bigquery [maximum_bytes_billed:9 project:my-project schema:d] t"},
	} {
		if source, err := blockOf(t, c[0]).Source(testEnv); err != nil || spell(source) != c[1] {
			t.Errorf("%s\n is %s, %v\nwant %s", c[0], spell(source), err, c[1])
		}
	}
}

func TestFaultsNameTheFieldAndNoValue(t *testing.T) {
	const pg = "{type: database, uri: 'postgres://u@h/d', "
	for _, c := range [][2]string{
		{"hunter2", "must be a mapping"},
		{"{type: hunter2}", "type: must be one of file, database"},
		{"{uri: hunter2}", "type: is required"},
		{"{pth: hunter2}", "pth: unknown key; did you mean path?"},
		{"{path: a, format: hunter2, options: hunter2}", "excel; options: must be a mapping"},
		{"{path: 'hunter2${NO}'}", "path: needs the environment variable NO"},
		{"{path: hunter2.sqlite}", "path: names a database"},
		{pg + "table: t, password: x,hunter2}", "unknown key"},
		{pg + "table: t, password:hunter2}", "unknown key"},
		{pg + "table: hunter2-x}", "table: must be one to three"},
		{pg + "table: a.b.c.hunter2}", "table: must be one to three"},
		{pg + "table: t, query: hunter2}", "exactly one of table and query"},
		{pg + "query: hunter2, pushdown: true}", "pushdown: compares two tables"},
		{pg + "table: t, pushdown: 'true'}", "pushdown: must be true or false"},
		{pg + "table: t, partitions: 2}", "both partition_on and partitions"},
		{pg + "query: q, partition_on: a, partitions: 2}", "partition_on: splits"},
		{"{type: database, uri: 'postgres://u:hunter2@h/d', password: hunter2, table: t}", "password: is also given"},
		{"{type: database, uri: 'postgres://h/d', password: hunter2, table: t}", "password: needs a user"},
		{"{type: database, uri: 'postgres://u:12/hunter2@h/d', table: t}", "uri: is not a valid URI"},
		{"{type: database, uri: 'postgres://u:12?hunter2@h/d', table: t}", "uri: is not a valid URI"},
		{"{type: database, uri: 'postgres://u:hunter2%@h/d', table: t}", "uri: is not a valid URI"},
		{"{type: database, uri: 'oracle://u:hunter2@h/d', table: t}", "no driver for oracle://"},
		{"{type: database, uri: hunter2, table: t}", "uri: needs a scheme"},
		{"{type: database, uri: 'mysql://h', table: t, pushdown: true}", "pushdown: works only"},
		{"{type: duckdb, database: ':memory:', table: t}", "database: must be a file"},
		{"{type: duckdb, database: 'md:x?motherduck_token=hunter2', table: t}", "belongs in motherduck_token"},
		{"{type: duckdb, database: a, motherduck_token: hunter2, table: t}", "is for an md: database"},
		{"{type: delta, table_uri: t, version: '${A}'}", "version: must be a whole number"},
		{"{type: snowflake, table: T}", "account: is required; user: is required"},
		{"{type: bigquery, table: t, project: my-project}", "table: needs its dataset"},
		{"{type: bigquery, table: a.b.c, project: X}", "table: must be one to two"},
	} {
		_, err := blockOf(t, c[0]).Source(testEnv)
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\n gives %v\nwant %s", c[0], err, c[1])
		}
	}
}
