package dbtprofile

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
)

// An output is a target while it is being read.
type output struct {
	*settings
	project *Project
	target  *Target
}

// adapters fill in a connection. None sets a default schema, as every name has its own: so two targets that differ
// only in their schema are one connection, on which a comparison can run in place.
var adapters = map[model.Engine]func(output){
	model.BigQuery:   output.bigQuery,
	model.ClickHouse: output.clickHouse,
	model.Databricks: output.databricks,
	model.DuckDB:     output.duckDB,
	model.Postgres:   output.postgres,
	model.Redshift:   output.redshift,
	model.Snowflake:  output.snowflake,
	model.Trino:      output.trino,
}

func (p *Project) newTarget(name string, s *settings) (*Target, error) {
	engine := model.Engine(s.text("type"))
	t := &Target{Name: name, Connection: model.Connection{Engine: engine, Params: map[string]string{}}}
	if adapter, ok := adapters[engine]; ok {
		adapter(output{s, p, t})
		t.Schema = s.text("schema", "dataset")
	} else {
		known := fmt.Sprint(slices.Sorted(maps.Keys(adapters)))
		s.fail("type", "is %q, an adapter that driftline has no driver for; it has %s",
			engine, strings.ReplaceAll(strings.Trim(known, "[]"), " ", ", "))
	}
	if s.err != nil {
		return nil, s.err
	}
	t.Connection.Hidden = s.hidden
	return t, nil
}

func (o output) set(param, value string) {
	if value != "" {
		o.target.Connection.Params[param] = value
	}
}

// copy takes settings that have the same name in a connection.
func (o output) copy(keys ...string) {
	for _, key := range keys {
		o.set(key, o.text(key))
	}
}

func (o output) copyPath(param, key string) { o.set(param, o.project.Path(o.text(key))) }

// lackSignIn reports a way of signing in that driftline does not have.
func (o output) lackSignIn(key, method, instead string) {
	o.fail(key, "asks to sign in by %s, which driftline cannot do; add a target with %s, and name it with --target",
		method, instead)
}

func (o output) server() {
	o.copy("host", "port", "user", "sslmode", "connect_timeout")
	o.set("password", o.text("password", "pass"))
	o.set("database", o.text("dbname", "database"))
}

func (o output) postgres() {
	o.server()
	o.copy("role")
	for _, key := range []string{"sslcert", "sslkey", "sslrootcert"} {
		o.copyPath(key, key)
	}
	if o.text("sslrootcert") == "system" {
		o.copy("sslrootcert")
	}
}

func (o output) redshift() {
	o.server()
	switch method := o.text("method"); method {
	case "", "database":
	case "iam", "iam_role":
		o.set("iam", "true")
		o.copy("cluster_id", "region", "access_key_id", "secret_access_key")
		o.set("profile", o.text("iam_profile"))
		o.set("workgroup", o.text("serverless_work_group"))
		o.set("db_groups", strings.Join(o.texts("db_groups"), ","))
		if method == "iam_role" { // which signs in as the identity, whatever user says
			delete(o.target.Connection.Params, "user")
		}
	default:
		o.lackSignIn("method", method, "method database, iam or iam_role")
	}
}

func (o output) duckDB() {
	path := o.duckDBPath(o.text("path"))
	if path == "" || strings.HasPrefix(path, ":memory:") {
		o.fail("path", "must name a file, because a database in memory ends with dbt's run")
	}
	o.set("database", path)
	o.target.files = map[string]string{}
	attached, _ := o.values.Get("attach")
	list, _ := attached.Data.(yaml11.List)
	for _, item := range list {
		// An attachment that cannot be rendered spoils only the tables in it.
		attachment := o.inside(item)
		before := o.err
		file, alias, kind := o.duckDBPath(attachment.text("path")), attachment.text("alias"), attachment.text("type")
		if o.err == nil && (kind == "" || strings.EqualFold(kind, "duckdb")) {
			o.target.addFile(alias, file)
		}
		o.err = before
	}
	o.target.addFile("", path)
	o.target.addFile(o.text("database"), path)
}

