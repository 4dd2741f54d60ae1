package textual

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftline/model"
)

// A Node is a value inside a list, struct or map, with each scalar left as text.
type Node struct {
	Null bool
	Text string
	// Items are a list's items, a struct's fields in its type's order, or a map's entries, each a key and a value.
	Items []Node
}

// ReadNested splits text by the shape of a list, struct or map type. It reads JSON, Postgres's
// {a,"b c"}, DuckDB's [a, 'b,c'], {'x': 1} and {k=v}, and Spark's {1, a} and {k -> v}.
func ReadNested(text string, t model.Type) (Node, bool) {
	r := nestedReader{scanner: scanner{rest: text}}
	node := r.value(t, "")
	r.skipSpace()
	return node, !r.failed && r.rest == "" && !node.Null
}

// ReadStored splits the local engine's JSON for a value, in which every
// scalar is a string, and a struct's fields are in order under other names.
func ReadStored(text string, t model.Type) Node {
	r := nestedReader{scanner: scanner{rest: text}, isStored: true}
	return r.value(t, "")
}

// Entries gives a map as the list of keys and values that holds it, and any other type as it is.
func Entries(t model.Type) model.Type {
	if t.Kind != model.Map {
		return t
	}
	fields := model.Schema{{Name: "key", Type: *t.Key}, {Name: "value", Type: *t.Elem}}
	return model.Type{Kind: model.Array, Elem: &model.Type{Kind: model.Struct, Fields: fields}}
}

type nestedReader struct {
	scanner
	isStored bool
	// isPostgres is set once a list has opened with a brace.
	isPostgres bool
}

func (r *nestedReader) skipSpace() { r.rest = strings.TrimLeft(r.rest, " \t\r\n") }

// punctuation takes a mark, with any space before it.
func (r *nestedReader) punctuation(mark string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(r.rest, " \t\r\n"), mark)
	if found {
		r.rest = rest
	}
	return found
}

// value reads up to a comma or the mark that ends it.
func (r *nestedReader) value(t model.Type, end string) (node Node) {
	switch {
	case t.Kind != model.Array && t.Kind != model.Struct && t.Kind != model.Map:
		return r.scalar(t, ",", end)
	case r.punctuation("null"), r.punctuation("NULL"):
		node.Null = true
	case t.Kind != model.Struct && r.punctuation("["):
		item := *Entries(t).Elem
		r.each("]", func() { node.Items = append(node.Items, r.value(item, "]")) })
	case !r.punctuation("{"):
		r.failed = true
	case t.Kind == model.Array:
		r.isPostgres = true
		r.each("}", func() { node.Items = append(node.Items, r.value(*t.Elem, "}")) })
	case t.Kind == model.Map:
		r.each("}", func() {
			key := r.key(*t.Key)
			r.require(r.punctuation("=") || r.punctuation("->") || r.punctuation(":"))
			node.Items = append(node.Items, Node{Items: []Node{key, r.value(*t.Elem, "}")}})
		})
	default:
		return r.fields(t)
	}
	return node
}

func (r *nestedReader) each(end string, read func()) {
	if r.punctuation(end) {
		return
	}
	for more := true; more && !r.failed; more = r.punctuation(",") {
		read()
	}
	r.require(r.punctuation(end))
}

func (r *nestedReader) key(t model.Type) Node {
	if t.Kind == model.Array || t.Kind == model.Struct || t.Kind == model.Map {
		return r.value(t, "")
	}
	return r.scalar(t, "=", " ->")
}

// fields reads a struct by its fields' names, or if they have none, in order. One that is left out is NULL.
func (r *nestedReader) fields(t model.Type) Node {
	node := Node{Items: make([]Node, len(t.Fields))}
	for i := range node.Items {
		node.Items[i].Null = true
	}
	r.skipSpace()
	isNamed := strings.IndexAny(r.rest, `"'}`) == 0
	seen := make([]bool, len(t.Fields))
	count := 0
	r.each("}", func() {
		i := count
		count++
		if isNamed {
			name := r.scalar(model.Type{}, ":").Text
			r.require(r.punctuation(":"))
			if !r.isStored {
				i = t.Fields.Index(name)
			}
		}
		if i < 0 || i >= len(t.Fields) {
			r.require(isNamed && r.scalar(model.Type{}, ",", "}").Null)
			return
		}
		r.require(!seen[i])
		seen[i] = true
		node.Items[i] = r.value(t.Fields[i].Type, "}")
	})
	r.require(isNamed || count == len(t.Fields))
	return node
}

// scalar reads a quoted value, or a bare one up to the first of some marks.
func (r *nestedReader) scalar(t model.Type, marks ...string) Node {
	r.take(" ")
	spaced := r.rest
	r.skipSpace()
	start := r.rest
	isDocument := (t.Kind == model.JSON || t.Kind == model.JSONB) && !r.isStored && !r.isPostgres
	switch {
	case start == "":
		r.failed = true
		return Node{}
	case start[0] == '"' && isDocument, (start[0] == '[' || start[0] == '{') && !r.isPostgres:
		document, err := jsontext.NewDecoder(strings.NewReader(start), jsontext.AllowDuplicateNames(true)).ReadValue()
		r.require(err == nil)
		r.rest = start[len(document):]
		return Node{Text: string(document)}
	case start[0] == '"' || start[0] == '\'' && !r.isPostgres:
		return Node{Text: r.quoted()}
	}
	n := 0
	for n < len(start) && !startsWithAny(start[n:], marks) {
		n++
	}
	r.rest = start[n:]
	bare := strings.TrimRight(start[:n], " \t\r\n")
	r.require(bare != "")
	if bare == "NULL" || bare == "null" && !isDocument {
		return Node{Null: true}
	}
	if t.Kind == model.String && !r.isPostgres { // Spark does not quote text that starts or ends in a space
		bare = spaced[:len(spaced)-len(r.rest)]
	}
	return Node{Text: bare}
}

func startsWithAny(text string, marks []string) bool {
	for _, mark := range marks {
		if mark != "" && strings.HasPrefix(text, mark) {
			return true
		}
	}
	return false
}

func (r *nestedReader) quoted() string {
	quote, end, hasEscapes := r.rest[0], 1, false
	for ; end < len(r.rest) && r.rest[end] != quote; end++ {
		if r.rest[end] == '\\' {
			hasEscapes = true
			end++
		}
	}
	if end >= len(r.rest) {
		r.failed = true
		return ""
	}
	token := r.rest[:end+1]
	r.rest = r.rest[end+1:]
	inside := token[1:end]
	switch {
	case !hasEscapes:
		return inside
	case quote == '"' && !r.isPostgres:
		text, err := jsontext.AppendUnquote(nil, token)
		r.require(err == nil)
		return string(text)
	}
	var text []byte
	for i := 0; i < len(inside); i++ {
		if inside[i] == '\\' {
			i++
			r.require(inside[i] == '\\' || inside[i] == quote)
		}
		text = append(text, inside[i])
	}
	return string(text)
}
