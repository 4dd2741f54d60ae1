package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const byteOrderMark = "\ufeff"

// A text is a file that takes one change, at offsets from before it.
type text struct {
	mark, body string
	lineEnding string
	starts     []int // of each line, and then of the end
}

func newText(data []byte) *text {
	t := &text{body: string(data), lineEnding: "\n", starts: []int{0}}
	if rest, ok := strings.CutPrefix(t.body, byteOrderMark); ok {
		t.mark, t.body = byteOrderMark, rest
	}
	if strings.Contains(t.body, "\r\n") {
		t.lineEnding = "\r\n"
	}
	for line := range strings.Lines(t.body) {
		t.starts = append(t.starts, t.starts[len(t.starts)-1]+len(line))
	}
	return t
}

// isAddressable reports whether the parser counts lines and columns as t does.
func (t *text) isAddressable() bool {
	const otherLineBreaks = "\r\u0085\u2028\u2029"
	return utf8.ValidString(t.body) && !strings.ContainsAny(strings.ReplaceAll(t.body, "\r\n", ""), otherLineBreaks)
}

func (t *text) bytes() []byte { return []byte(t.mark + t.body) }

// line returns one, counted from 0.
func (t *text) line(i int) string { return t.body[t.starts[i]:t.starts[i+1]] }

func (t *text) offset(node *yaml.Node) int {
	offset := t.starts[min(node.Line, len(t.starts))-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(t.body[offset:])
		offset += size
	}
	return offset
}

func (t *text) splice(from, to int, with string) {
	if strings.HasSuffix(with, "\n") && from == len(t.body) && !strings.HasSuffix(t.body, "\n") {
		with = "\n" + with
	}
	t.body = t.body[:from] + strings.ReplaceAll(with, "\n", t.lineEnding) + t.body[to:]
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func isBlockCollection(node *yaml.Node) bool { return len(node.Content) > 0 && !isFlow(node) }

// insert adds the content of more at one end of a collection that is not empty.
func (t *text) insert(collection, more *yaml.Node, first bool) {
	last := place{parent: collection, index: len(collection.Content) - 1}
	switch {
	case isFlow(collection) && first:
		at := t.offset(collection.Content[0])
		t.splice(at, at, spellInFlow(more)+", ")
	case isFlow(collection):
		at := t.endOfInline(t.offset(collection.Content[last.first()]), true)
		t.splice(at, at, ", "+spellInFlow(more))
	case first:
		line := collection.Line - 1
		for line > 0 && strings.HasPrefix(strings.TrimSpace(t.line(line-1)), "#") { // which is about the first item
			line--
		}
		t.splice(t.starts[line], t.starts[line], spell(more, collection.Column-1))
	default:
		_, end := t.linesOf(last)
		t.splice(t.starts[end], t.starts[end], spell(more, collection.Column-1))
	}
}

// replace gives a key another value. A comment on the key's line stays.
func (t *text) replace(at place, value *yaml.Node) {
	key := at.parent.Content[at.first()]
	pair := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, value}}
	key.HeadComment, key.LineComment, key.FootComment = "", "", ""
	from := t.offset(key)
	if isFlow(at.parent) {
		t.splice(from, t.endOfInline(from, true), spellInFlow(pair))
		return
	}
	first, end := t.linesOf(at)
	comment := strings.TrimRight(t.body[min(t.endOfInline(from, false), t.starts[first+1]):t.starts[first+1]], "\r\n")
	spelled := strings.TrimLeft(spell(pair, key.Column-1), " ")
	t.splice(from, t.starts[end], strings.Replace(spelled, "\n", comment+"\n", 1))
}

func (t *text) delete(at place) {
	siblings := at.parent.Content
	if !isFlow(at.parent) {
		first, end := t.linesOf(at)
		t.splice(t.starts[first], t.starts[end], "")
		return
	}
	from := t.offset(siblings[at.first()])
	to := t.endOfInline(from, true)
	if at.index+1 < len(siblings) {
		to = t.offset(siblings[at.index+1])
	} else if at.first() > 0 {
		previous := place{parent: at.parent, index: at.first() - 1}
		from = t.endOfInline(t.offset(siblings[previous.first()]), true)
	}
	t.splice(from, to, "")
}

// linesOf returns those of a key with its value, or of an item, in a block. Comments and blank lines after it are not.
func (t *text) linesOf(at place) (first, end int) {
	indent := at.parent.Column - 1
	first = at.parent.Content[at.first()].Line - 1
	for at.parent.Kind == yaml.SequenceNode && first > 0 && strings.IndexByte(t.line(first), '-') != indent {
		first-- // the dash has a line of its own
	}
	value := at.parent.Content[at.index]
	dashesAlign := value.Kind == yaml.SequenceNode && isBlockCollection(value) && value.Column-1 == indent
	end = first + 1
	for i := end; i < len(t.starts)-1; i++ {
		content := strings.TrimLeft(t.line(i), " ")
		depth := len(t.line(i)) - len(content)
		switch content = strings.TrimSpace(content); {
		case content == "" || content[0] == '#':
		case depth > indent, content[0] == ']', content[0] == '}',
			dashesAlign && depth == indent && strings.HasPrefix(content+" ", "- "):
			end = i + 1
		default:
			return first, end
		}
	}
	return first, end
}

// endOfInline finds where the pair or item that starts at an offset ends: at a comma or bracket of the
// flow that it is in, or else with its line. Spaces and a comment after it are no part of it.
func (t *text) endOfInline(from int, inFlow bool) (end int) {
	depth, startsValue := 0, true
	for i := from; i < len(t.body); i++ {
		c, flows := t.body[i], inFlow || depth > 0
		switch {
		case c == '\n' && !flows, inFlow && depth == 0 && strings.IndexByte(",]}", c) >= 0:
			return end
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && i > end:
			i += strings.IndexByte(t.body[i:]+"\n", '\n') - 1
			continue
		case startsValue && (c == '"' || c == '\''):
			i = t.closingQuote(i)
		case (c == '[' || c == '{') && (startsValue || flows):
			depth++
		case (c == ']' || c == '}') && depth > 0:
			depth--
		}
		end = min(i+1, len(t.body))
		startsValue = c == ':' || (inFlow || depth > 0) && strings.IndexByte("[{,", c) >= 0
	}
	return end
}

func (t *text) closingQuote(opening int) int {
	quote := t.body[opening]
	for i := opening + 1; i < len(t.body); i++ {
		switch {
		case quote == '"' && t.body[i] == '\\', quote == '\'' && strings.HasPrefix(t.body[i:], "''"):
			i++
		case t.body[i] == quote:
			return i
		}
	}
	return len(t.body)
}
