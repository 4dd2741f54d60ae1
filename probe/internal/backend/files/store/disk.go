package store

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model/redact"
)

// Disk is this machine's file system.
type Disk struct{}

// Stat implements [Store].
func (Disk) Stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Path: path, Key: info.Name(), Size: info.Size(), Modified: info.ModTime(), IsFolder: info.IsDir()}, nil
}

// List implements [Store]. A folder that cannot be read is an error, so that
// no file is silently left out.
func (d Disk) List(ctx context.Context, folder, glob string) ([]Entry, error) {
	if _, err := os.Stat(folder); err != nil {
		return nil, err
	}
	var entries []Entry
	err := doublestar.GlobWalk(os.DirFS(folder), glob, func(key string, _ fs.DirEntry) error {
		entry, err := d.Stat(ctx, filepath.Join(folder, key))
		if err != nil {
			return err
		}
		entry.Key = key
		entries = append(entries, entry)
		return ctx.Err()
	}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, redact.Errorf("cannot list %s: %v", folder, err) //nolint:errorlint // a broken link must not pass for a missing folder
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Key == b.Key }), nil
}

// Open implements [Store].
func (Disk) Open(ctx context.Context, path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // a pipe would block, or read as empty
		return nil, redact.Errorf("%s is not a regular file; save its data to one first", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err = file.Stat(); err != nil {
		file.Close()
		return nil, err
	}
	return diskFile{ctx, file, info.Size()}, nil
}

// LocalPath implements [Store].
func (Disk) LocalPath(_ context.Context, path, _ string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

type diskFile struct {
	ctx  context.Context
	file *os.File
	size int64
}

func (f diskFile) Size() int64  { return f.size }
func (f diskFile) Close() error { return f.file.Close() }

func (f diskFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	return f.file.ReadAt(p, offset)
}
