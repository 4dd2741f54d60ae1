package mysql

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"regexp"
	"strings"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

const databasesQuery = `SELECT schema_name FROM information_schema.schemata
	WHERE schema_name NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')`

// databaseOf names the database that should hold a table.
func (c *conn) databaseOf(table model.TableName) (string, error) {
	catalog, database, _ := table.Parts()
	if database = cmp.Or(database, c.database); catalog != "" || database == "" {
		return "", fmt.Errorf("cannot place table %s: name it as database.table, or end the URI with its database",
			table)
	}
	return database, nil
}

// limitLockWaits shortens the wait for a lock, so that one locked table cannot use up the whole timeout.
func (c *conn) limitLockWaits(ctx context.Context) error {
	deadline, ok := ctx.Deadline()
	if !ok {
		return nil
	}
	return c.exec(ctx, fmt.Sprintf("SET lock_wait_timeout = %d", max(time.Until(deadline)/4/time.Second, 1)))
}

func (c *conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	if err := c.limitLockWaits(ctx); err != nil {
		return driver.AnswerAll(len(reqs), c.classify(ctx, err))
	}
	answers := make([]driver.Answer, len(reqs))
	askedOf := map[string][]int{}
	for i, req := range reqs {
		if req.Source.Query != "" {
			schema, err := c.describeQuery(ctx, req.Source.Query)
			answers[i] = driver.Answer{Schema: schema, Err: c.classify(ctx, err)}
		} else if database, err := c.databaseOf(req.Source.Table); err != nil {
			answers[i].Err = err
		} else {
			askedOf[database] = append(askedOf[database], i)
		}
	}
	for database, asked := range askedOf {
		names := make([]string, len(asked))
		for at, i := range asked {
			_, _, names[at] = reqs[i].Source.Table.Parts()
		}
		tables, err := c.readCatalog(ctx, database, names)
		for _, i := range asked {
			answers[i].Err = c.classify(ctx, err)
			if err == nil {
				r, err := tables.find(ctx, reqs[i].Source)
				answers[i] = sqldb.AnswerOf(r.Table, err)
			}
		}
	}
	return answers
}

// Tables lists the connection's database, or every database if it names none.
func (c *conn) Tables(ctx context.Context) ([]model.Table, error) { return c.TablesIn(ctx, "") }

// TablesIn is [conn.Tables], but that it lists the wanted database even if the connection names another.
func (c *conn) TablesIn(ctx context.Context, wanted string) (listed []model.Table, err error) {
	databases := []string{c.database}
	if err = c.limitLockWaits(ctx); err == nil && (c.database == "" || wanted != "" && wanted != c.database) {
		databases = nil
		err = c.each(ctx, databasesQuery, nil, func(row []string) {
			if c.database == "" || strings.EqualFold(row[0], wanted) {
				databases = append(databases, row[0])
			}
		})
	}
	if err != nil {
		return nil, c.classify(ctx, err)
	}
	for _, database := range databases {
		tables, err := c.readCatalog(ctx, database, nil)
		if err != nil {
			return nil, c.classify(ctx, err)
		}
		for _, r := range tables.relations {
			if r.isSequence {
				continue
			}
			if _, err := tables.find(ctx, model.Source{Table: r.Name}); err != nil {
				r.Schema, r.Fault = nil, driver.FaultOf(err, model.Source{})
			}
			listed = append(listed, r.Table)
		}
	}
	sqldb.SortTables(listed)
	return listed, ctx.Err()
}

func (c *conn) findTable(ctx context.Context, source model.Source) (relation, error) {
	database, err := c.databaseOf(source.Table)
	if err != nil {
		return relation{}, err
	}
	tables, err := c.readCatalog(ctx, database, source.Table[len(source.Table)-1:])
	if err != nil {
		return relation{}, c.classify(ctx, err)
	}
	return tables.find(ctx, source)
}

var closingSemicolon = regexp.MustCompile(`;\s*((--|#)[^\n'"]*\s*)*$`)

func enclosed(query string) string {
	return "(\n" + closingSemicolon.ReplaceAllString(query, "") + "\n)"
}

// checkQuery refuses anything but a plain SELECT. A session that may only read could
// still SELECT INTO OUTFILE, but nothing that writes is valid both alone and as a subquery.
func (c *conn) checkQuery(ctx context.Context, query string) error {
	err := c.check(ctx, query)
	if err == nil {
		err = c.check(ctx, "SELECT * FROM "+enclosed(query)+" q")
	}
	switch numberOf(err) {
	case syntaxError, misplacedInto:
		return fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, err)
	case repeatedColumn: // which only a subquery may not have
		return nil
	}
	return err
}

// describeQuery finds a query's columns. It wraps the query in a subquery only
// as a last resort, because MySQL runs a one-row subquery even under LIMIT 0.
func (c *conn) describeQuery(ctx context.Context, query string) (schema model.Schema, err error) {
	if err := c.checkQuery(ctx, query); err != nil {
		return nil, err
	}
	describe := func(rows sqldriver.Rows) error {
		schema = resultSchema(rows)
		return nil
	}
	// MariaDB, of a WITH
	if err = c.query(ctx, enclosed(query)+" LIMIT 0", nil, describe); numberOf(err) == syntaxError {
		err = c.query(ctx, "SELECT * FROM "+enclosed(query)+" q LIMIT 0", nil, describe)
	}
	if numberOf(err) == repeatedColumn {
		if err = c.exec(ctx, "SET sql_select_limit = 0"); err == nil {
			err = cmp.Or(c.query(ctx, query, nil, describe), c.exec(ctx, sessionSettings...))
		}
	}
	return schema, err
}
