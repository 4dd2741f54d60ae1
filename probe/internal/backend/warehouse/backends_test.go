package warehouse_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"regexp"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/bigquery"
	"driftline/probe/internal/backend/clickhouse"
	"driftline/probe/internal/backend/databricks"
	"driftline/probe/internal/backend/snowflake"
	"driftline/probe/internal/backend/trino"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testenv"
)

// The drivers are tested together, since each test binary takes long to link.
type backend struct {
	engine model.Engine
	open   driver.Opener
	// params reach a server at an address. The stand-ins take the secret "secret".
	params       func(address, secret string) map[string]string
	types        [3]string
	suffix       string // of CREATE TABLE
	backslashes  bool   // whether they escape in a string
	holds        func(name string) bool
	create, drop string // a schema
}

func hostAndPort(address string, params map[string]string) map[string]string {
	params["host"], params["port"], _ = net.SplitHostPort(address)
	return params
}

var backends = []backend{{
	engine: model.Trino, open: trino.Open, types: [3]string{"BIGINT", "VARCHAR", "DOUBLE"},
	params: func(address, secret string) map[string]string {
		params := hostAndPort(address, map[string]string{"user": "test", "database": "memory"})
		if secret != "secret" {
			params["password"] = secret
		}
		return params
	},
	holds: func(name string) bool { return name == strings.ToLower(name) },
}, {
	engine: model.Snowflake, open: snowflake.Open, types: [3]string{"BIGINT", "VARCHAR", "FLOAT"}, backslashes: true,
	params: func(address, secret string) map[string]string {
		return hostAndPort(address, map[string]string{
			"account":  "test",
			"user":     "test",
			"password": secret,
			"database": "DB",
			"protocol": "http",
		})
	},
	holds: func(name string) bool { return !strings.ContainsAny(name, `'"`) }, // fakesnow's own SQL breaks on these
}, {
	engine: model.Databricks, open: databricks.Open, types: [3]string{"BIGINT", "STRING", "DOUBLE"},
	suffix: "USING parquet", backslashes: true,
	params: func(address, secret string) map[string]string {
		return map[string]string{"host": "http://" + address, "http_path": "/sql", "access_token": secret}
	},
	holds: regexp.MustCompile(`^[a-z_]+$`).MatchString, // as in Spark's own catalog
}, {
	engine: model.BigQuery, open: bigquery.Open, types: [3]string{"INT64", "STRING", "FLOAT64"}, backslashes: true,
	params: func(address, _ string) map[string]string {
		return map[string]string{"project": "test-project", "emulator": address}
	},
	holds: func(name string) bool { return !strings.Contains(name, ".") },
}, {
	engine: model.ClickHouse, open: clickhouse.Open, suffix: "ENGINE = Memory", backslashes: true,
	types: [3]string{"Nullable(Int64)", "Nullable(String)", "Nullable(Float64)"},
	params: func(address, secret string) map[string]string {
		return hostAndPort(address, map[string]string{"user": "test", "password": secret})
	},
	create: "CREATE DATABASE %s", drop: "DROP DATABASE %s",
}}

// A fixture is a new schema on a back end's test server.
type fixture struct {
	backend
	address, schema string
	server          warehouse.Server
}

func each(t *testing.T, test func(*testing.T, *fixture), only ...model.Engine) {
	for _, b := range backends {
		if len(only) == 0 || strings.Contains(fmt.Sprint(only), string(b.engine)) {
			t.Run(string(b.engine), func(t *testing.T) {
				t.Parallel()
				test(t, newFixture(t, b))
			})
		}
	}
}

func newFixture(t *testing.T, b backend) *fixture {
	f := &fixture{
		backend: b,
		address: testenv.Need(t, "DRIFTLINE_TEST_"+strings.ToUpper(string(b.engine))),
		schema:  "t" + strings.ToLower(rand.Text()[:8]),
	}
	if b.engine == model.Snowflake {
		f.schema = strings.ToUpper(f.schema)
	}
	if b.create == "" {
		b.create, b.drop = "CREATE SCHEMA %s", "DROP SCHEMA %s CASCADE"
	}
	conn := drivertest.Connect(t, b.open, model.Connection{Engine: b.engine, Params: b.params(f.address, "secret")})
	f.server = conn.(interface{ Server() warehouse.Server }).Server()
	f.run(t, fmt.Sprintf(b.create, f.schema))
	t.Cleanup(func() { _, _ = warehouse.Texts(context.Background(), f.server, fmt.Sprintf(b.drop, f.schema), 0) })
	return f
}

