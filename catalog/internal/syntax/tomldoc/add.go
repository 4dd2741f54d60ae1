package tomldoc

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An Addition puts new strings into one table, which is made if it is absent.
type Addition struct {
	Table []string
	Pairs [][2]string // key and value
	// A new header goes below the last section that holds a part of the existing table Beside.
	Beside []string
}

// A graft holds the keys and tables to add below one existing table.
type graft struct {
	onto, beside *Node
	sprout       *Node
}

// Add returns the document with additions, each in the spelling of its surroundings.
func (d *Document) Add(additions []Addition) (*Document, error) {
	var grafts []*graft
	graftOnto := map[*Node]*graft{}
	headed := map[*Node]bool{}
	for _, a := range additions {
		onto, rest := d.Root, a.Table
		for len(rest) > 0 && onto.Get(rest[0]) != nil {
			onto, rest = onto.Get(rest[0]), rest[1:]
		}
		if graftOnto[onto] == nil {
			graftOnto[onto] = &graft{onto, d.Root.Get(a.Beside...), &Node{Kind: unstable.Table}}
			grafts = append(grafts, graftOnto[onto])
		}
		table := graftOnto[onto].sprout
		for _, key := range rest {
			if table.Get(key) == nil {
				table.Add(&Node{Key: key, Kind: unstable.Table})
			}
			table = table.Get(key)
		}
		headed[table] = true
		for _, pair := range a.Pairs {
			table.Add(&Node{Key: pair[0], Kind: unstable.String, Text: pair[1]})
		}
	}

	var splices []splice
	lines := lineWriter{Document: d, headed: headed}
	for _, g := range grafts {
		if body, last := g.onto.body, g.onto.lastPair; body != nil && body.inline || last != nil && last.in.inline {
			splices = append(splices, d.addInline(g))
		} else {
			lines.add(g)
		}
	}
	return d.apply(append(splices, lines.splices...))
}

// dottedPrefix is what the last pair in a table says before the table's own keys.
func (d *Document) dottedPrefix(table *Node) string {
	p := table.lastPair
	return string(d.text[p.start:p.keyStarts[len(table.Path())-p.in.depth]])
}

func (d *Document) addInline(g *graft) splice {
	if last := g.onto.lastPair; last != nil {
		return splice{
			span{last.end, last.end},
			", " + inlinePairs(d.dottedPrefix(g.onto), g.sprout),
			len(g.onto.Path()),
		}
	}
	inside := g.onto.body.start + 1
	return splice{span: span{inside, skip(d.text, inside, " \t")}, text: " " + inlinePairs("", g.sprout) + " "}
}

func inlinePairs(prefix string, table *Node) string {
	var pairs []string
	for _, child := range table.children {
		value := quote(child.Text)
		if child.Kind == unstable.Table {
			value = "{ " + inlinePairs("", child) + " }"
		}
		pairs = append(pairs, prefix+Key(child.Key)+" = "+value)
	}
	return strings.Join(pairs, ", ")
}

// A lineWriter adds whole lines.
type lineWriter struct {
	*Document
	headed  map[*Node]bool // the new tables that get a header of their own
	splices []splice
}

func (w *lineWriter) add(g *graft) {
	path := g.onto.Path()
	if last := g.onto.lastPair; last != nil {
		indent := string(w.text[w.lineAround(last.span).start:last.start])
		w.insert(last.span, pairLines(indent+w.dottedPrefix(g.onto), g.sprout), len(path)+1)
	} else if g.onto.body != nil {
		w.insert(g.onto.body.span, pairLines("", g.sprout), len(path)+1)
	}
	w.insert(g.beside.last.span, w.sections(path, g.sprout), len(g.beside.Path()))
}

func pairLines(prefix string, table *Node) (lines []string) {
	for _, child := range table.children {
		if child.Kind != unstable.Table {
			lines = append(lines, prefix+Key(child.Key)+" = "+quote(child.Text))
		}
	}
	return lines
}

func (w *lineWriter) sections(path []string, table *Node) (lines []string) {
	for _, child := range table.children {
		path := append(slices.Clip(path), child.Key)
		if w.headed[child] {
			lines = append(append(lines, "", "["+Key(path...)+"]"), pairLines("", child)...)
		}
		lines = append(lines, w.sections(path, child)...)
	}
	return lines
}

func (w *lineWriter) insert(below span, lines []string, depth int) {
	if len(lines) == 0 {
		return
	}
	ending := "\n"
	if at := bytes.IndexByte(w.text, '\n'); at > 0 && w.text[at-1] == '\r' {
		ending = "\r\n"
	}
	end := w.lineAround(below).end
	at := span{end, end}
	if w.text[end-1] != '\n' && !slices.ContainsFunc(w.splices, func(s splice) bool { return s.span == at }) {
		w.splices = append(w.splices, splice{at, ending, len(w.text)}) // ends the file's last line, before all else
	}
	w.splices = append(w.splices, splice{at, strings.Join(lines, ending) + ending, depth})
}
