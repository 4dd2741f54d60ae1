package sqlload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestEveryDestinationBecomesAConnection(t *testing.T) {
	t.Setenv("SECRET", "s3cret")
	for connection, want := range map[string]string{
		`kind = "postgres", host = "db", password = "${ENV:SECRET}$${x}"`: "postgres map[database:other host:db " +
			"password:s3cret${x} port:5432 sslmode:prefer]",
		`kind = "motherduck", database = "md:x", token = "${SECRET}"`: "duckdb map[database:md:other " +
			"motherduck_token:s3cret]",
		`kind = "clickhouse", host = "ch", secure = true`: "clickhouse map[database:other host:ch " +
			"port:8443 protocol:http secure:true user:default]",
		`kind = "snowflake", account = "a", auth = { method = "pat", token = "t" }`: "snowflake map[account:a " +
			"authenticator:programmatic_access_token database:other token:t]",
		`kind = "snowflake", auth = { method = "key_pair", private_key_file = "/k" }`:   "snowflake map[database:other private_key_path:/k]",
		`kind = "bigquery", location = "EU", project = "p"`:                             "bigquery map[location:EU project:other]",
		`kind = "databricks", host = "https://w/", warehouse_id = "7", client_id = "i"`: "databricks map[client_id:i database:other host:w http_path:/sql/1.0/warehouses/7]",
		`kind = "s3", bucket = "lake", region = "eu", profile = "ci"`:                   "file map[host:s3://lake profile:ci region:eu]",

		`kind = "snowflake", connection_name = "prod"`: "snowflake map[connection_name:prod database:other]",
		`kind = "snowflake", auth = { method = "externalbrowser" }`: "snowflake map[authenticator:externalbrowser " +
			"database:other]",
		`kind = "snowflake", auth = { method = "oauth", token = "${SECRET}", oauth_client_id = "i" }`: "snowflake " +
			"map[authenticator:oauth database:other oauth_client_id:i token:s3cret]",
		`kind = "bigquery", project = "p", billing_project = "b", impersonate_service_account = "a"`: "bigquery " +
			"map[billing_project:b impersonate_service_account:a project:other]",
		`kind = "databricks", profile = "me", auth_type = "databricks-cli"`: "databricks " +
			"map[auth_type:databricks-cli database:other profile:me]",
		`kind = "databricks", host = "w", access_token = "${SECRET}"`: "databricks " +
			"map[access_token:s3cret database:other host:w]",
		`kind = "filesystem", root = "gs://lake/a", storage_options = { token = "${SECRET}" }`: "file " +
			"map[host:gs://lake token:s3cret]",
	} {
		file, err := Load(projectFile(t, "connections.c = {"+connection+"}\n"+
			strings.Replace(smallProject, `connection = "db", `, `connection = "c", database = "other", `, 1)),
			WorkingFolder)
		if err != nil {
			t.Errorf("%s: %v", connection, err)
			continue
		}
		if c := file.Project.Targets["t"].Connection; fmt.Sprint(c.Engine, " ", c.Params) != want {
			t.Errorf("got  %s %s\nwant %s", c.Engine, c.Params, want)
		}
	}
}

func TestAFaultNamesItsLineAndTheNearestWord(t *testing.T) {
	for _, c := range [][3]string{
		{`kind = "postgres"`, `kind = "postgress"`, `:3: sources.app.kind is "postgress"`},
		{`connection = "db"` + "\n", `connection = "bd"` + "\n",
			`:4: sources.app.connection is "bd", which is not one of db; did you mean "db"?`},
		{"loader_schema",
			"loader_shema", `:1: targets.t.loader_shema is not a known key, and loader_schema is missing`},
		{"include", "includes", `:5: sources.app.includes is not a known key`},
		{`["*"]`, `"*"`, `:5: sources.app.include must be a list of strings`},
		{`["*"]`, `["[a"]`, `malformed glob "[a"`},
		{`["*"]`, `["*"]` + "\ncontract = 'Enforced'", `did you mean "enforced"?`},
		{`["*"]`, `["*"]` + "\ndestination = 'x'", `:6: sources.app.destination`},
		{`["*"]`, `["*"]` + "\ndestination_path = '{cursor}/{table}'", `in its last segment`},
		{`["*"]`, `["*"]` + "\ntables.t.columns.id = 4", `:6: sources.app.tables.t.columns.id must be a string`},
		{`"hunter2"`, `"hunter2"` + "\nport = 99999", `:9: connections.db.port must be a whole number`},
		{`"hunter2"`, `hunter2`, `:8: not valid TOML`},
		{"[sources.app]", "[source.app]", `:2: source is not a known key; did you mean "sources"?`},
	} {
		_, err := Load(projectFile(t, strings.Replace(smallProject, c[0], c[1], 1)), WorkingFolder)
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
}

const pythonTables = `"""A docstring.
@shop.table
def in_a_docstring(): ...
"""
import sqlload as sl, dlt
from sqlload import (table as standalone)
from .shared import crm as people

shop: sl.Source = sl.source("shop", contract='enforced')  # @shop.table

@shop.table
def bare(): ...

@cached
@shop.table(
    name="Named" ' one',  # a comment, with a )
    write_strategy=pick("a", b=[1, 2]), mask={"email": "hash"}, constant_columns={"n": -1.5},
    columns={"id": "int", "caf\u00e9": r'native("\d")', },
)
async def named(): ...

@people.table(columns=COLUMNS)
def computed(): ...

@people.table(**OPTIONS)
def unpacked(): ...

@standalone(columns=None, name=f"plain", table_name="x_{table}")
def alone(): ...

@dlt.table
def foreign(): ...
`

func TestPythonTablesAreFoundWithoutRunningThem(t *testing.T) {
	path := projectFile(t, "python_paths = ['py']\n"+smallProject)
	folder := filepath.Join(filepath.Dir(path), "py")
	for name, text := range map[string]string{
		"t.py":      strings.ReplaceAll(pythonTables, "\n", "\r\n"),
		"shared.py": "from sqlload import *\ncrm = source(name='crm')",
	} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := Load(path, WorkingFolder)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, source := range file.Project.Sources {
		for _, key := range slices.Sorted(maps.Keys(source.Entries)) {
			entry := source.Entries[key]
			line := fmt.Appendf(nil, "%s/%s%s %s[%v]", source.Name, key, source.NameTemplate, source.Settings.Contract,
				cmp.Or(entry.Err, errors.New("")))
			for _, d := range slices.Concat(entry.Columns, entry.Masks, entry.Settings.Constants) {
				line = fmt.Appendf(line, " %s:%s@%d", d.Column, d.Type, d.Line)
			}
			got = append(got, string(line))
		}
	}
	want := []string{
		"crm/computed [py/t.py: computed: columns is not a literal]",
		"crm/unpacked [py/t.py: unpacked: **OPTIONS is not a literal]",
		"plain/plainx_{table} []",
		`shop/Named one enforced[] id:int@18 café:native("\d")@18 email:text@17 n:float@17`,
		"shop/bare enforced[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func FuzzScanPython(f *testing.F) {
	f.Add(pythonTables)
	f.Add("@a.table(x=(), y={:}, *)\ndef")
	f.Fuzz(func(t *testing.T, source string) {
		m := &module{}
		_ = m.scan(source)
		for _, table := range m.tables {
			sourceOf(table, []*module{m})
			r := &reader{faults: new([]error)}
			if entry := r.entry(table.arguments); entry.Line < 1 ||
				entry.Line > 1+strings.Count(source, "\n")+strings.Count(source, "\r") {
				t.Fatalf("a table is at line %d", entry.Line)
			}
		}
	})
}
