package sqlload

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/model"
	"driftline/model/contract"
)

// A connection is one [connections.N].
type connection struct {
	model.Connection
	kind string
	// A store of files has these: as reports show it, and as it is opened.
	root, path string
	unmet      error
	uses       []hidden.Use
}

var connectionKinds = []string{
	"duckdb", "motherduck", "postgres", "clickhouse", "snowflake", "bigquery", "databricks", "filesystem", "s3", "odbc",
	"sftp", "http",
}

// warehouses has the kinds of connection that a target may have.
var warehouses = map[string]contract.Warehouse{
	"duckdb": contract.DuckDB, "motherduck": contract.DuckDB, "postgres": contract.Postgres,
	"clickhouse": contract.ClickHouse,
	"snowflake":  contract.Snowflake, "bigquery": contract.BigQuery, "databricks": contract.Databricks,
	"filesystem": contract.Parquet, "s3": contract.Parquet,
}

func (r *reader) connection(node *tomldoc.Node) connection {
	c := connection{kind: r.word(r.require(node, "kind"), connectionKinds...)}
	params := map[string]string{}
	take := func(keys ...string) {
		for _, key := range keys {
			params[key] = r.text(node.Get(key))
		}
	}
	port := func(fallback int) string { return strconv.Itoa(r.number(node.Get("port"), fallback, math.MaxUint16)) }

	c.Engine = model.Engine(c.kind)
	switch c.kind {
	case "duckdb":
		params["database"] = r.databaseOf(c.kind, r.require(node, "database"))
	case "motherduck":
		c.Engine = model.DuckDB
		params["database"], params["motherduck_token"] = r.databaseOf(c.kind, node.Get("database")),
			r.text(node.Get("token"))
	case "postgres":
		take("host", "user", "password", "database")
		params["port"] = port(5432)
		params["sslmode"] = cmp.Or(r.word(node.Get("sslmode"), "disable", "allow", "prefer", "require", "verify-ca",
			"verify-full"), "prefer")
		for _, key := range []string{"sslrootcert", "sslcert", "sslkey"} {
			params[key] = r.localPath(r.text(node.Get(key)))
		}
		r.bastion(r.table(node.Get("ssh")), params)
	case "clickhouse":
		take("host", "password")
		params["user"], params["protocol"] = cmp.Or(r.text(node.Get("user")), "default"), "http"
		if r.flag(node.Get("secure")) {
			params["secure"], params["port"] = "true", port(8443)
		} else {
			params["port"] = port(8123)
		}
	case "snowflake":
		take("account", "user", "database", "role", "warehouse", "connection_name")
		r.snowflakeAuth(r.table(node.Get("auth")), params)
	case "bigquery":
		take("location", "service_account_key", "project", "billing_project", "impersonate_service_account")
		params["project"] = cmp.Or(params["project"], projectOfKey(params["service_account_key"]))
	case "databricks":
		take("host", "client_id", "client_secret", "access_token", "profile", "auth_type")
		params["host"] = strings.TrimSuffix(strings.TrimPrefix(params["host"], "https://"), "/")
		params["database"] = r.text(node.Get("catalog"))
		if id := r.text(node.Get("warehouse_id")); id != "" { // or else the profile may have one
			params["http_path"] = "/sql/1.0/warehouses/" + id
		}
	case "filesystem":
		c.Engine, c.root = model.Files, r.text(r.require(node, "root"))
		c.path = r.localPath(c.root)
		if strings.Contains(c.root, "://") { // which SQLLoad has not, and is how any other store is named
			for _, option := range r.table(node.Get("storage_options")).Children() {
				params[option.Key] = r.text(option)
			}
			c.path = sourceblock.SetStore(params, c.root)
			c.root = model.PublicPath(c.root)
		}
	case "s3":
		take("region", "endpoint", "profile")
		c.Engine, c.root = model.Files, "s3://"+r.text(r.require(node, "bucket"))
		c.path, params["host"] = c.root, c.root
	}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	c.Params, c.unmet, c.uses = params, r.unmet, r.uses
	return c
}

// databaseOf reads the database of a connection, or that of a target, which replaces it.
func (r *reader) databaseOf(kind string, node *tomldoc.Node) string {
	switch name := r.text(node); {
	case kind == "motherduck":
		return "md:" + strings.TrimPrefix(name, "md:")
	case kind == "duckdb" && name != ":memory:":
		return r.localPath(name)
	default:
		return name
	}
}

func (r *reader) bastion(ssh *tomldoc.Node, params map[string]string) {
	if ssh == nil {
		return
	}
	params["ssh_host"], params["ssh_user"] = r.text(r.require(ssh, "host")), r.text(r.require(ssh, "user"))
	if params["ssh_host"] == "" { // without the tunnel, the server's host would name another machine
		r.lack(errors.New("the host of ssh is empty"))
	}
	params["ssh_port"] = strconv.Itoa(r.number(ssh.Get("port"), 22, math.MaxUint16))
	params["ssh_password"], params["ssh_private_key_passphrase"] = r.text(ssh.Get("password")),
		r.text(ssh.Get("private_key_passphrase"))
	params["ssh_private_key_file"] = r.localPath(r.text(ssh.Get("private_key_file")))
	params["ssh_known_hosts"] = r.localPath(cmp.Or(r.text(ssh.Get("known_hosts")), "~/.ssh/known_hosts"))
}

func (r *reader) snowflakeAuth(auth *tomldoc.Node, params map[string]string) {
	if auth == nil {
		return
	}
	method := r.word(r.require(auth, "method"), "key_pair", "pat", "externalbrowser", "oauth",
		"oauth_authorization_code", "oauth_client_credentials", "username_password_mfa")
	switch method {
	case "key_pair":
		params["private_key_path"] = r.localPath(r.text(auth.Get("private_key_file")))
		params["private_key_passphrase"] = r.text(auth.Get("private_key_passphrase"))
	case "pat":
		params["authenticator"], params["token"] = "programmatic_access_token", r.text(auth.Get("token"))
	default:
		params["authenticator"] = method
		for _, key := range []string{
			"password", "passcode", "token", "oauth_client_id", "oauth_client_secret", "oauth_authorization_url",
			"oauth_token_request_url", "oauth_redirect_uri", "oauth_scope",
		} {
			params[key] = r.text(auth.Get(key))
		}
	}
}

func projectOfKey(key string) string {
	var fields struct {
		Project string `json:"project_id"`
	}
	_ = json.Unmarshal([]byte(key), &fields) // the driver reports a key that is not JSON
	return fields.Project
}

// localPath looks for a relative path where r starts, and then in the other folder.
func (r *reader) localPath(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	beside := filepath.Join(filepath.Dir(r.file), path)
	if exists(beside) && (r.start == OwnFolder || !exists(path)) {
		return beside
	}
	return path
}
