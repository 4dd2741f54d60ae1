package csvfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"driftline/model/redact"
)

const (
	headSize      = 64 << 10
	maxRecordSize = 64 << 20
)

// A cutter cuts text into blocks.
type cutter struct {
	Dialect
	text   Text
	unread block // read from text, but in no block yet
	ended  bool
}

// cut fills buffer with the next block, which is empty at the end. It returns
// the buffer, grown if one record needed that.
func (c *cutter) cut(buffer []byte) (block, []byte, error) {
	buffer = append(buffer[:0], c.unread.text...)
	for {
		for !c.ended && len(buffer) < cap(buffer) {
			n, err := c.text.Read(buffer[len(buffer):cap(buffer)])
			buffer = buffer[:len(buffer)+n]
			c.ended = errors.Is(err, io.EOF)
			if err != nil && !c.ended {
				return block{}, buffer, err
			}
		}
		size := len(buffer)
		if !c.ended {
			size = c.wholeRecords(buffer)
		}
		if size > 0 || c.ended {
			whole := block{buffer[:size], c.unread.line}
			c.unread = block{
				append(c.unread.text[:0], buffer[size:]...), whole.line + int64(bytes.Count(whole.text, []byte{c.EOL})),
			}
			return whole, buffer, nil
		}
		if len(buffer) >= maxRecordSize {
			return block{}, buffer, redact.Errorf("line %d has a quote that is never closed, or is longer than %d MiB",
				c.unread.line, maxRecordSize>>20)
		}
		buffer = append(make([]byte, 0, min(max(2*len(buffer), headSize), maxRecordSize)), buffer...)
	}
}

// putBack returns the unused end of the latest block.
func (c *cutter) putBack(rest block) {
	c.unread = block{append(slices.Clip(rest.text), c.unread.text...), rest.line}
}

func (c *cutter) skipLines(n int64) error {
	for n > 0 {
		switch _, err := c.text.ReadSlice(c.EOL); {
		case err == nil:
			n, c.unread.line = n-1, c.unread.line+1
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	return nil
}
