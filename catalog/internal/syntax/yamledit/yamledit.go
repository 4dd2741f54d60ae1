// Package yamledit changes a YAML file as text, so that every other byte stays.
//
// The YAML library would lay the whole file out anew. Here it finds the place, spells the new value,
// and afterwards proves that the text says what was meant.
package yamledit

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamltree"
)

// A Path leads to a value, by the keys of mappings and the positions in lists.
type Path []any

// To returns the path of a value inside that of p.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

var (
	errShared  = errors.New("that place is shared through a YAML anchor, so a change would reach others too")
	errNoPlace = errors.New("the file has no such place")
	errLayout  = errors.New("that place is written in a way that cannot be changed safely")
)

// Set gives a key a value, and adds the mappings on the way that are missing.
func Set(data []byte, path Path, value *yaml.Node) ([]byte, error) {
	return edit(data, func(t *text, root *yaml.Node) error { return t.set(root, path, value) })
}

// Prepend puts an item first in a list, which it adds if there is none.
func Prepend(data []byte, path Path, item *yaml.Node) ([]byte, error) {
	return edit(data, func(t *text, root *yaml.Node) error { return t.add(root, path, item, true) })
}

// Append puts an item last in a list, which it adds if there is none.
func Append(data []byte, path Path, item *yaml.Node) ([]byte, error) {
	return edit(data, func(t *text, root *yaml.Node) error { return t.add(root, path, item, false) })
}

// Delete takes out a key with its value, or an item. One that is not there is no error.
func Delete(data []byte, path Path) ([]byte, error) {
	return edit(data, func(t *text, root *yaml.Node) error {
		at, rest, err := find(root, path)
		if err != nil || len(rest) > 0 {
			return err
		}
		t.delete(at)
		at.parent.Content = slices.Delete(at.parent.Content, at.first(), at.index+1)
		return nil
	})
}

// edit has change alter both the text and the tree, and then checks that the two still agree.
func edit(data []byte, change func(t *text, root *yaml.Node) error) ([]byte, error) {
	want, err := yamltree.Parse(data)
	if err != nil {
		return nil, err
	}
	if !want.IsMap() {
		return nil, errNoPlace
	}
	t := newText(data)
	if !t.isAddressable() {
		return nil, errLayout
	}
	if err := change(t, want.Raw()); err != nil {
		return nil, err
	}
	if got, err := yamltree.Parse(t.bytes()); err != nil || got == nil || !same(got.Raw(), want.Raw()) {
		return nil, errLayout
	}
	return t.bytes(), nil
}

func same(a, b *yaml.Node) bool {
	return isEmpty(a) && isEmpty(b) ||
		a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

func isEmpty(n *yaml.Node) bool {
	return n.Tag == "!!null" || len(n.Content) == 0 && (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode)
}

// A place is that of a value among its parent's content. The root has no parent.
type place struct {
	node, parent *yaml.Node
	index        int
}

// first is the index of the value's key, or of the value itself in a list.
func (p place) first() int {
	if p.parent.Kind == yaml.MappingNode {
		return p.index - 1
	}
	return p.index
}

// find follows a path as far as it leads, and returns the steps that are left.
func find(root *yaml.Node, path Path) (at place, rest Path, _ error) {
	at.node = root
	for i, step := range path {
		index := indexOf(at.node, step)
		if index < 0 {
			return at, path[i:], nil
		}
		at = place{at.node.Content[index], at.node, index}
		if at.node.Anchor != "" || at.node.Kind == yaml.AliasNode {
			return at, nil, errShared
		}
	}
	return at, nil, nil
}

// indexOf finds a step's value in a node's content, or gives -1. Of a repeated key, the last counts.
func indexOf(node *yaml.Node, step any) int {
	if position, ok := step.(int); ok && node.Kind == yaml.SequenceNode && position < len(node.Content) {
		return position
	}
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		if node.Content[i].Value == step {
			return i + 1
		}
	}
	return -1
}

func (t *text) set(root *yaml.Node, path Path, value *yaml.Node) error {
	at, rest, err := find(root, path)
	if err != nil {
		return err
	}
	for _, step := range slices.Backward(rest) {
		name, isKey := step.(string)
		if !isKey {
			return errNoPlace
		}
		value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{keyNode(name), value}}
	}
	switch {
	case len(rest) > 0 && at.node.Kind == yaml.MappingNode && !isEmpty(at.node):
		t.insert(at.node, value, false)
		at.node.Content = append(at.node.Content, value.Content...)
	case len(rest) > 0 && !isEmpty(at.node), at.parent == nil, at.parent.Kind != yaml.MappingNode:
		return errNoPlace
	default:
		t.replace(at, value)
		at.parent.Content[at.index] = value
	}
	return nil
}

// keyNode quotes a name unless it is a plain word in every version of YAML.
func keyNode(name string) *yaml.Node {
	var key yaml.Node
	if key.Encode(name) != nil || name == "<<" || strings.ContainsAny(name, "\n\t") {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: name, Style: yaml.DoubleQuotedStyle}
	}
	return &key
}

func (t *text) add(root *yaml.Node, path Path, item *yaml.Node, first bool) error {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
	switch at, rest, err := find(root, path); {
	case err != nil:
		return err
	case len(rest) > 0 || isEmpty(at.node):
		return t.set(root, path, list)
	case at.node.Kind != yaml.SequenceNode:
		return errNoPlace
	case first:
		t.insert(at.node, list, true)
		at.node.Content = slices.Insert(at.node.Content, 0, item)
	default:
		t.insert(at.node, list, false)
		at.node.Content = append(at.node.Content, item)
	}
	return nil
}

// spell returns a node's lines, each with its ending.
func spell(node *yaml.Node, indent int) string {
	var encoded bytes.Buffer
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	_ = errors.Join(encoder.Encode(node), encoder.Close()) // what it fails to spell fails the check
	var lines strings.Builder
	for line := range strings.Lines(encoded.String()) {
		lines.WriteString(strings.Repeat(" ", indent) + line)
	}
	return lines.String()
}

// spellInFlow returns what goes between the brackets of a mapping or list.
func spellInFlow(collection *yaml.Node) string {
	flow := *collection
	flow.Style = yaml.FlowStyle
	line := strings.TrimSpace(spell(&flow, 0))
	return line[min(1, len(line)):max(len(line)-1, min(1, len(line)))]
}
