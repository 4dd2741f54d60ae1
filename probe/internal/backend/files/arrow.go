package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/embedded"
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
		file, err := ipc.NewFileReader(store.Reader(opened), ipc.WithEnsureNativeEndian(true))
		if err != nil {
			return fmt.Errorf("not a whole Arrow file: %w", err)
		}
		defer file.Close()
		schema := arrowrows.Schema(file.Schema())
		use(schema, arrowrows.Rows(&fileBatches{file: file}, schema))
	case strings.HasPrefix(string(head), "\xff\xff\xff\xff"):
		stream, err := openArrowStream(opened)
		if err != nil {
			return fmt.Errorf("not a whole Arrow stream: %w", err)
		}
		defer stream.Release()
		schema := arrowrows.Schema(stream.Schema())
		use(schema, arrowrows.Rows(stream, schema))
	default:
		return errors.New("not an Arrow file or stream; Feather must be version 2")
	}
	return nil
}

// openArrowStream insists on the mark that ends a stream, without which one that was cut short looks whole.
func openArrowStream(opened store.File) (*ipc.Reader, error) {
	const end = "\xff\xff\xff\xff\x00\x00\x00\x00"
	tail := make([]byte, len(end))
	if _, err := opened.ReadAt(tail, max(0, opened.Size()-int64(len(end)))); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	} else if string(tail) != end {
		return nil, errors.New("it lacks the mark that a writer ends with")
	}
	return ipc.NewReader(store.Reader(opened), ipc.WithEnsureNativeEndian(true))
}

type fileBatches struct {
	file  *ipc.FileReader
	next  int
	batch arrow.RecordBatch
	err   error
}

func (b *fileBatches) RecordBatch() arrow.RecordBatch { return b.batch }
func (b *fileBatches) Err() error                     { return b.err }

func (b *fileBatches) Next() bool {
	if b.next == b.file.NumRecords() {
		return false
	}
	b.batch, b.err = b.file.RecordBatch(b.next)
	b.next++
	return b.err == nil
}
