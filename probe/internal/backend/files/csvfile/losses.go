package csvfile

import "driftline/probe/internal/embedded"

// A tally counts what one pass over the files changed or left out.
type tally struct {
	columns            []columnTally
	cutRows, blankRows int64
}

type columnTally struct{ undecodable, misfits int64 }

func (t *tally) add(other tally) {
	t.cutRows += other.cutRows
	t.blankRows += other.blankRows
	for i, column := range other.columns {
		t.columns[i].undecodable += column.undecodable
		t.columns[i].misfits += column.misfits
	}
}

// Misfits words the loss of the values that the option ignore_errors makes NULL.
const Misfits = "ignore_errors made NULL of %s that did not fit the column's type"

// Losses count what the rows lost as they were read.
func (t *Table) Losses() (losses embedded.Losses) {
	for i, column := range t.tally.columns {
		losses.Add(t.names[i], column.undecodable, "value", Undecodable)
		losses.Add(t.names[i], column.misfits, "value", Misfits)
	}
	losses.Add("", t.undecodableNames, "column name", Undecodable)
	losses.Add("", t.tally.cutRows, "row", "truncate_ragged_lines cut values from %s")
	return losses
}
