package files

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"driftline/probe/internal/backend/files/store"

	"driftline/model/redact"
)

// A codec unpacks a compressed file.
type codec struct {
	name string
	open func(io.Reader) (io.ReadCloser, error)
}

var bzip2Start = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// codecOf tells compression by a file's first bytes, since names are often wrong.
func codecOf(file io.ReaderAt) (codec, bool) {
	head := make([]byte, 10)
	n, _ := file.ReadAt(head, 0) // the reader that follows meets the same error
	starts := func(magic string) bool { return bytes.HasPrefix(head[:n], []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		return codec{"gzip", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }}, true
	case starts("\x78\x01"), starts("\x78\x9c"), starts("\x78\xda"):
		return codec{"zlib", openZlib}, true
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"):
		return codec{"zstd", openZstd}, true
	case starts("\x04\x22\x4d\x18"):
		return codec{"lz4", func(r io.Reader) (io.ReadCloser, error) {
			return io.NopCloser(lz4.NewReader(r)), nil
		}}, true
	case bzip2Start.Match(head[:n]):
		return codec{"bzip2", func(r io.Reader) (io.ReadCloser, error) {
			return io.NopCloser(bzip2.NewReader(r)), nil
		}}, true
	case starts("\xfd7zXZ\x00"):
		return codec{"xz", func(r io.Reader) (io.ReadCloser, error) {
			unpacked, err := xz.NewReader(r)
			return io.NopCloser(unpacked), err
		}}, true
	}
	return codec{}, false
}

// zlibStreams reads one stream after another, as the other codecs do by themselves.
type zlibStreams struct {
	io.ReadCloser
	packed *bufio.Reader // zlib takes no more from it than a stream's own bytes
}

func openZlib(r io.Reader) (io.ReadCloser, error) {
	packed := bufio.NewReader(r)
	first, err := zlib.NewReader(packed)
	return zlibStreams{first, packed}, err
}

func (z zlibStreams) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if _, err := z.packed.Peek(1); err != nil {
		return n, err
	}
	return n, z.ReadCloser.(zlib.Resetter).Reset(z.packed, nil)
}

func openZstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r)
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// stream reads a file from its start, unpacking it if it is compressed.
func (in input) stream(ctx context.Context) (io.ReadCloser, error) {
	file, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	codec, compressed := codecOf(file)
	if !compressed {
		return struct {
			io.Reader
			io.Closer
		}{store.Reader(file), file}, nil
	}
	unpacked, err := codec.open(bufio.NewReaderSize(store.Reader(file), 64<<10))
	if err != nil {
		return nil, errors.Join(codec.wrap(err), file.Close())
	}
	return unpacker{codec, unpacked, file}, nil
}

func (in input) opener(ctx context.Context) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return in.stream(ctx) }
}

// wrap words an error so that no parser takes a cut-off stream for the end of its data.
func (c codec) wrap(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return redact.Errorf("the %s data is cut short", c.name)
	}
	return redact.Errorf("the %s data: %w", c.name, err)
}

type unpacker struct {
	codec    codec
	unpacked io.ReadCloser
	file     io.Closer
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = u.codec.wrap(err)
	}
	return n, err
}

func (u unpacker) Close() error {
	u.unpacked.Close() // it only repeats what Read said
	return u.file.Close()
}

// seekable gives random access to a file, unpacking a compressed one to a temporary file first.
func (in input) seekable(ctx context.Context) (store.File, error) {
	file, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	if _, compressed := codecOf(file); !compressed {
		return file, nil
	}
	file.Close()
	packed, err := in.stream(ctx)
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	return store.TempFile(func(w io.Writer) (int64, error) { return io.Copy(w, packed) })
}
