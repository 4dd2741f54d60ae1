package sourceblock

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/form"
	"driftline/model"
)

// A setting is a text field of a warehouse's block. A URL takes it by the same key, or by its name in the connection.
type setting struct {
	key, doc string
	// param is its name in the connection, if that is not key.
	param string
}

func (s setting) name() string { return cmp.Or(s.param, s.key) }

func settingsOf(engine model.Engine) []setting {
	switch engine {
	case model.Snowflake:
		return snowflakeSettings()
	case model.Databricks:
		return databricksSettings()
	}
	return bigQuerySettings()
}

func snowflakeSettings() []setting {
	return []setting{
		{key: "account", doc: "The account's identifier."},
		{key: "user", doc: "The user who signs in."},
		{key: "warehouse", doc: "The warehouse that runs the queries."},
		{key: "database", doc: "The default database."},
		{key: "schema_name", param: "schema", doc: "The default schema."},
		{key: "role", doc: "The role to take."},
		{key: "connection_name", doc: "A connection in Snowflake's connections.toml, to fill in the rest."},
		{key: "authenticator", doc: "How to sign in, such as externalbrowser, oauth or programmatic_access_token."},
		{key: "password", doc: "The user's password."},
		{key: "passcode", doc: "The code of a second factor."},
		{key: "private_key_path", doc: "A key file, in place of password."},
		{key: "private_key_passphrase", doc: "What decrypts the key file."},
		{key: "token", doc: "A programmatic access token, or an OAuth token."},
		{key: "oauth_client_id", doc: "The OAuth client's ID."},
		{key: "oauth_client_secret", doc: "The OAuth client's secret."},
		{key: "oauth_authorization_url", doc: "Where a person signs in, if not at Snowflake."},
		{key: "oauth_token_request_url", doc: "Where tokens come from, if not from Snowflake."},
		{key: "oauth_redirect_uri", doc: "The address on this machine that the OAuth client is registered with."},
		{key: "oauth_scope", doc: "The scopes to ask for, in place of the role's."},
		{key: "workload_identity_provider", doc: "AWS, AZURE, GCP or OIDC."},
		{key: "host", doc: "The server's name, if it does not follow from account."},
		{key: "port", doc: "The server's port, as text."},
		{key: "protocol", doc: "https, or http for an emulator."},
	}
}

func databricksSettings() []setting {
	return []setting{
		{key: "server_hostname", param: "host", doc: "The workspace's host name."},
		{key: "http_path", doc: "The HTTP path of a SQL warehouse or cluster."},
		{key: "warehouse_id", doc: "The ID of a SQL warehouse, in place of http_path."},
		{key: "catalog", param: "database", doc: "The default catalog."},
		{key: "schema_name", param: "schema", doc: "The default schema."},
		{key: "profile", doc: "A profile in .databrickscfg, which gives what is left out here."},
		{key: "access_token", doc: "A personal access token."},
		{key: "client_id", doc: "A service principal's ID."},
		{key: "client_secret", doc: "The service principal's OAuth secret."},
		{key: "auth_type", doc: "databricks-cli, to use the sign-in of `databricks auth login`."},
		{key: "protocol", doc: "https, or http for an emulator."},
	}
}

func bigQuerySettings() []setting {
	return []setting{
		{key: "location", doc: "Where the queries run, such as EU."},
		{key: "billing_project", doc: "The project that runs and pays for the queries, if it is not project."},
		{key: "credentials_path", doc: "A key file. Without it, Application Default Credentials."},
		{key: "impersonate_service_account", doc: "The e-mail address of a service account to act as."},
	}
}

// requiredSets lists the sets of keys that are enough to reach a warehouse. A block needs one whole set.
func requiredSets(engine model.Engine) [][]string {
	switch engine {
	case model.Snowflake:
		return [][]string{{"account", "user", "warehouse", "database", "schema_name"}, {"connection_name"}}
	case model.Databricks:
		return [][]string{{"server_hostname", "http_path"}, {"server_hostname", "warehouse_id"}, {"profile"}}
	}
	return nil
}

func requiredSchemas(engine model.Engine) (schemas []*jsonschema.Schema) {
	for _, keys := range requiredSets(engine) {
		schemas = append(schemas, &jsonschema.Schema{Required: keys})
	}
	return schemas
}

// checkRequired names what is missing from the usual set, unless the block has a whole one.
func (b *builder) checkRequired(c form.Cursor) {
	sets := requiredSets(b.Connection.Engine)
	isMissing := func(key string) bool { return !c.Key(key).IsSet() }
	if slices.ContainsFunc(sets, func(keys []string) bool { return !slices.ContainsFunc(keys, isMissing) }) {
		return
	}
	for _, key := range sets[0] {
		if isMissing(key) {
			c.Key(key).Fail("is required")
		}
	}
}

func (b *builder) warehouseFields(table form.Field) form.Fields {
	fields := form.Fields{table, b.queryField()}
	for _, s := range settingsOf(b.Connection.Engine) {
		fields = append(fields, b.param(s.key, s.name(), s.doc))
	}
	return append(fields, form.On("pushdown", form.Optional(form.StrictBool()), func(on *bool) {
		if on != nil {
			b.Pushdown, b.NoPushdown = *on, !*on
		}
	}, "Two tables on one connection are compared in the warehouse, unless this is false."))
}

func warehouseFields(b *builder) form.Fields {
	return b.warehouseFields(form.Bind("table", form.OrNull(tableName("three")), &b.Table, tableDoc))
}

func finishSnowflake(b *builder, c form.Cursor) {
	b.checkRelation(c)
	b.checkRequired(c)
	hasKey := c.Key("private_key_path").IsSet()
	if hasKey && c.Key("password").IsSet() {
		c.Fail("takes password or private_key_path, not both")
	}
	if passphrase := c.Key("private_key_passphrase"); passphrase.IsSet() && !hasKey &&
		!c.Key("connection_name").IsSet() {
		passphrase.Fail("needs private_key_path")
	}
}

func finishDatabricks(b *builder, c form.Cursor) {
	b.checkRelation(c)
	b.checkRequired(c)
}

func bigQueryFields(b *builder) form.Fields {
	project := form.Matching(`^[a-z][a-z0-9-]{4,28}[a-z0-9]$`,
		"a project ID: 6 to 30 lower-case letters, digits and hyphens")
	dataset := form.Matching(`^[A-Za-z0-9_]+$`, "a name of letters, digits and _")
	table := form.Bind("table", form.OrNull(tableName("two")), &b.Table, "dataset.table, or a table in dataset.")
	return append(b.warehouseFields(table),
		form.On("project", orReference(project), func(id string) { b.setParam("project", id) }, "The project's ID.").
			Required(),
		form.On("dataset", form.OrNull(orReference(dataset)), func(name string) {
			b.setParam("schema", name)
		}, "The default dataset."),
		form.On("maximum_bytes_billed", form.OrNull(form.Integer(1)), func(limit int64) {
			if limit > 0 {
				b.setParam("maximum_bytes_billed", strconv.FormatInt(limit, 10))
			}
		}, "Fail a query that would bill more than this."),
	)
}

func finishBigQuery(b *builder, c form.Cursor) {
	b.checkRelation(c)
	if len(b.Table) == 1 && !c.Key("dataset").IsSet() {
		c.Key("table").Fail("needs its dataset; write dataset.table, or set dataset")
	}
}
