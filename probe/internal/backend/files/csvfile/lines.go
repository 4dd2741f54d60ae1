package csvfile

import (
	"bytes"
	"iter"
	"sync"

	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// linesSize is how much text a batch holds, which is little enough to stay in a core's cache.
const linesSize = 512 << 10

// lines is a batch of records, each of which is one value: its text.
type lines struct {
	of      *twin
	buffer  []byte
	text    []byte
	dialect Dialect
	// spans has where each record is in the text, with its line end.
	spans [][2]int32
	// found also counts the records that were not wanted.
	found   int
	records []embedded.Cell
	// isBlank marks the records that may be no rows. They are kept, so that an ordinary pass counts them.
	isBlank []bool
}

var spareLines = sync.Pool{New: func() any { return &lines{buffer: make([]byte, 0, linesSize)} }}

func (l *lines) Len() int { return len(l.records) }

func (l *lines) Columns() []embedded.Vector {
	return []embedded.Vector{embedded.VectorOf(l.isBlank, nil), embedded.VectorOf(l.records, nil)}
}

func (l *lines) Keep(rows []bool) error { return l.of.keep(l, rows) }

func (l *lines) Release() {
	l.of = nil
	spareLines.Put(l)
}

// stream reads the twin's file again.
func (t *twin) stream(yield func(embedded.Part, error) bool) {
	from, err := openBody(t.files[0], t.opts)
	if err != nil {
		yield(nil, err)
		return
	}
	defer from.Close()
	if layoutOf(from) != layoutOf(t.body) {
		yield(nil, errChanged)
		return
	}
	for isFirst := true; ; isFirst = false {
		batch := spareLines.Get().(*lines)
		var cut block
		// A buffer that has grown would cut the file elsewhere than the last time.
		if cut, batch.buffer, err = from.cut(batch.buffer[:0:linesSize]); err != nil {
			yield(nil, err)
			return
		}
		batch.of, batch.text = t, cut.text
		part := func(only []int) iter.Seq2[embedded.Batch, error] {
			return func(yield func(embedded.Batch, error) bool) { yield(batch, batch.findRecords(isFirst, only)) }
		}
		if len(cut.text) == 0 || !yield(part, nil) {
			return
		}
	}
}

// errOddLine leaves a file to an ordinary pass, which can name the line.
var errOddLine = redact.Errorf("a line may be no row")

func (l *lines) findRecords(isFirst bool, only []int) error {
	from := l.of.body
	l.dialect = from.dialectOf(l.text)
	l.spans, l.records, l.isBlank, l.found = l.spans[:0], l.records[:0], l.isBlank[:0], 0
	for rest := (block{text: l.text}); ; l.found++ {
		start := len(l.text) - len(rest.text)
		record, _, ok := l.dialect.next(&rest)
		if !ok {
			return nil
		}
		isBlank := from.isBlank(record, len(from.header))
		// Any batch's last lines may be within the file's last.
		if isFirst || len(rest.text) < tailSize {
			isOpen := l.dialect.Quote != 0 && bytes.Count(record, []byte{l.dialect.Quote})%2 == 1
			if isOpen || from.strayNote(record, 0, isFirst) != "" {
				return errOddLine
			}
			isFirst = isFirst && isBlank
		}
		if next := len(l.records); only != nil && (next == len(only) || only[next] != l.found) {
			continue
		}
		l.spans = append(l.spans, [2]int32{int32(start), int32(len(l.text) - len(rest.text))})
		l.records = append(l.records, embedded.CellOf(record))
		l.isBlank = append(l.isBlank, isBlank)
	}
}

// appendKept adds some records to text, each with its line end.
func (l *lines) appendKept(text []byte, rows []bool) []byte {
	for row, span := range l.spans {
		if start, end := span[0], span[1]; rows[row] {
			text = append(text, l.text[start:end]...)
			if l.text[end-1] != l.dialect.EOL {
				text = append(text, l.dialect.EOL)
			}
		}
	}
	return text
}
