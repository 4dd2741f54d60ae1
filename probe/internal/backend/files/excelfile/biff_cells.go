package excelfile

import (
	"math"

	"driftline/probe/internal/backend/arrowrows"

	"driftline/model/redact"
)

// biffRows reads a sheet of an .xls file, by row number less one.
func (w *workbook) biffRows(sheet int) (rows []row, err error) {
	defer arrowrows.Recover(&err)
	var number, column int
	set := func(c cell) {
		for len(rows) <= number {
			rows = append(rows, row{number: len(rows) + 1})
		}
		rows[number].set(column, c)
	}
	for rest, depth := w.stream[w.sheets[sheet].offset:], 0; ; {
		switch r := nextRecord(&rest); {
		case r.kind == recordBegin:
			depth++
		case r.kind == recordEnd:
			depth--
			if depth <= 0 {
				return rows, nil
			}
		case depth != 1: // a chart
		case r.kind == recordFormulaText:
			set(textCell(r.text(2)))
		case isCell(r.kind):
			number, column = r.short(), r.short()
			if column > math.MaxUint8 {
				return nil, redact.Errorf("a cell is outside the sheet")
			}
			for set(w.biffCell(&r)); r.kind == recordManyNumbers && len(r.data) > 2; {
				column++
				set(w.biffCell(&r))
			}
		}
	}
}

func isCell(kind int) bool {
	switch kind {
	case recordFormula, recordManyNumbers, recordSharedText, recordNumber, recordText, recordBoolOrError,
		recordShortNumber:
		return true
	}
	return false
}

func (w *workbook) biffCell(r *record) cell {
	format := w.formatOf(r.short())
	switch r.kind {
	case recordSharedText:
		return textCell(w.strings[r.number(4)])
	case recordText:
		return textCell(r.text(2))
	case recordShortNumber, recordManyNumbers:
		return numberCell(shortNumber(uint32(r.number(4))), format, w.is1904)
	case recordBoolOrError:
		if value, isError := r.number(1), r.number(1) != 0; !isError {
			return booleanCell(value != 0)
		}
		return cell{kind: failure}
	}
	const isBoolean, isError = 1, 2
	switch bits := r.number(8); {
	case r.kind == recordNumber || bits>>48 != math.MaxUint16:
		return numberCell(math.Float64frombits(bits), format, w.is1904)
	case byte(bits) == isBoolean:
		return booleanCell(byte(bits>>16) != 0)
	case byte(bits) == isError:
		return cell{kind: failure}
	}
	return cell{} // a formula's text follows in a record of its own
}

// shortNumber reads 30 bits of an integer or of a float, in units or hundredths.
func shortNumber(bits uint32) float64 {
	value := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&2 != 0 {
		value = float64(int32(bits) >> 2)
	}
	if bits&1 != 0 {
		value /= 100
	}
	return value
}
