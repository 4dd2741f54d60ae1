package jsonfile

import (
	"driftline/probe/internal/backend/files/csvfile"
	"driftline/probe/internal/embedded"
)

// A tally counts the values at one place that lost something as they were read.
type tally struct{ undecodable, misfits, madeText int64 }

// addTallies adds those of this place, and of every place inside it.
func (s *shape) addTallies(sum *tally) {
	sum.undecodable += s.tally.undecodable
	sum.misfits += s.tally.misfits
	sum.madeText += s.tally.madeText
	if s.item != nil {
		s.item.addTallies(sum)
	}
	for _, f := range s.fields {
		f.addTallies(sum)
	}
}

// Losses count what the rows lost, once they have been streamed.
func (t *Table) Losses() (losses embedded.Losses) {
	for _, f := range t.root.fields {
		var sum tally
		f.addTallies(&sum)
		losses.Add(f.name, sum.undecodable, "value", csvfile.Undecodable)
		var rounded int64
		f.eachNumbers(func(numbers *csvfile.Numbers) { rounded += numbers.Rounded() })
		losses.Add(f.name, rounded, "value", csvfile.Rounded)
		losses.Add(f.name, sum.misfits, "value", csvfile.Misfits)
		losses.Add(f.name, sum.madeText, "value", `it mixes kinds of JSON, so %s became text, where 1 equals "1"`)
	}
	return losses
}
