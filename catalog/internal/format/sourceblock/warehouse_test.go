package sourceblock

import (
	"strings"
	"testing"
)

func TestAWarehouseURLGivesWhatItsBlockDoes(t *testing.T) {
	for locator, block := range map[string]string{
		"snowflake://u:${PW}@org-acct/D/S?warehouse=w&Role=r#T": "{type: snowflake, account: org-acct, user: u, " +
			"password: hunter2, database: D, schema_name: S, warehouse: w, role: r, table: S.T}",
		"snowflake://u@xy1.eu-west-1.snowflakecomputing.com/D?schema=S&warehouse=w&authenticator=oauth#T": "" +
			"{type: snowflake, account: xy1.eu-west-1, host: xy1.eu-west-1.snowflakecomputing.com, user: u, " +
			"database: D, schema_name: S, warehouse: w, authenticator: oauth, table: S.T}",
		"snowflake://u@[::1]:8/D/S/?account=a&warehouse=w#T": "{type: snowflake, account: a, host: '::1', port: '8', " +
			"user: u, database: D, schema_name: S, warehouse: w, table: S.T}",
		"snowflake://?connection_name=prod#S.T": "{type: snowflake, connection_name: prod, table: S.T}",
		"databricks://token:${PW}@h/c/s?http_path=/sql/p#t": "{type: databricks, server_hostname: h, catalog: c, " +
			"schema_name: s, http_path: /sql/p, access_token: hunter2, table: s.t}",
		"databricks://id:${PW}@h/sql/1.0/warehouses/w?catalog=c#s.t": "{type: databricks, server_hostname: h, " +
			"catalog: c, http_path: /sql/1.0/warehouses/w, client_id: id, client_secret: hunter2, table: s.t}",
		"databricks:///c?profile=dev#s.t": "{type: databricks, profile: dev, catalog: c, table: s.t}",
		"bigquery://my-project/2031?billing_project=b&impersonate_service_account=a@b.c&maximum_bytes_billed=9#t": "" +
			"{type: bigquery, project: my-project, dataset: '2031', billing_project: b, " +
			"impersonate_service_account: a@b.c, maximum_bytes_billed: 9, table: '\"2031\".t'}",
	} {
		got, err := Parse(locator, testEnv)
		want, blockErr := blockOf(t, block).Source(testEnv)
		if err != nil || blockErr != nil || spell(got.Source) != spell(want) {
			t.Errorf("%s\n got %s, %v\nwant %s, %v", locator, spell(got.Source), err, spell(want), blockErr)
		} else if got.Block.HasLiteralSecret() {
			t.Errorf("%s could not be stored", locator)
		}
	}
}

func TestAWarehouseTakesAQueryAFilterAndEveryTable(t *testing.T) {
	for _, place := range []string{
		"snowflake://u@a/D?private_key_path=k.p8", "databricks://h?warehouse_id=w", "bigquery://p?credentials_path=k",
	} {
		query, err := ParseSide(place, "SELECT 1", nil, testEnv)
		if err != nil || query.Source.Query != "SELECT 1" || query.Block.HasLiteralSecret() {
			t.Errorf("%s with a query is %s, %v", place, spell(query.Source), err)
		}
		if all, err := Parse(place+"#s.*", testEnv); err != nil || !all.AllTables || all.Schema != "s" {
			t.Errorf("%s#s.* is %+v, %v", place, all, err)
		}
		if here, err := ParseSide(place+"#s.t", "", []string{"pushdown=false"}, testEnv); !here.Source.NoPushdown {
			t.Errorf("%s does not decline pushdown: %v", place, err)
		}
	}
	for _, keys := range []string{
		"snowflake, connection_name: c", "databricks, profile: p", "bigquery, project: my-project",
	} {
		source, err := blockOf(t, "{type: "+keys+", query: SELECT 1, where: a > 1}").Source(testEnv)
		if err != nil || source.Query != "SELECT 1" || source.Where != "a > 1" {
			t.Errorf("%s is %s, %v", keys, spell(source), err)
		}
	}
}

func TestTheSchemaInAWarehousesURLIsPartOfItsTablesNames(t *testing.T) {
	for locator, want := range map[string]string{
		"snowflake://u@x/D/dev#T": "DEV.T", "snowflake://u@x/D/%22dev%22#T": "dev.T",
		"snowflake://u@x/D/dev#S.T": "S.T",
		"snowflake://u@x/D/dev#*":   "DEV", "bigquery://p/Dev#*": "Dev", "bigquery://p/dev#prod.*": "prod",
		"bigquery://p/${PW}#t": "t", "trino://u@h/c/s#t": "t", "trino://u@h/c/s#*": "",
	} {
		if got, err := Parse(locator, testEnv); err != nil || got.Schema+got.Source.Table.String() != want {
			t.Errorf("%s names %s%s, %v; want %s", locator, got.Schema, got.Source.Table, err, want)
		}
	}
}

func TestAWarehousesSecretMovesToAVariable(t *testing.T) {
	locator, _ := Parse("databricks://token:hunter2@h?warehouse_id=w#t", testEnv)
	block, moved := locator.Block.WithPasswordIn("PW")
	source, err := block.Source(testEnv)
	if !moved || block.HasLiteralSecret() || spell(source) != spell(locator.Source) {
		t.Errorf("it became %s, %v", spell(source), err)
	}
	for _, place := range []string{
		"snowflake://u@a?token=", "snowflake://a?oauth_client_secret=", "databricks://h?client_secret=",
	} {
		if locator, err := Parse(place+"hunter2#t", testEnv); err != nil || !locator.Block.HasLiteralSecret() {
			t.Errorf("%s could be stored: %v", place, err)
		}
	}
}

func TestABadWarehouseURLNamesItsFault(t *testing.T) {
	for locator, want := range map[string]string{
		"snowflake://u:hunter2@a/D?warehuose=w#T":    "did you mean warehouse?",
		"snowflake://u@a/D?token=a&hunter2=#T":       "it takes account, authenticator",
		"snowflake://u:hunter2@a/D/S/T#T":            "too long a path",
		"snowflake://u:hunter2@a/D?database=E#T":     "gives its database twice",
		"snowflake://u:hunter2@a/D":                  "name a table after #",
		"databricks://hunter2@h?warehouse_id=w#t":    "token:${TOKEN}@",
		"bigquery://u:hunter2@p/d#t":                 "no user or port",
		"bigquery://p/d?maximum_bytes_billed=10GB#t": "a whole number of bytes",
	} {
		_, err := Parse(locator, testEnv)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", locator, err, want)
		}
	}
}
