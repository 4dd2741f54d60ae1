package postgres

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/sqldb"
)

// The settings last for one transaction, so none leaks through a pooler. They
// make the text of a value the same on every server.
const (
	begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
		SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
		SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL jit = off`
	whereAmI = `SELECT current_database(), current_user, current_setting('search_path'), current_schemas(false)::text[],
		scale(0::money::numeric)`
)

// A session is one read-only transaction, which is never committed.
type session struct {
	db       *pgx.Conn
	database string
	// The schemas in which a bare name is sought. The server skips those that
	// the role may not use, which would make their tables look dropped.
	usablePath, wholePath []string
	moneyScale            int
}

func (c *conn) read(ctx context.Context, work func(*session) error) (err error) {
	defer func() {
		if _, rollback := c.db.Exec(ctx, "ROLLBACK"); err == nil {
			err = rollback
		}
		if err = explain(ctx, err); err != nil && ctx.Err() == nil && c.db.IsClosed() {
			err = &driver.Error{Class: "ConnectionError", Err: fmt.Errorf("the connection to postgres was lost: %w", err)}
		}
	}()
	statements := begin
	if deadline, ok := ctx.Deadline(); ok { // so that one locked table leaves time for the others
		statements += "; SET LOCAL lock_timeout = " + strconv.FormatInt(min(max(time.Until(deadline)/4, time.Millisecond), time.Hour).Milliseconds(), 10)
	}
	if _, err := c.db.Exec(ctx, statements); err != nil {
		return err
	}
	if c.searchPath != "" {
		if _, err := c.db.Exec(ctx, "SELECT set_config('search_path', $1, true)", c.searchPath); err != nil {
			return err
		}
	}
	s := &session{db: c.db}
	var user, path string
	if err := c.db.QueryRow(ctx, whereAmI, pgx.QueryExecModeExec).Scan(&s.database, &user, &path, &s.usablePath, &s.moneyScale); err != nil {
		return err
	}
	s.wholePath = parseSearchPath(path, user)
	return work(s)
}

var pathItem = regexp.MustCompile(`"((?:[^"]|"")*)"|([^\s,]+)`)

func parseSearchPath(setting, user string) (schemas []string) {
	for _, match := range pathItem.FindAllStringSubmatch(setting, -1) {
		schema := strings.ReplaceAll(match[1], `""`, `"`) + sqldb.FoldASCII(match[2])
		if schema == "$user" {
			schema = user
		}
		schemas = append(schemas, schema)
	}
	return schemas
}

// path lists the schemas in which a bare name is sought. xorq looks no further than the current one.
func (s *session) path(reading model.Reading) []string {
	if reading == model.XorqReading && len(s.usablePath) > 0 {
		current := slices.Index(s.wholePath, s.usablePath[0])
		return slices.Concat(s.usablePath[:1], s.wholePath[:max(current, 0)])
	}
	return slices.Concat(s.usablePath, s.wholePath)
}
