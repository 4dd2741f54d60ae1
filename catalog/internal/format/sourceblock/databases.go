package sourceblock

import (
	"errors"
	"strings"

	"driftline/catalog/internal/syntax/form"
	"driftline/model"
)

// tableName takes up to so many dotted segments, each a plain name or double-quoted.
func tableName(segments string) form.Type[model.TableName] {
	const segment = `([A-Za-z_][A-Za-z0-9_]*|"([^"]|"")+")`
	more := map[string]string{"two": "{0,1}", "three": "{0,2}"}[segments]
	text := form.Matching(`^`+segment+`(\.`+segment+`)`+more+`$`,
		"one to "+segments+
			` names joined by dots; put a name that is not only letters, digits and _ `+
			`in double quotes, as in 'public."stock.v2"'`)
	return orReference(form.Convert(text, func(text string) model.TableName {
		name, _ := model.ParseTableName(text)
		return name
	}))
}

const tableDoc = `Up to three dotted names, in their stored letter case. ` +
	`A name may be double-quoted, as in public."stock.v2".`

func (b *builder) relationFields() form.Fields {
	return form.Fields{
		form.Bind("table", form.OrNull(tableName("three")), &b.Table, tableDoc),
		b.queryField(),
		form.Bind("pushdown", form.StrictBool(), &b.Pushdown, "Compare two tables on one connection inside the "+
			"database. Set it on both sides."),
	}
}

func (b *builder) queryField() form.Field {
	return form.Bind("query", form.OrNull(notEmpty()), &b.Query, "SQL that gives the rows, in place of table. "+
		"It is sent as written.")
}

func (b *builder) checkRelation(c form.Cursor) {
	switch {
	case (b.Table == nil) == (b.Query == ""):
		c.Fail("needs exactly one of table and query")
	case b.Pushdown && b.Table == nil:
		c.Key("pushdown").Fail("compares two tables, so it needs table and not query")
	}
}

func databaseFields(b *builder) form.Fields {
	fields := form.Fields{
		form.Bind("uri", form.Text(), &b.location, "Such as postgresql://user@host:5432/database or "+
			"sqlite://path/to/file.").Required(),
		b.param("password", "password", "The password of the URI's user, which needs no percent-encoding here."),
	}
	return append(append(fields, b.relationFields()...),
		option(b, "partition_on", notEmpty(), "An integer column with no NULLs, "+
			"by whose ranges the table is read in parallel."),
		option(b, "partitions", form.Integer(2), "How many ranges of partition_on are read."),
	)
}

func finishDatabase(b *builder, c form.Cursor) {
	b.checkRelation(c)
	switch on := c.Key("partition_on"); {
	case on.IsSet() != c.Key("partitions").IsSet():
		c.Fail("needs both partition_on and partitions, or neither")
	case on.IsSet() && (b.Table == nil || b.Pushdown):
		on.Fail("splits the reading of a table, so it goes with neither query nor pushdown")
	}

	connection, err := parseURI(b.location, b.Connection.Params["password"])
	if errors.Is(err, errTwoPasswords) || errors.Is(err, errNoUser) {
		c.Key("password").Fail("%v", err)
		return
	} else if err != nil {
		c.Key("uri").Fail("%v", err)
		return
	}
	clear(b.Connection.Params) // the password is back among the URI's, under the engine's name for it
	b.Connection.Engine = connection.Engine
	for name, value := range connection.Params {
		b.setParam(name, value)
	}
	traits := connection.Engine.Traits()
	if traits.IsFile {
		b.setParam("database", b.localPath(connection.Params["database"]))
	}
	b.NoPushdown = traits.IsWarehouse && c.Key("pushdown").IsSet() && !b.Pushdown
	if b.Pushdown && !traits.CanPushDown {
		c.Key("pushdown").Fail("works only with postgresql://, trino://, snowflake://, databricks:// " +
			"and bigquery:// URIs")
	}
}

func duckDBFields(b *builder) form.Fields {
	return append(form.Fields{
		form.Bind("database", notEmpty(), &b.location, "The file, which is opened read-only.").Required(),
		b.param("motherduck_token", "motherduck_token", "The token of an md: database."),
	}, b.relationFields()...)
}

func finishDuckDB(b *builder, c form.Cursor) {
	b.checkRelation(c)
	lower := strings.ToLower(b.location)
	if model.IsMotherDuck(b.location) {
		if _, query, _ := strings.Cut(lower, "?"); strings.Contains(query, "token") {
			c.Key("database").Fail("is printed in reports, so its token belongs in motherduck_token")
		}
		b.setParam("database", b.location)
		return
	}
	if strings.HasPrefix(lower, ":memory:") {
		c.Key("database").Fail("must be a file, because a database in memory starts empty")
	}
	if token := c.Key("motherduck_token"); token.IsSet() {
		token.Fail("is for an md: database, not a file")
	}
	b.refuseConnectionString(c.Key("database"))
	b.setParam("database", b.localPath(b.location))
}
