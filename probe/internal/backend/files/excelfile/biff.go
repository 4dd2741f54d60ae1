package excelfile

import (
	"encoding/binary"
	"io"

	"github.com/richardlehane/mscfb"

	"driftline/probe/internal/backend/arrowrows"

	"driftline/model/redact"
)

// biffSignature starts the container of an .xls file, and of an encrypted .xlsx file.
const biffSignature = "\xd0\xcf\x11\xe0"

// The records of Excel 97's format that bear on values.
const (
	recordFormula     = 0x06
	recordEnd         = 0x0a
	recordDateMode    = 0x22
	recordPassword    = 0x2f
	recordContinue    = 0x3c
	recordSheet       = 0x85
	recordManyNumbers = 0xbd
	recordStyle       = 0xe0
	recordStrings     = 0xfc
	recordSharedText  = 0xfd
	recordNumber      = 0x203
	recordText        = 0x204
	recordBoolOrError = 0x205
	recordFormulaText = 0x207
	recordShortNumber = 0x27e
	recordFormat      = 0x41e
	recordBegin       = 0x809
)

var errEncrypted = redact.Errorf("driftline cannot read a workbook that has a password")

// A record is read from its start. Reading past its end panics, for [arrowrows.Recover] to report.
type record struct {
	kind int
	data []byte
	more [][]byte // the records that continue it
}

// nextRecord takes a record and its continuations from stream.
func nextRecord(stream *[]byte) (r record) {
	take := func() []byte {
		end := 4 + int(binary.LittleEndian.Uint16((*stream)[2:]))
		data := (*stream)[4:end:end]
		*stream = (*stream)[end:]
		return data
	}
	r.kind = int(binary.LittleEndian.Uint16(*stream))
	for r.data = take(); len(*stream) >= 4 && binary.LittleEndian.Uint16(*stream) == recordContinue; {
		r.more = append(r.more, take())
	}
	return r
}

func (r *record) skip(n int) {
	for n > len(r.data) {
		n, r.data, r.more = n-len(r.data), r.more[0], r.more[1:]
	}
	r.data = r.data[n:]
}

// number reads an unsigned integer of some bytes.
func (r *record) number(size int) (n uint64) {
	if len(r.data) == 0 {
		r.data, r.more = r.more[0], r.more[1:]
	}
	for i, b := range r.data[:size] {
		n |= uint64(b) << (8 * i)
	}
	r.data = r.data[size:]
	return n
}

func (r *record) short() int { return int(r.number(2)) }

// text reads a string whose length takes some bytes. Each continuation says anew how wide its characters are.
func (r *record) text(lengthSize int) string {
	const wide, hasHints, hasRuns = 1, 4, 8
	length, flags, trailing := int(r.number(lengthSize)), r.number(1), 0
	if flags&hasRuns != 0 {
		trailing += 4 * r.short()
	}
	if flags&hasHints != 0 {
		trailing += int(r.number(4))
	}
	units := make([]uint16, length)
	for i := range units {
		if len(r.data) == 0 {
			flags = r.number(1)
		}
		units[i] = uint16(r.number(1 + int(flags&wide)))
	}
	r.skip(trailing)
	return decodeUTF16(units)
}

// openBIFF holds an .xls file in memory, as the format's 65,536 rows allow.
func openBIFF(file io.ReaderAt, size int64) (w *workbook, err error) {
	defer arrowrows.Recover(&err)
	container, err := mscfb.New(file)
	if err != nil {
		return nil, damaged(err)
	}
	for _, entry := range container.File {
		switch {
		case entry.Name == "EncryptedPackage":
			return nil, errEncrypted
		case entry.Name == "Workbook" && len(entry.Path) == 0 && entry.Size <= size:
			w = &workbook{stream: make([]byte, entry.Size)}
			if _, err := io.ReadFull(entry, w.stream); err != nil {
				return nil, damaged(err)
			}
			return w, w.readGlobals()
		}
	}
	return nil, redact.Errorf("not a whole workbook of Excel 97 or later; save it as .xlsx")
}

func (w *workbook) readGlobals() error {
	codes := map[int]string{}
	for rest := w.stream; ; {
		switch r := nextRecord(&rest); r.kind {
		case recordEnd:
			return nil
		case recordPassword:
			return errEncrypted
		case recordDateMode:
			w.is1904 = r.short() == 1
		case recordFormat:
			id := r.short()
			codes[id] = r.text(2)
		case recordStyle:
			r.skip(2)
			id := r.short()
			w.formats = append(w.formats, kindOfFormat(id, codes[id]))
		case recordSheet:
			offset, isWorksheet := r.number(4), r.short()>>8 == 0
			if isWorksheet {
				w.sheets = append(w.sheets, sheetRef{Name: r.text(1), offset: int(offset)})
			}
		case recordStrings:
			for r.skip(8); len(r.data) > 0 || len(r.more) > 0; {
				w.strings = append(w.strings, r.text(2))
			}
		}
	}
}