func (f *fixture) run(t *testing.T, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := warehouse.Texts(t.Context(), f.server, statement, 0); err != nil {
			t.Fatalf("%.300s: %.600v", statement, err)
		}
	}
}

func (f *fixture) at(address, secret string) model.Connection {
	params := f.params(address, secret)
	params["schema"] = f.schema
	return model.Connection{Engine: f.engine, Params: params}
}

func (f *fixture) source(table string) model.Source {
	return model.Source{Connection: f.at(f.address, "secret"), Table: model.TableName{table}}
}

func (f *fixture) name(table string) string { return f.server.Quote(f.schema, table) }

// with returns a source with some settings changed, given as names and values in turn.
func with(source model.Source, settings ...string) model.Source {
	source.Connection.Params = maps.Clone(source.Connection.Params)
	for i := 0; i < len(settings); i += 2 {
		source.Connection.Params[settings[i]] = settings[i+1]
	}
	return source
}

func (f *fixture) literal(text string) string {
	if !f.backslashes {
		return drivertest.Standard.Literal(text)
	}
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`).Replace(text) + "'"
}

func (f *fixture) store(t *testing.T, table drivertest.Table) model.Source {
	t.Helper()
	quote := func(name string) string { return f.server.Quote(name) }
	f.run(t, table.SQL(drivertest.Dialect{Types: f.types, Identifier: quote, Literal: f.literal, Suffix: f.suffix},
		f.name(table.Name))...)
	return f.source(table.Name)
}

// numbers is a query for n rows of one column, n.
func (f *fixture) numbers(n int) string {
	return fmt.Sprintf(map[model.Engine]string{
		model.Trino: "SELECT a * 1000 + b AS n FROM UNNEST(sequence(0, %d / 1000 - 1)) x (a), " +
			"UNNEST(sequence(0, 999)) y (b)",
		model.Snowflake:  "SELECT range AS n FROM range(%d)",
		model.Databricks: "SELECT id AS n FROM range(%d)",
		model.BigQuery:   "SELECT n FROM UNNEST(GENERATE_ARRAY(0, %d - 1)) AS n",
		model.ClickHouse: "SELECT number AS n FROM numbers(%d)",
	}[f.engine], n)
}

func TestSharedSuite(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		drivertest.Run(t, drivertest.Backend{
			Open: f.open, Create: f.store, Holds: f.holds, ManyRows: 1100,
			Quote: func(name model.TableName) string { return f.name(name[len(name)-1]) },
			At:    func(address string) model.Connection { return f.at(address, drivertest.Secret) },
		})
	})
}

func TestColumnsMayHaveAnyName(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		names := []string{
			"q", "e0", "a b", `say "hi"`, "it's", "back`tick", `back\slash`, "x`; drop table t; --",
			"{a:string}", "?",
		}
		if f.engine != model.BigQuery { // whose analyser keeps names that start with $ for itself
			names = append(names, "a.b", "${env:home}")
		}
		columns := warehouse.Joined(names, ", ", func(name string) string {
			return f.literal("v") + " AS " + f.server.Quote(name)
		})
		sources := []model.Source{
			{Connection: f.source("").Connection, Query: "SELECT " + columns + " -- the end\n;\n"},
		}
		if f.engine != model.Snowflake {
			f.run(t, "CREATE VIEW "+f.name("names")+" AS SELECT "+columns)
			sources = append(sources, f.source("names"))
		}
		for _, source := range sources {
			got, err := drivertest.Read(t, f.open, source)
			if err != nil || fmt.Sprint(got.Schema().Names()) != fmt.Sprint(names) ||
				strings.Join(got.Values[0], "") != strings.Repeat("v", len(names)) {
				t.Errorf("%s: got %q, %q, %v", source.Name(), got.Schema().Names(), got.Values, err)
			}
		}
	})
}

func TestEveryPageIsRead(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		rows := map[bool]int{true: 101_000, false: 10_000}[f.engine == model.Trino || f.engine == model.Databricks]
		got, err := drivertest.Read(t, f.open, model.Source{
			Connection: f.source("").Connection,
			Query:      f.numbers(rows),
		})
		if err != nil || len(got.Values) != rows || got.Values[rows-1][0] != fmt.Sprint(rows-1) {
			t.Errorf("got %d of %d rows, %v", len(got.Values), rows, err)
		}
	})
}