func (o output) duckDBPath(path string) string {
	if strings.Contains(strings.TrimPrefix(path, filepath.VolumeName(path)), ":") {
		return path // as in md:shop
	}
	return o.project.Path(path)
}

func (o output) snowflake() {
	o.copy("account", "user", "role", "warehouse", "database", "password", "private_key", "private_key_passphrase",
		"token", "host", "port", "protocol")
	o.copyPath("private_key_path", "private_key_path")
	o.copy("oauth_client_id", "oauth_client_secret", "workload_identity_provider")
	switch method := o.text("authenticator"); strings.ToLower(method) {
	case "snowflake", "snowflake_jwt":
	case "jwt": // dbt's word for a token from another issuer
		o.set("authenticator", "oauth")
	default:
		o.set("authenticator", method)
	}
}

func (o output) bigQuery() {
	o.copy("location", "maximum_bytes_billed", "impersonate_service_account")
	o.set("database", o.text("project", "database"))
	o.set("project", o.text("execution_project", "project", "database"))
	switch method := o.text("method"); {
	case method == "" || method == "oauth":
	case method == "service-account":
		o.copyPath("credentials_path", "keyfile")
	case method == "service-account-json":
		o.set("service_account_key", o.keyFile())
	case method == "oauth-secrets" && o.text("refresh_token") != "":
		o.set("service_account_key", o.keyOf("authorized_user", "client_id", "client_secret", "refresh_token"))
	default:
		o.lackSignIn("method", method, "method oauth or service-account")
	}
}

// keyFile returns keyfile_json, which is a mapping or its JSON.
func (o output) keyFile() string {
	value, _ := o.values.Get("keyfile_json")
	if _, isText := value.Data.(string); isText {
		return o.text("keyfile_json")
	}
	return o.inside(value).keyOf("service_account",
		"project_id", "private_key_id", "private_key", "client_email", "client_id", "token_uri")
}

// keyOf spells settings as one of Google's key files.
func (s *settings) keyOf(kind string, keys ...string) string {
	file := map[string]string{"type": kind}
	for _, key := range keys {
		file[key] = strings.ReplaceAll(s.text(key), `\n`, "\n") // as a key comes out of a variable
	}
	encoded, _ := json.Marshal(file)
	return string(encoded)
}

func (o output) databricks() {
	o.copy("host", "http_path", "client_id", "client_secret")
	o.set("database", o.text("catalog", "database"))
	o.set("access_token", o.text("token"))
	switch {
	case o.text("token", "client_secret") != "":
	case o.text("azure_client_secret") != "":
		o.lackSignIn("azure_client_secret", "Microsoft Entra", "a token, or a client_id and a client_secret")
	default:
		o.copy("auth_type")
	}
}

func (o output) trino() {
	o.copy("host", "port", "user", "http_scheme")
	o.set("database", o.text("database", "catalog"))
	if cert := o.text("cert"); strings.EqualFold(cert, "true") || strings.EqualFold(cert, "false") {
		o.set("verify", cert)
	} else {
		o.copyPath("verify", "cert")
	}
	switch method := o.text("method"); method {
	case "", "none":
	case "ldap":
		o.copy("password")
		o.set("http_scheme", "https")
	case "jwt":
		o.set("accessToken", o.text("jwt_token"))
		o.set("http_scheme", "https")
	default:
		o.lackSignIn("method", method, "method ldap or jwt")
	}
}

func (o output) clickHouse() {
	o.copy("host", "port", "user", "password", "secure")
	driver, port := o.text("driver"), o.text("port")
	if driver == "native" || driver == "" && (port == "9000" || port == "9440") {
		o.fail("driver", "is native, and driftline reads clickhouse over HTTP; "+
			"add a target with driver http and its port, and name it with --target")
	}
}
