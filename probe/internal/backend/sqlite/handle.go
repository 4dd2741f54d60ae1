package sqlite

import (
	"context"
	sqldriver "database/sql/driver"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/mattn/go-sqlite3"
)

const (
	// maxLockWait is how long a writer is given to finish.
	maxLockWait = 5 * time.Second
	// coarsestTick is the longest that a file system lets pass between two writes of one timestamp.
	coarsestTick = 2 * time.Second
)

// A handle is an open file. Opening one parses the definition of every table, so a conn
// keeps its last for as long as the file is at rest.
type handle struct {
	snapshot
	file string
	// atRest is the file as it was opened. It is nil if a later write might not show in its timestamp.
	atRest fs.FileInfo
	// schemaVersion is that of the snapshot's relations.
	schemaVersion sqldriver.Value
}

func (c *conn) takeHandle(ctx context.Context, file string, options url.Values) (*handle, error) {
	h := c.idle.Swap(nil)
	if h != nil && h.file == file && h.isAtRest() {
		return h, nil
	}
	h.close()
	return openHandle(ctx, file, options)
}

// isAtRest is false while the file has a log, since a reader of that holds a lock even when idle.
func (h *handle) isAtRest() bool {
	return h.atRest != nil && unchanged(h.file, h.atRest) && !hasLog(h.file)
}

func openHandle(ctx context.Context, file string, options url.Values) (*handle, error) {
	h := &handle{file: file}
	if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) > coarsestTick {
		h.atRest = info
	}
	lockWait := maxLockWait
	if deadline, ok := ctx.Deadline(); ok { // no context interrupts the wait
		lockWait = min(lockWait, time.Until(deadline)/3)
	}
	options.Set("_busy_timeout", strconv.FormatInt(lockWait.Milliseconds(), 10))
	options.Set("_query_only", "1")
	path := url.URL{Path: filepath.ToSlash(file)}
	db, err := new(sqlite3.SQLiteDriver).Open("file:" + path.EscapedPath() + "?" + options.Encode())
	if err != nil {
		return nil, err
	}
	h.db = db.(*sqlite3.SQLiteConn)
	h.db.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	return h, nil
}

// transact does work in one read transaction. After an error, the handle must be closed.
func (h *handle) transact(ctx context.Context, work func(*snapshot) error) error {
	if _, err := h.db.ExecContext(ctx, "BEGIN", nil); err != nil {
		return err
	}
	var version sqldriver.Value // reading it takes the shared lock
	err := h.each(ctx, "PRAGMA schema_version", func(row []sqldriver.Value) { version = row[0] })
	if err == nil && version != h.schemaVersion {
		h.schemaVersion = version
		err = h.listRelations(ctx)
	}
	if err == nil {
		err = work(&h.snapshot)
	}
	if err == nil && !h.db.AutoCommit() { // a failed statement may have ended the transaction
		_, err = h.db.ExecContext(ctx, "ROLLBACK", nil)
	}
	return err
}

func (h *handle) close() {
	if h != nil {
		_ = h.db.Close() // nothing was written, so nothing is lost
	}
}
