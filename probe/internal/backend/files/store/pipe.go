package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"driftline/model/redact"
)

// stdinPath names standard input.
const stdinPath = "-"

// WithPipes lets this machine's disk also read standard input and pipes. Any other store comes back
// as it is, and so does a confined disk, whose standard input is not the caller's.
func WithPipes(from Store) Store {
	if _, ok := from.(Disk); !ok {
		return from
	}
	return &pipedDisk{}
}

// A pipedDisk copies a pipe to a temporary file, since a reader makes several passes.
type pipedDisk struct {
	Disk
	// named has the pipes that mkfifo made. They can be filled again, so the next comparison reads them anew.
	named pipes
}

// inherited has standard input and pipes such as /dev/fd/63. They can be read only once, so their copies
// last as long as the process.
var inherited pipes

type pipes struct {
	mu     sync.Mutex
	copies []*pipeCopy
}

type pipeCopy struct {
	of   fs.FileInfo
	done chan struct{} // closed once the rest is set
	file *os.File      // has no name, so nothing is left behind
	size int64
	err  error
}

// copyOf returns the whole of a pipe, or nil if path is none.
func (d *pipedDisk) copyOf(ctx context.Context, path string) (File, error) {
	info, open, err := findPipe(path)
	if open == nil {
		return nil, err
	}
	kept := &d.named
	if path == stdinPath || strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/") {
		kept = &inherited
	}
	c := kept.start(info, open)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.done:
	}
	if c.err != nil {
		return nil, redact.Errorf("cannot keep a copy of the pipe: %w", c.err)
	}
	return sharedFile{diskFile{ctx, c.file, c.size}}, nil
}

// findPipe gives no way to open a path that is not a pipe.
func findPipe(path string) (info fs.FileInfo, open func() (io.ReadCloser, error), err error) {
	if path == stdinPath || path == "/dev/stdin" {
		if info, err = os.Stdin.Stat(); err != nil || info.Mode()&fs.ModeCharDevice != 0 {
			return nil, nil, redact.Errorf("nothing is piped into standard input")
		}
		return info, func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil }, nil
	}
	if info, _ = os.Stat(path); info == nil || info.Mode()&fs.ModeNamedPipe == 0 { // the disk reports a fault
		return nil, nil, nil
	}
	return info, func() (io.ReadCloser, error) { return os.Open(path) }, nil
}

// start begins to copy a pipe, unless that has begun. Nothing can interrupt the wait for a writer, so
// it has a goroutine of its own.
func (p *pipes) start(info fs.FileInfo, open func() (io.ReadCloser, error)) *pipeCopy {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := slices.IndexFunc(p.copies, func(c *pipeCopy) bool { return os.SameFile(c.of, info) }); at >= 0 {
		return p.copies[at]
	}
	c := &pipeCopy{of: info, done: make(chan struct{})}
	p.copies = append(p.copies, c)
	go func() {
		c.err = c.fill(open)
		close(c.done)
	}()
	return c
}

func (c *pipeCopy) fill(open func() (io.ReadCloser, error)) error {
	pipe, err := open()
	if err != nil {
		return err
	}
	defer pipe.Close()
	if c.file, err = os.CreateTemp("", "driftline-"); err != nil {
		return err
	}
	if err := os.Remove(c.file.Name()); err != nil {
		return err
	}
	c.size, err = io.Copy(c.file, pipe)
	return err
}

// A sharedFile stays open for the next reader.
type sharedFile struct{ diskFile }

func (sharedFile) Close() error { return nil }

func (d *pipedDisk) Stat(ctx context.Context, path string) (Entry, error) {
	switch file, err := d.copyOf(ctx, path); {
	case err != nil:
		return Entry{}, err
	case file != nil:
		return Entry{Path: path, Key: path, Size: file.Size(), IsPipe: true}, nil
	}
	return d.Disk.Stat(ctx, path)
}

func (d *pipedDisk) Open(ctx context.Context, path string) (File, error) {
	if file, err := d.copyOf(ctx, path); file != nil || err != nil {
		return file, err
	}
	return d.Disk.Open(ctx, path)
}

func (d *pipedDisk) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	switch file, err := d.copyOf(ctx, path); {
	case err != nil:
		return "", err
	case file != nil:
		return scratch, copyFile(scratch, file)
	}
	return d.Disk.LocalPath(ctx, path, scratch)
}

func copyFile(path string, from File) error {
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, Reader(from))
	return errors.Join(err, to.Close())
}
