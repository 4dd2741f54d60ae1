package xorq

import (
	"errors"
	"fmt"

	"driftline/model"
)

// A graph is the content of expr.yaml: an expression over named definitions.
type graph struct {
	root                   *node
	nodes, schemas, dtypes map[string]*node

	decoded    map[string]model.Schema // by schema_ref
	typeBudget int
}

func newGraph(expr *node) (*graph, error) {
	definitions := expr.Get("definitions")
	if !definitions.Get("nodes").IsMap() {
		return nil, errors.New("it has no definitions.nodes")
	}
	if expr.Get("expression").IsNull() {
		return nil, errors.New("it has no expression")
	}
	return &graph{
		root:       expr.Get("expression"),
		nodes:      definitions.Get("nodes").Index(),
		schemas:    definitions.Get("schemas").Index(),
		dtypes:     definitions.Get("dtypes").Index(),
		decoded:    map[string]model.Schema{},
		typeBudget: maxTypes,
	}, nil
}

func opOf(n *node) string { return n.Get("op").Text() }

// refOf returns the node that n refers to, if it is a reference. A column may
// be called node_ref too, but then the key holds a mapping.
func refOf(n *node) (ref string, ok bool) {
	target := n.Get("node_ref")
	return target.Text(), target.IsScalar()
}

// reachable returns the refs that the expression leads to, following each once. At a pinned cache
// it never follows the uncached original, and follows the parent only if throughPins is set.
func (g *graph) reachable(throughPins bool) (map[string]bool, error) {
	reached := map[string]bool{}
	for stack := []*node{g.root}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], n.Items()...)
		if ref, ok := refOf(n); ok && !reached[ref] {
			if opOf(g.nodes[ref]) == "" {
				return nil, fmt.Errorf("line %d: node_ref %q has no definition with an op", n.Line, ref)
			}
			reached[ref] = true
			stack = append(stack, g.nodes[ref])
		}
		pin := opOf(n) == "CacheTag"
		for key, value := range n.Pairs() {
			hidden := pin && (key == "uncached" || key == "parent" && !throughPins)
			if !hidden && len(value.Content) > 0 {
				stack = append(stack, value)
			}
		}
	}
	return reached, nil
}
