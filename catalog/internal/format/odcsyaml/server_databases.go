package odcsyaml

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"driftline/model"
)

// A setting is one of a connection's. Its variable, after DATACONTRACT_ENGINE_, overrides its field in the contract.
type setting struct{ param, field, variable string }

func login(more ...setting) []setting {
	return append([]setting{
		{"host", "host", "HOST"}, {"port", "port", "PORT"}, {"user", "", "USERNAME"}, {"password", "", "PASSWORD"},
	}, more...)
}

var (
	inDatabase = setting{"database", "database", "DATABASE"}
	inCatalog  = setting{"database", "catalog", "CATALOG"}
	inSchema   = setting{"schema", "schema", "SCHEMA"}
)

var settings = map[model.Engine][]setting{
	model.Postgres:   login(inDatabase, inSchema),
	model.Redshift:   login(inDatabase, inSchema, setting{"sslmode", "", "SSLMODE"}),
	model.MySQL:      login(inDatabase),
	model.ClickHouse: login(inDatabase, setting{"secure", "", "SECURE"}),
	model.Trino:      login(inCatalog, inSchema, setting{"accessToken", "", "JWT_TOKEN"}),
	model.Snowflake: login(setting{"account", "account", "ACCOUNT"}, inDatabase, inSchema,
		setting{"warehouse", "warehouse", "WAREHOUSE"}, setting{"role", "", "ROLE"},
		setting{"authenticator", "", "AUTHENTICATOR"}, setting{"token", "", "TOKEN"},
		setting{"passcode", "", "PASSCODE"},
		setting{"protocol", "", "PROTOCOL"}, setting{"private_key", "", "PRIVATE_KEY"},
		setting{"private_key_path", "", "PRIVATE_KEY_PATH"}, setting{"private_key_path", "", "PRIVATE_KEY_FILE"},
		setting{"private_key_passphrase", "", "PRIVATE_KEY_PASSPHRASE"},
		setting{"private_key_passphrase", "", "PRIVATE_KEY_FILE_PWD"}),
	model.Databricks: {
		{"host", "host", "SERVER_HOSTNAME"}, inCatalog, inSchema, {"http_path", "", "HTTP_PATH"},
		{"access_token", "", "TOKEN"}, {"client_id", "", "CLIENT_ID"}, {"client_secret", "", "CLIENT_SECRET"},
	},
	model.BigQuery: {
		{"project", "project", "PROJECT"}, {"schema", "dataset", "DATASET"},
		{"credentials_path", "", "ACCOUNT_INFO_JSON_PATH"},
		{"impersonate_service_account", "", "IMPERSONATION_ACCOUNT"},
	},
	model.DuckDB: {inDatabase, inSchema},
	model.SQLite: {inDatabase},
}

// requiredParams are those without which a driver would connect to some default of its own.
var requiredParams = map[model.Engine]string{
	model.Snowflake: "account", model.BigQuery: "project", model.DuckDB: "database", model.SQLite: "database",
}

func engineOfType(kind string) model.Engine {
	if settings[model.Engine(kind)] != nil {
		return model.Engine(kind)
	}
	if engine := model.EngineOfScheme(kind); settings[engine] != nil {
		return engine
	}
	return ""
}

func variableOf(engine model.Engine, name string) string {
	return "DATACONTRACT_" + strings.ToUpper(string(engine)) + "_" + name
}

// Credentials returns the variables that give a contract's server what a connection has beside its address.
func Credentials(connection model.Connection) map[string]string {
	variables := map[string]string{}
	known := settings[connection.Engine]
	if connection.Engine == model.Iceberg {
		known = catalogLogin
	}
	for _, setting := range known {
		if value := connection.Params[setting.param]; setting.field == "" && value != "" {
			variables[variableOf(connection.Engine, setting.variable)] = value
		}
	}
	return variables
}

// connection reads a database's server. An error says why driftline cannot sign in to it.
func (s *serverReader) connection(engine model.Engine) (model.Connection, error) {
	params := map[string]string{}
	if engine.Traits().IsFile && s.key("path").isSet() {
		params["database"] = s.get("path")
	}
	for _, setting := range settings[engine] {
		value := os.Getenv(variableOf(engine, setting.variable))
		if value == "" && setting.field != "" {
			value = s.get(setting.field)
		}
		if value != "" {
			params[setting.param] = value
		} else if setting.param == cmp.Or(requiredParams[engine], "host") && params[setting.param] == "" {
			s.key(setting.field).fail("is required")
		}
	}
	if _, err := strconv.ParseUint(cmp.Or(params["port"], "0"), 10, 16); err != nil {
		s.key("port").fail("must be a number from 0 to 65535")
	}
	connection := model.Connection{Engine: engine, Params: params}
	switch engine {
	case model.DuckDB, model.SQLite:
		if database := params["database"]; strings.Contains(database, "://") || model.IsMotherDuck(database) {
			return connection, fmt.Errorf("driftline reads a %s database only from a file on this machine", engine)
		}
		params["database"] = s.localPath(params["database"])
	case model.ClickHouse: // driftline speaks HTTP, as datacontract-cli does
		if port, isNative := map[string]string{"9000": "8123", "9440": "8443"}[params["port"]]; isNative {
			params["port"] = port
		}
	case model.BigQuery:
		if billed := os.Getenv(variableOf(engine, "BILLING_PROJECT")); billed != "" {
			params["database"], params["project"] = params["project"], billed
		}
	}
	return connection, nil
}
