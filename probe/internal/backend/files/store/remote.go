package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"driftline/model"

	"driftline/model/redact"
)

const (
	firstWindow   = 64 << 10 // holds most footers
	largestWindow = 16 << 20
	longestPause  = time.Minute
)

// A span is a range of a file's bytes. With no length it is the whole file.
type span struct {
	offset, length int64
}

func (s span) header() string { return fmt.Sprintf("bytes=%d-%d", s.offset, s.offset+s.length-1) }

// A part is a server's answer for a span.
type part struct {
	io.ReadCloser
	offset   int64
	size     int64 // of the whole file, or -1 if the server does not say
	isWhole  bool  // the server sent everything, whatever was asked
	version  string
	modified time.Time
}

// A fetcher asks a server for a span of a file.
type fetcher func(ctx context.Context, path string, want span) (part, error)

var errChanged = redact.Errorf("the file changed while it was read")

func emptyPart() part { return part{ReadCloser: http.NoBody} }

func partOf(body io.ReadCloser, header http.Header, length int64) (part, error) {
	p := part{ReadCloser: body, size: length, isWhole: header.Get("Content-Range") == "", version: header.Get("ETag")}
	p.modified, _ = http.ParseTime(header.Get("Last-Modified")) // zero if not given
	if p.isWhole {
		return p, nil
	}
	var last int64
	if _, err := fmt.Sscanf(header.Get("Content-Range"), "bytes %d-%d/%d", &p.offset, &last, &p.size); err != nil {
		return part{}, errors.Join(redact.Errorf("the server does not say which bytes it sent"), body.Close())
	}
	return p, nil
}

// transport is shared, so that files on one server reuse its connections.
var transport = sync.OnceValue(func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DisableCompression = true
	t.MaxIdleConnsPerHost = 16
	t.ResponseHeaderTimeout = longestPause
	return t
})

// copyTo writes the rest of a part, and fails if the server stops or stalls.
func (p part) copyTo(w io.Writer) (int64, error) {
	defer p.Close()
	stalled := time.AfterFunc(longestPause, func() { p.Close() })
	n, err := io.Copy(watchedWriter{w, stalled}, p)
	switch {
	case !stalled.Stop():
		return n, redact.Errorf("the server sent nothing for a minute")
	case errors.Is(err, io.ErrUnexpectedEOF), err == nil && p.isWhole && p.size >= 0 && n != p.size:
		return n, redact.Errorf("the connection was lost before the end of the file")
	}
	return n, err
}

type watchedWriter struct {
	to      io.Writer
	stalled *time.Timer
}

func (w watchedWriter) Write(p []byte) (int, error) {
	w.stalled.Reset(longestPause)
	return w.to.Write(p)
}

func (fetch fetcher) stat(ctx context.Context, path string) (Entry, error) {
	p, err := fetch(ctx, path, span{length: 1}) // a signed URL allows no HEAD, and HEAD's errors give no cause
	if err != nil {
		return Entry{}, named(path, err)
	}
	defer p.Close()
	public := model.PublicPath(path)
	return Entry{Path: path, Key: public[strings.LastIndex(public, "/")+1:], Size: p.size, Modified: p.modified}, nil
}

func (fetch fetcher) download(ctx context.Context, path, scratch string) (string, error) {
	p, err := fetch(ctx, path, span{})
	if err != nil {
		return "", named(path, err)
	}
	file, err := os.Create(scratch)
	if err != nil {
		return "", errors.Join(err, p.Close())
	}
	n, err := p.copyTo(file)
	if err == nil && p.size >= 0 && n != p.size {
		err = redact.Errorf("the server sent only part of the file")
	}
	return scratch, named(path, errors.Join(err, file.Close()))
}

func (fetch fetcher) open(ctx context.Context, path string) (File, error) {
	p, err := fetch(ctx, path, span{length: firstWindow})
	if err != nil {
		return nil, named(path, err)
	}
	if p.isWhole { // the server knows no ranges
		file, err := TempFile(func(w io.Writer) (int64, error) { return p.copyTo(w) })
		return file, named(path, err)
	}
	f := &remoteFile{ctx: ctx, fetch: fetch, path: path, size: p.size, version: p.version}
	return f, named(path, f.keep(p, 0))
}

func named(path string, err error) error {
	if err == nil {
		return nil
	}
	return redact.Errorf("%s: %w", model.PublicPath(path), err)
}

// A remoteFile reads through a window, which grows while reading goes straight on.
type remoteFile struct {
	ctx     context.Context
	fetch   fetcher
	path    string
	size    int64
	version string

	mu     sync.Mutex
	window bytes.Buffer
	start  int64
}

func (f *remoteFile) Size() int64  { return f.size }
func (f *remoteFile) Close() error { return nil }

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n < len(p) {
		at, end := offset+int64(n), f.start+int64(f.window.Len())
		switch {
		case at >= f.size:
			return n, io.EOF
		case at >= f.start && at < end:
			n += copy(p[n:], f.window.Bytes()[at-f.start:])
			continue
		}
		length := max(int64(len(p)-n), firstWindow)
		if at == end {
			length = max(length, 2*int64(f.window.Len()))
		}
		if err := f.move(max(0, min(at, f.size-firstWindow)), min(length, largestWindow)); err != nil {
			return n, named(f.path, err)
		}
		if at >= f.start+int64(f.window.Len()) {
			return n, named(f.path, redact.Errorf("the server sent less than was asked for"))
		}
	}
	return n, nil
}

func (f *remoteFile) move(offset, length int64) error {
	p, err := f.fetch(f.ctx, f.path, span{offset: offset, length: length})
	if err != nil {
		return err
	}
	if p.size != f.size || p.version != f.version {
		return errors.Join(errChanged, p.Close())
	}
	return f.keep(p, offset)
}

func (f *remoteFile) keep(p part, offset int64) error {
	f.window.Reset()
	if p.offset != offset || p.isWhole {
		return errors.Join(redact.Errorf("the server sent other bytes than were asked for"), p.Close())
	}
	f.start = offset
	_, err := p.copyTo(&f.window)
	if err != nil {
		f.window.Reset()
	}
	return err
}
