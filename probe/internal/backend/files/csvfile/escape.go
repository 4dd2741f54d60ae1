package csvfile

// escapedNull is the field that \N gives. It is not UTF-8, so no text can equal it, and is too long for raw bytes to by chance.
const escapedNull = "\xff\xfe an escaped NULL \xfe\xff"

// escapedRecordEnd is recordEnd for a dialect with an escape character.
func (d *Dialect) escapedRecordEnd(text []byte) (end int, lines int64) {
	var inQuotes, isEscaped bool
	for i, c := range text {
		if c == d.EOL {
			lines++
		}
		switch {
		case isEscaped:
			isEscaped = false
		case c == d.Escape:
			isEscaped = inQuotes || !d.EscapesOnlyInQuotes
		case c == d.Quote && d.Quote != 0:
			inQuotes = !inQuotes
		case c == d.EOL && !inQuotes:
			return i + 1, lines
		}
	}
	return -1, lines
}

// controlLetters are how Postgres's COPY and the mysql client write control characters. Neither quotes a field.
var controlLetters = map[byte]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v', 'Z': 0x1a}

// appendEscaped adds what c stands for after the escape character. Where that means nothing, as in C:\data, both stay.
func (d *Dialect) appendEscaped(field []byte, c byte) []byte {
	switch {
	case c == d.Escape, c == d.Quote, c == d.Separator, c == d.EOL, c == '\r', c == '\n':
		return append(field, c)
	case c == '0':
		return append(field, 0)
	case d.Quote == 0 && controlLetters[c] != 0:
		return append(field, controlLetters[c])
	}
	return append(field, d.Escape, c)
}

// escapedField is firstField for one that is not quoted.
func (d *Dialect) escapedField(record []byte) (field []byte, size int, _ error) {
	if len(record) >= 2 && record[0] == d.Escape && record[1] == 'N' && (len(record) == 2 || record[2] == d.Separator) {
		return []byte(escapedNull), 2, nil
	}
	field = record[:0]
	quotes := 0
	for ; size < len(record) && record[size] != d.Separator; size++ {
		c := record[size]
		switch {
		case c == d.Escape && size+1 < len(record):
			size++
			field = d.appendEscaped(field, record[size])
			continue
		case c == d.EOL:
			return nil, 0, errStrayQuote // only an open quote carries a record over a line end
		case c == d.Quote && d.Quote != 0:
			quotes++
		}
		field = append(field, c)
	}
	if quotes%2 == 1 {
		return nil, 0, errStrayQuote
	}
	return nilIfEmpty(field), size, nil
}

// quotedEscapedField is firstField for one that is quoted. A quote inside it is escaped or doubled.
func (d *Dialect) quotedEscapedField(record []byte) (field []byte, size int, _ error) {
	field = record[1:1]
	for size = 1; size < len(record); size++ {
		c, isLast := record[size], size+1 == len(record)
		switch {
		case c == d.Escape && !isLast:
			size++
			field = d.appendEscaped(field, record[size])
		case c != d.Quote:
			field = append(field, c)
		case isLast || record[size+1] == d.Separator:
			return field, size + 1, nil
		case record[size+1] == d.Quote:
			size++
			field = append(field, c)
		default:
			return nil, 0, errAfterQuote
		}
	}
	return nil, 0, errOpenQuote
}
