package yamltree

import (
	"iter"
	"maps"

	"go.yaml.in/yaml/v3"
)

// A Node is a YAML value. Its methods accept nil, which stands for an absent
// value, so that a path through a malformed document needs one check, at its end.
type Node yaml.Node

func resolve(n *yaml.Node) *Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return (*Node)(n)
}

// Raw returns n as the YAML library has it.
func (n *Node) Raw() *yaml.Node { return (*yaml.Node)(n) }

// IsMap reports whether n is a mapping.
func (n *Node) IsMap() bool { return n != nil && n.Kind == yaml.MappingNode }

// IsList reports whether n is a sequence.
func (n *Node) IsList() bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsNull reports whether n is absent or null.
func (n *Node) IsNull() bool { return n == nil || n.Tag == "!!null" }

// IsScalar reports whether n is a text, number or boolean.
func (n *Node) IsScalar() bool { return !n.IsNull() && n.Kind == yaml.ScalarNode }

// Text returns a scalar as it was written, so that 007 stays 007, and otherwise "".
func (n *Node) Text() string {
	if !n.IsScalar() {
		return ""
	}
	return n.Value
}

// Bool returns the value of a boolean, and whether n is one.
func (n *Node) Bool() (value, ok bool) {
	if n == nil || n.Tag != "!!bool" {
		return false, false
	}
	return n.Value == "true" || n.Value == "True" || n.Value == "TRUE", true
}

// Get returns the value of a mapping's key.
func (n *Node) Get(key string) *Node {
	for name, value := range n.Pairs() {
		if name == key {
			return value
		}
	}
	return nil
}

// Name returns a scalar that is used as a name, so an unquoted null is the text "null".
func (n *Node) Name() string {
	name := n.Value
	if n.Tag == "!!binary" { // how YAML spells bytes that are not UTF-8
		_ = n.Raw().Decode(&name)
	}
	return name
}

// Members yields a mapping's keys and values in order.
func (n *Node) Members() iter.Seq2[*Node, *Node] {
	return func(yield func(*Node, *Node) bool) {
		for i := 0; n.IsMap() && i+1 < len(n.Content); i += 2 {
			if !yield(resolve(n.Content[i]), resolve(n.Content[i+1])) {
				return
			}
		}
	}
}

// Pairs is Members with each key as text.
func (n *Node) Pairs() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		n.Members()(func(key, value *Node) bool { return yield(key.Value, value) })
	}
}

// Index returns a mapping's values by key, for many look-ups.
func (n *Node) Index() map[string]*Node { return maps.Collect(n.Pairs()) }

// Items returns a sequence's values.
func (n *Node) Items() []*Node {
	if !n.IsList() {
		return nil
	}
	items := make([]*Node, len(n.Content))
	for i, item := range n.Content {
		items[i] = resolve(item)
	}
	return items
}

// Texts returns a sequence's scalars, or a lone scalar as a list of one.
func (n *Node) Texts() []string {
	if n.IsScalar() {
		return []string{n.Value}
	}
	var texts []string
	for _, item := range n.Items() {
		if item.Kind == yaml.ScalarNode {
			texts = append(texts, item.Value)
		}
	}
	return texts
}
