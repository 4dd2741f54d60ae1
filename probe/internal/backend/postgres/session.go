package postgres

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// To a snapshot that is older than its commit, a TRUNCATE or a rewrite makes a table
// look empty. So a snapshot must follow the table's lock, as a statement's own does.
const (
	snapshotEachStatement = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY"
	snapshotOnce          = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
)

// The settings last for one transaction, so none leaks through a pooler. They
// make the text of a value the same on every server.
const (
	textSettings = `SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'postgres';
		SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL jit = off`
	whereAmI = `SELECT current_database(), current_user, current_setting('search_path'), current_schemas(false)::text[],
		scale(0::money::numeric)`
)

// A session is one read-only transaction, which is never committed.
type session struct {
	db       *pgx.Conn
	builtIn  typeSet // the connection's
	database string
	// The schemas in which a bare name is sought. The server skips those that
	// the role may not use, which would make their tables look dropped.
	usablePath, wholePath []string
	moneyScale            int
}

// read calls work in a session of its own.
func (c *conn) read(ctx context.Context, work func(*session) error) error {
	s, err := c.begin(ctx, snapshotEachStatement)
	if err == nil {
		err = work(s)
	}
	return c.end(ctx, err)
}

// begin starts a session, which needs an end even if it fails.
func (c *conn) begin(ctx context.Context, opening string) (*session, error) {
	statements := opening + "; " + textSettings
	if deadline, ok := ctx.Deadline(); ok { // so that one locked table leaves time for the others
		statements += "; SET LOCAL lock_timeout = " +
			strconv.FormatInt(min(max(time.Until(deadline)/4, time.Millisecond), time.Hour).Milliseconds(), 10)
	}
	if err := c.start(ctx, statements); err != nil {
		return nil, err
	}
	s := &session{db: c.db, builtIn: c.builtIn}
	var user, path string
	err := c.db.QueryRow(ctx, whereAmI, pgx.QueryExecModeExec).Scan(&s.database, &user, &path, &s.usablePath,
		&s.moneyScale)
	s.wholePath = parseSearchPath(path, user)
	return s, err
}

func (c *conn) start(ctx context.Context, statements string) error {
	_, err := c.db.Exec(ctx, statements)
	if err == nil && c.searchPath != "" {
		_, err = c.db.Exec(ctx, "SELECT set_config('search_path', $1, true)", c.searchPath)
	}
	return err
}

// end rolls a session back, and classifies the error that it came to.
func (c *conn) end(ctx context.Context, err error) error {
	_, rollback := c.db.Exec(ctx, "ROLLBACK")
	return c.classify(ctx, cmp.Or(err, rollback))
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
