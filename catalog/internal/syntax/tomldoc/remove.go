package tomldoc

import (
	"bytes"
	"slices"
)

// Remove returns the document without the existing values at paths. Comments above them stay.
func (d *Document) Remove(paths [][]string) (*Document, error) {
	var splices []splice
	var braces []*section
	removed := map[*pair]bool{}
	for _, path := range paths {
		p := d.Root.Get(path...).pair
		removed[p] = true
		if !p.in.inline {
			splices = append(splices, splice{span: d.lineAround(p.span)})
		} else if !slices.Contains(braces, p.in) {
			braces = append(braces, p.in)
		}
	}
	for _, table := range braces {
		for _, s := range d.inlineCuts(table, removed) {
			splices = append(splices, splice{span: s})
		}
	}
	return d.apply(splices)
}

// inlineCuts takes each removed pair with the comma after it. If the
// last has none, the comma after the last pair that stays goes too.
func (d *Document) inlineCuts(table *section, removed map[*pair]bool) (cuts []span) {
	var kept *pair
	for _, p := range table.pairs {
		if !removed[p] {
			kept = p
		}
	}
	if kept == nil && !bytes.ContainsRune(d.text[table.start:table.end], '\n') {
		return []span{{table.start + 1, table.end - 1}}
	}
	for _, p := range table.pairs {
		if !removed[p] {
			continue
		}
		cut := p.span
		switch comma, ok := d.commaAfter(p); {
		case ok && comma.start == p.end:
			cut.end = comma.end
		case ok:
			cuts = append(cuts, comma)
		case kept != nil:
			comma, _ = d.commaAfter(kept)
			cuts = append(cuts, comma)
		}
		line := d.lineAround(cut)
		if bytes.Equal(bytes.TrimSpace(d.text[line.start:line.end]), bytes.TrimSpace(d.text[cut.start:cut.end])) {
			cut = line
		}
		cuts = append(cuts, cut)
	}
	return cuts
}

// commaAfter finds the comma that follows a pair, with the blanks around it.
// Line breaks and comments may stand between.
func (d *Document) commaAfter(p *pair) (span, bool) {
	at := skip(d.text, p.end, " \t\r\n")
	for d.text[at] == '#' {
		at = skip(d.text, d.lineAround(span{at, at}).end, " \t\r\n")
	}
	comma := span{len(bytes.TrimRight(d.text[:at], " \t")), skip(d.text, at+1, " \t")}
	if bytes.HasPrefix(d.text[comma.end:], []byte("#")) { // those blanks are the comment's
		comma.end = at + 1
	}
	return comma, d.text[at] == ','
}
