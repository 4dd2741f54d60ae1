package csvfile

import "driftline/probe/internal/embedded"

// A tally counts what one pass over the files changed or left out.
type tally struct {
	columns            []columnTally
	cutRows, blankRows int64
}

type columnTally struct{ undecodable, misfits, inexact int64 }

func (t *tally) add(other tally) {
	t.cutRows += other.cutRows
	t.blankRows += other.blankRows
	for i, column := range other.columns {
		t.columns[i].undecodable += column.undecodable
		t.columns[i].misfits += column.misfits
		t.columns[i].inexact += column.inexact
	}
}

// Misfits words the loss of the values that the option ignore_errors makes NULL.
const Misfits = "ignore_errors made NULL of %s that did not fit the column's type"

// Rounded words the loss of the numbers that are read as floats, though they have more digits.
const Rounded = "no decimal holds all its numbers, so a float rounded %s"

// Losses count what the rows lost as they were read.
func (t *Table) Losses() (losses embedded.Losses) {
	for i, column := range t.tally.columns {
		losses.Add(t.names[i], column.undecodable, "value", Undecodable)
		losses.Add(t.names[i], column.misfits, "value", Misfits)
		if t.facts[i].rounds() {
			losses.Add(t.names[i], column.inexact, "value", Rounded+"; set the option infer_schema to false to compare text")
		}
	}
	losses.Add("", t.undecodableNames, "column name", Undecodable)
	losses.Add("", t.tally.cutRows, "row", "truncate_ragged_lines cut values from %s")
	return losses
}

// EmptyRows counts the skipped records that may have stood for rows of NULLs.
func (t *Table) EmptyRows() int64 { return t.tally.blankRows }
