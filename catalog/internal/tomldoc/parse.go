package tomldoc

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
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
	// The decoder knows the rules on repeated keys, which the parser does not.
	if err := toml.Unmarshal(text, &struct{}{}); err != nil {
		fault := &SyntaxError{1, strings.TrimPrefix(err.Error(), "toml: ")}
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			fault.Line, _ = decode.Position()
		}
		return nil, fault
	}
	root := &Node{Kind: unstable.Table, Line: 1, body: &section{}}
	b := builder{text: text, line: 1, table: root, open: root.body}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			b.open.end = b.addPair(b.table, expression).end
		} else {
			b.addHeader(root, expression)
		}
	}
	if err := parser.Error(); err != nil {
		return nil, &SyntaxError{b.line, err.Error()}
	}
	return &Document{root, marked, text}, nil
}

// A builder makes nodes of the parser's expressions, in the file's order.
type builder struct {
	text          []byte
	counted, line int // the line of the byte at counted
	table         *Node
	open          *section // of table
}

func spanOf(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }

func (b *builder) child(table *Node, key *unstable.Node) *Node {
	if table.Kind == unstable.Array {
		table = table.children[len(table.children)-1]
	}
	if known := table.byKey[string(key.Data)]; known != nil {
		return known
	}
	at := spanOf(key).start
	b.line, b.counted = b.line+bytes.Count(b.text[b.counted:at], []byte("\n")), at
	return table.Add(&Node{Key: string(key.Data), Kind: unstable.Table, Line: b.line})
}

func (b *builder) addHeader(root *Node, header *unstable.Node) {
	b.table, b.open = root, &section{}
	for keys := header.Key(); keys.Next(); b.open.depth++ {
		b.table = b.child(b.table, keys.Node())
		b.table.last, b.open.span = b.open, spanOf(keys.Node())
	}
	if header.Kind == unstable.ArrayTable {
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
		node = b.child(node, keys.Node())
		node.last = b.open
		p.keyStarts, p.valueStart = append(p.keyStarts, spanOf(keys.Node()).start), spanOf(keys.Node()).end
	}
	p.valueStart = skip(b.text, p.valueStart, " \t=")
	node.pair = p
	b.setValue(node, expression.Value(), &section{span: span{p.valueStart, p.end}, depth: p.in.depth + len(p.keyStarts), inline: true})
	return p
}

func (b *builder) setValue(node *Node, value *unstable.Node, braces *section) {
	switch node.Kind = value.Kind; value.Kind {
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
