package sourceblock

import (
	"strconv"

	"driftline/catalog/internal/syntax/form"
)

func (b *builder) warehousePushdown() form.Field {
	return form.On("pushdown", form.Optional(form.StrictBool()), func(on *bool) {
		if on != nil {
			b.Pushdown, b.NoPushdown = *on, !*on
		}
	}, "Two tables on one connection are compared in the warehouse, unless this is false.")
}

func snowflakeFields(b *builder) form.Fields {
	return form.Fields{
		form.Bind("table", tableName("three"), &b.Table, tableDoc).Required(),
		b.requiredParam("account", "account", "The account's identifier."),
		b.requiredParam("user", "user", "The user who signs in."),
		b.requiredParam("warehouse", "warehouse", "The warehouse that runs the queries."),
		b.requiredParam("database", "database", "The default database."),
		b.requiredParam("schema_name", "schema", "The default schema."),
		b.param("role", "role", "The role to take."),
		b.param("password", "password", "The user's password."),
		b.param("private_key_path", "private_key_path", "A key file, in place of password."),
		b.param("private_key_passphrase", "private_key_passphrase", "What decrypts the key file."),
		b.warehousePushdown(),
	}
}

func finishSnowflake(_ *builder, c form.Cursor) {
	hasKey := c.Key("private_key_path").IsSet()
	if hasKey && c.Key("password").IsSet() {
		c.Fail("takes password or private_key_path, not both")
	}
	if passphrase := c.Key("private_key_passphrase"); passphrase.IsSet() && !hasKey {
		passphrase.Fail("needs private_key_path")
	}
}

func databricksFields(b *builder) form.Fields {
	return form.Fields{
		form.Bind("table", tableName("three"), &b.Table, tableDoc).Required(),
		b.requiredParam("server_hostname", "host", "The workspace's host name."),
		b.requiredParam("http_path", "http_path", "The HTTP path of a SQL warehouse or cluster."),
		b.param("access_token", "access_token", "A personal access token."),
		b.param("catalog", "database", "The default catalog."),
		b.param("schema_name", "schema", "The default schema."),
		b.warehousePushdown(),
	}
}

func bigQueryFields(b *builder) form.Fields {
	project := form.Matching(`^[a-z][a-z0-9-]{4,28}[a-z0-9]$`,
		"a project ID: 6 to 30 lower-case letters, digits and hyphens")
	dataset := form.Matching(`^[A-Za-z_][A-Za-z0-9_]*$`, "a name of letters, digits and _")
	return form.Fields{
		form.Bind("table", tableName("two"), &b.Table, "dataset.table, or a table in dataset.").Required(),
		form.On("project", orReference(project), func(id string) { b.setParam("project", id) }, "The project's ID.").
			Required(),
		form.On("dataset", form.OrNull(orReference(dataset)), func(name string) {
			b.setParam("schema", name)
		}, "The default dataset."),
		b.param("location", "location", "Where the queries run, such as EU."),
		b.param("credentials_path", "credentials_path", "A key file. Without it, Application Default Credentials."),
		form.On("maximum_bytes_billed", form.OrNull(form.Integer(1)), func(limit int64) {
			if limit > 0 {
				b.setParam("maximum_bytes_billed", strconv.FormatInt(limit, 10))
			}
		}, "Fail a query that would bill more than this."),
		b.warehousePushdown(),
	}
}

func finishBigQuery(b *builder, c form.Cursor) {
	if len(b.Table) == 1 && !c.Key("dataset").IsSet() {
		c.Key("table").Fail("needs its dataset; write dataset.table, or set dataset")
	}
}
