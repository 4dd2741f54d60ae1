package tomldoc

import (
	"bytes"
	"cmp"
	"slices"
)

// A Setting gives the string at a path.
type Setting struct {
	Path  []string
	Value string
}

// A splice puts text in place of a span. Spans that it only deletes may overlap.
type splice struct {
	span
	text string
	// Of two insertions at one place, the deeper comes first, so that it stays with its table.
	depth int
}

// Bytes returns the file.
func (d *Document) Bytes() []byte {
	if d.marked {
		return append([]byte(byteOrderMark), d.text...)
	}
	return d.text
}

// Replace returns the document with new values in place of existing ones.
func (d *Document) Replace(settings []Setting) (*Document, error) {
	var splices []splice
	for _, s := range settings {
		p := d.Root.Get(s.Path...).pair
		splices = append(splices, splice{span: span{p.valueStart, p.end}, text: quote(s.Value)})
	}
	return d.apply(splices)
}

func (d *Document) apply(splices []splice) (*Document, error) {
	if len(splices) == 0 {
		return d, nil
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, b.depth-a.depth) })
	edited := Document{marked: d.marked}
	done := 0
	for _, s := range splices {
		edited.text = append(append(edited.text, d.text[done:max(done, s.start)]...), s.text...)
		done = max(done, s.end)
	}
	edited.text = append(edited.text, d.text[done:]...)
	return Parse(edited.Bytes())
}

// lineAround widens s to whole lines, the last one's ending included.
func (d *Document) lineAround(s span) span {
	line := span{bytes.LastIndexByte(d.text[:s.start], '\n') + 1, len(d.text)}
	if at := bytes.IndexByte(d.text[s.end:], '\n'); at >= 0 {
		line.end = s.end + at + 1
	}
	return line
}
