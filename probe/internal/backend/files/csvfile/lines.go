package csvfile

import (
	"bytes"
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
	// ends has where each record's line end ends.
	ends    []int32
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
		if cut, batch.buffer, err = from.cut(batch.buffer); err != nil {
			yield(nil, err)
			return
		}
		batch.of, batch.text = t, cut.text
		part := func(yield func(embedded.Batch, error) bool) { yield(batch, batch.findRecords(isFirst)) }
		if len(cut.text) == 0 || !yield(part, nil) {
			return
		}
	}
}

// errOddLine leaves a file to an ordinary pass, which can name the line.
var errOddLine = redact.Errorf("a line may be no row")

func (l *lines) findRecords(isFirst bool) error {
	from := l.of.body
	l.dialect = from.dialectOf(l.text)
	l.ends, l.records, l.isBlank = l.ends[:0], l.records[:0], l.isBlank[:0]
	for rest := (block{text: l.text}); ; {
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
		l.ends = append(l.ends, int32(len(l.text)-len(rest.text)))
		l.records = append(l.records, embedded.CellOf(record))
		l.isBlank = append(l.isBlank, isBlank)
	}
}

// appendKept adds some records to text, each with its line end.
func (l *lines) appendKept(text []byte, rows []bool) []byte {
	start := int32(0)
	for row, end := range l.ends {
		if rows[row] {
			text = append(text, l.text[start:end]...)
			if l.text[end-1] != l.dialect.EOL {
				text = append(text, l.dialect.EOL)
			}
		}
		start = end
	}
	return text
}
