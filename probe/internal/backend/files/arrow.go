package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

func arrowReader(o *options, j *job) reader {
	j.takeScanOptions(o)
	return j.readTables(decodeArrow)
}

// decodeArrow opens a file in either of Arrow's layouts.
func decodeArrow(ctx context.Context, in input, use func(model.Schema, embedded.Rows)) (err error) {
	opened, err := in.seekable(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	defer arrowrows.Recover(&err)
	head, err := io.ReadAll(io.LimitReader(store.Reader(opened), int64(len(ipc.Magic))))
	switch {
	case err != nil:
		return err
	case string(head) == string(ipc.Magic):
		file, err := openArrowFile(opened)
		if err != nil {
			return redact.Errorf("not a whole Arrow file: %w", err)
		}
		defer file.reader.Close()
		schema := arrowrows.Schema(file.reader.Schema())
		use(schema, arrowrows.Rows(file, schema))
	case strings.HasPrefix(string(head), "\xff\xff\xff\xff"):
		streams, err := openArrowStreams(opened)
		if err != nil {
			return redact.Errorf("not a whole Arrow stream: %w", err)
		}
		defer func() { streams.Release() }()
		schema := arrowrows.Schema(streams.Schema())
		use(schema, arrowrows.Rows(streams, schema))
	default:
		return redact.Errorf("not an Arrow file or stream; Feather must be version 2")
	}
	return nil
}

// streamBatches reads one stream after another, as a writer that appends leaves them.
type streamBatches struct {
	*ipc.Reader
	source *io.SectionReader
	err    error
}

// openArrowStreams insists on the mark that ends a stream, without which one that was cut short looks whole.
func openArrowStreams(opened store.File) (*streamBatches, error) {
	const end = "\xff\xff\xff\xff\x00\x00\x00\x00"
	tail := make([]byte, len(end))
	if _, err := opened.ReadAt(tail, max(0, opened.Size()-int64(len(end)))); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(tail) != end {
		return nil, redact.Errorf("it lacks the mark that a writer ends with")
	}
	source := store.Reader(opened)
	first, err := ipc.NewReader(source, ipc.WithEnsureNativeEndian(true))
	return &streamBatches{Reader: first, source: source}, err
}

func (b *streamBatches) Err() error { return cmp.Or(b.err, b.Reader.Err()) }

func (b *streamBatches) Next() bool {
	for !b.Reader.Next() {
		read, _ := b.source.Seek(0, io.SeekCurrent) // this cannot fail
		if b.Reader.Err() != nil || read == b.source.Size() {
			return false
		}
		next, err := ipc.NewReader(b.source, ipc.WithEnsureNativeEndian(true))
		if err != nil || !arrowrows.Schema(next.Schema()).Equal(arrowrows.Schema(b.Schema())) {
			b.err = redact.Errorf("what follows the first Arrow stream is not a stream with the same columns")
			return false
		}
		b.Release()
		b.Reader = next
	}
	return true
}

type fileBatches struct {
	reader *ipc.FileReader
	source *trackedFile
	next   int
	batch  arrow.RecordBatch
	err    error
}

// A trackedFile remembers how far it has been read.
type trackedFile struct {
	store.File
	furthest int64
}

func (f *trackedFile) ReadAt(p []byte, offset int64) (int, error) {
	f.furthest = max(f.furthest, offset+int64(len(p)))
	return f.File.ReadAt(p, offset)
}

func openArrowFile(opened store.File) (*fileBatches, error) {
	source := &trackedFile{File: opened}
	reader, err := ipc.NewFileReader(store.Reader(source), ipc.WithEnsureNativeEndian(true))
	source.furthest = 0 // that was the footer
	return &fileBatches{reader: reader, source: source}, err
}

func (b *fileBatches) RecordBatch() arrow.RecordBatch { return b.batch }
func (b *fileBatches) Err() error                     { return b.err }

func (b *fileBatches) Next() bool {
	if b.next == b.reader.NumRecords() {
		b.err = checkNotJoined(b.source.File, b.source.furthest, string(ipc.Magic))
		return false
	}
	b.batch, b.err = b.reader.RecordBatch(b.next)
	b.next++
	return b.err == nil
}
