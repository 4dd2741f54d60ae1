// Package tomldoc reads a TOML file with the place of every value, and edits
// it as text, so that every other byte stays.
//
// The TOML library only tokenises here. Its decoder keeps neither lines nor the
// order of keys, and its encoder would drop the user's comments and layout.
package tomldoc

import (
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A Node is a table, an array or a scalar. A nil Node is an absent one, and its methods work.
type Node struct {
	Key  string
	Line int
	// Kind is Table for a table in any spelling, and Array for an array of tables too.
	Kind unstable.Kind
	Text string // a string's value, or another scalar as written

	defined  definition
	parent   *Node
	children []*Node
	byKey    map[string]*Node

	pair     *pair    // that gives it its value, if one does
	body     *section // its own header's lines, or its braces
	lastPair *pair    // the last that holds a part of it
	last     *section // the last header's lines that hold a part of it
}

// Get returns the value at a path of keys.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		if n == nil {
			break
		}
		n = n.byKey[key]
	}
	return n
}

// Children lists a table's values or an array's items, in the file's order.
func (n *Node) Children() []*Node {
	if n == nil {
		return nil
	}
	return n.children
}

// Keys lists a table's keys, sorted.
func (n *Node) Keys() []string {
	var keys []string
	for _, child := range n.Children() {
		keys = append(keys, child.Key)
	}
	slices.Sort(keys)
	return keys
}

// Path lists the keys that lead to n. An array's item has the array's path.
func (n *Node) Path() []string {
	switch {
	case n.parent == nil:
		return nil
	case n.parent.Kind == unstable.Array:
		return n.parent.Path()
	}
	return append(n.parent.Path(), n.Key)
}

// Add makes child the last value of a table, or the last item of an array, and returns it.
func (n *Node) Add(child *Node) *Node {
	child.parent, n.children = n, append(n.children, child)
	if n.Kind == unstable.Table {
		if n.byKey == nil {
			n.byKey = map[string]*Node{}
		}
		n.byKey[child.Key] = child
	}
	return child
}

// A span is a range of the file's bytes.
type span struct{ start, end int }

// A section is the pairs below one header, or between two braces.
type section struct {
	span       // from the header to the last pair, or from brace to brace
	depth  int // of its table
	inline bool
	pairs  []*pair
}

// A pair is one `key = value`.
type pair struct {
	span
	in         *section
	keyStarts  []int // where each part of a dotted key starts
	valueStart int
}
