// Package store is the one way to reach files, wherever they are kept.
package store

import (
	"context"
	"io"
	"strings"
	"time"

	"driftline/model"
	"driftline/probe/internal/driver"

	"driftline/model/redact"
)

// A Store only reads, and is safe for concurrent use. An error for a path that
// does not exist wraps [fs.ErrNotExist].
type Store interface {
	// Stat describes a file or folder.
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns the files below folder whose keys match a glob, sorted by
	// key. The glob "**" matches them all.
	List(ctx context.Context, folder, glob string) ([]Entry, error)
	// Open gives random access to a file for as long as ctx lasts.
	Open(ctx context.Context, path string) (File, error)
	// LocalPath returns where DuckDB can read a file. A store that is not this
	// machine's disk copies it to scratch, which the caller removes.
	LocalPath(ctx context.Context, path, scratch string) (string, error)
}

// An Entry describes a file or folder.
type Entry struct {
	Path     string // what the store's methods take; show it through [model.PublicPath]
	Key      string // the path below the listed folder, with forward slashes
	Size     int64
	Modified time.Time
	IsFolder bool
	IsPipe   bool // so its name says nothing of its format
}

// A File is an open file.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
}

// For returns the store that a connection leads to. Its "host" is a URL, or
// unset for this machine's disk, and its other settings are storage options.
func For(ctx context.Context, conn model.Connection) (Store, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(conn.Params["host"]), "://")
	switch {
	case scheme == "":
		return diskFor(ctx), nil
	case InCloud(conn.Params["host"]):
		return Objects(conn.Params, nil), nil
	case scheme == "http" || scheme == "https":
		return web{}, nil
	}
	return nil, &driver.Error{
		Class: "UnsupportedError", Err: redact.Errorf("driftline cannot read %s:// files", scheme),
		Hint: "it reads local files, s3://, gs://, abfss://, http:// and https://",
	}
}

// Reader reads a file from its start.
func Reader(file File) *io.SectionReader { return io.NewSectionReader(file, 0, file.Size()) }
