package tomldoc

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

const byteOrderMark = "\ufeff"

// A Document is a valid TOML file.
type Document struct {
	Root *Node

	marked bool   // whether a byte order mark came first
	text   []byte // without it
}

// A SyntaxError says where a file stops being TOML. It shows none of the file's values.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Parse reads a file. An error is a [*SyntaxError].
func Parse(data []byte) (*Document, error) {
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		return nil, &SyntaxError{1, "the file is UTF-16, and TOML must be UTF-8; save it as UTF-8"}
	}
	text, marked := bytes.CutPrefix(data, []byte(byteOrderMark))
	root := &Node{Kind: unstable.Table, Line: 1, body: &section{}}
	b := builder{text: text, line: 1, table: root, open: root.body}
	var parser unstable.Parser
	for parser.Reset(text); b.repeat == nil && parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			b.open.end = b.addPair(b.table, expression).end
		} else {
			b.addHeader(root, expression)
		}
	}
	if b.repeat != nil {
		return nil, b.repeat
	}
	if err := parser.Error(); err != nil {
		at := len(text)
		if syntax, ok := errors.AsType[*unstable.ParserError](err); ok {
			at = min(at, max(0, cap(text)-cap(syntax.Highlight)))
		}
		message := err.Error()
		if r, _ := utf8.DecodeRune(text[at:]); unicode.In(r, unicode.Zs, unicode.Pi, unicode.Pf) && r != ' ' {
			message = fmt.Sprintf("%#U came from a word processor or a web page; type a plain space or quote", r)
		}
		return nil, &SyntaxError{1 + bytes.Count(text[:at], []byte("\n")), message}
	}
	return &Document{root, marked, text}, nil
}

// A builder makes nodes of the parser's expressions, in the file's order.
type builder struct {
	text          []byte
	counted, line int // the line of the byte at counted
	table         *Node
	open          *section // of table
	repeat        *SyntaxError
}

// A definition says how a key was defined, which decides whether TOML lets it be extended. The library's
// decoder knows these rules too, but takes time that grows with the square of a file's tables.
type definition int

const (
	onTheWayToHeader definition = iota
	byHeader
	byArrayHeader
	byDottedKey
	byValue
)

func (d definition) mayFollow(earlier definition) bool {
	switch d {
	case onTheWayToHeader:
		return earlier != byValue
	case byHeader:
		return earlier == onTheWayToHeader
	}
	return d == earlier && d != byValue
}

func spanOf(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }

// child finds or adds one part of a dotted key. The last part and the parts before it take different definitions.
func (b *builder) child(table *Node, keys *unstable.Iterator, before, last definition) *Node {
	key, as := keys.Node(), before
	if keys.IsLast() {
		as = last
	}
	if table.Kind == unstable.Array {
		table = table.children[len(table.children)-1]
	}
	at := spanOf(key).start
	b.line, b.counted = b.line+bytes.Count(b.text[b.counted:at], []byte("\n")), at
	known := table.byKey[string(key.Data)]
	if known != nil && as.mayFollow(known.defined) {
		known.defined = max(known.defined, as)
		return known
	}
	if known != nil && b.repeat == nil {
		b.repeat = &SyntaxError{
			b.line, fmt.Sprintf("%s is already defined, on line %d", Key(known.Path()...), known.Line),
		}
	}
	return table.Add(&Node{Key: string(key.Data), Kind: unstable.Table, Line: b.line, defined: as})
}

func (b *builder) addHeader(root *Node, header *unstable.Node) {
	b.table, b.open = root, &section{}
	as := byHeader
	if header.Kind == unstable.ArrayTable {
		as = byArrayHeader
	}
	for keys := header.Key(); keys.Next(); b.open.depth++ {
		b.table = b.child(b.table, &keys, onTheWayToHeader, as)
		b.table.last, b.open.span = b.open, spanOf(keys.Node())
	}
	if as == byArrayHeader {
		b.table.Kind = unstable.Array
		b.table = b.table.Add(&Node{Kind: unstable.Table, Line: b.line})
	}
	b.table.body = b.open
}

func (b *builder) addPair(table *Node, expression *unstable.Node) *pair {
	p := &pair{span: spanOf(expression), in: table.body}
	p.in.pairs = append(p.in.pairs, p)
	node := table
	for keys := expression.Key(); keys.Next(); {
		node.lastPair = p
		node = b.child(node, &keys, byDottedKey, byValue)
		node.last = b.open
		p.keyStarts = append(p.keyStarts, spanOf(keys.Node()).start)
		p.valueStart = spanOf(keys.Node()).end
	}
	p.valueStart = skip(b.text, p.valueStart, " \t=")
	node.pair = p
	b.setValue(node, expression.Value(), &section{
		span:   span{p.valueStart, p.end},
		depth:  p.in.depth + len(p.keyStarts),
		inline: true,
	})
	return p
}

func (b *builder) setValue(node *Node, value *unstable.Node, braces *section) {
	node.Kind = value.Kind
	switch value.Kind {
	case unstable.InlineTable:
		node.Kind, node.body = unstable.Table, braces
		for pairs := value.Children(); pairs.Next(); {
			b.addPair(node, pairs.Node())
		}
	case unstable.Array:
		for items := value.Children(); items.Next(); {
			b.setValue(node.Add(&Node{Line: node.Line}), items.Node(), &section{inline: true})
		}
	default:
		node.Text = string(value.Data)
	}
}

// skip returns the first position from at that holds none of chars.
func skip(text []byte, at int, chars string) int {
	return len(text) - len(bytes.TrimLeft(text[at:], chars))
}
