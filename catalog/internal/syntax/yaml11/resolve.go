package yaml11

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// What a document may grow to once its aliases are expanded.
const (
	maxDepth     = 100
	maxValues    = 1_000_000
	maxTextBytes = 64 << 20
)

// Resolve gives a parsed node its YAML 1.1 meaning. An error is an [*Error].
func Resolve(node *yaml.Node) (Value, error) {
	var r resolver
	return r.value(node)
}

type resolver struct {
	open              []*yaml.Node // the nodes that enclose the one in hand
	values, textBytes int
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return &Error{node.Line, node.Column, fmt.Sprintf(format, args...)}
}

func (r *resolver) value(node *yaml.Node) (Value, error) {
	if node.Kind == yaml.DocumentNode {
		node = node.Content[0]
	}
	if node.Kind == yaml.AliasNode {
		if slices.Contains(r.open, node.Alias) {
			return Value{}, errorAt(node, "an alias contains itself")
		}
		node = node.Alias
	}
	r.values++
	r.textBytes += len(node.Value)
	switch {
	case len(r.open) >= maxDepth:
		return Value{}, errorAt(node, "values are nested more than %d deep", maxDepth)
	case r.values > maxValues || r.textBytes > maxTextBytes:
		return Value{}, errorAt(node, "with aliases expanded, the file holds more than %d values or %d MiB", maxValues,
			maxTextBytes>>20)
	}
	r.open = append(r.open, node)
	data, err := r.data(node)
	r.open = r.open[:len(r.open)-1]
	return Value{data, node.Line, node.Column}, err
}

func (r *resolver) data(node *yaml.Node) (any, error) {
	hasTag := node.Style&yaml.TaggedStyle != 0
	switch {
	case node.Kind == yaml.MappingNode && (!hasTag || node.Tag == "!!map"):
		return r.mapping(node)
	case node.Kind == yaml.SequenceNode && (!hasTag || node.Tag == "!!seq"):
		return r.list(node)
	case hasTag:
		if data, ok := tagged(node.Tag, node.Value); ok && node.Kind == yaml.ScalarNode {
			return data, nil
		}
		return nil, errorAt(node, "a tag is unknown or does not fit its value; quote text that starts with !")
	case node.Style != 0:
		return node.Value, nil
	}
	return Plain(node.Value), nil
}

func (r *resolver) list(node *yaml.Node) (List, error) {
	list := make(List, len(node.Content))
	for i, item := range node.Content {
		var err error
		if list[i], err = r.value(item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (r *resolver) mapping(node *yaml.Node) (Map, error) {
	var merged, own []Pair
	given := map[any]bool{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, err := r.value(entry[0])
		if err != nil {
			return nil, err
		}
		value, err := r.value(entry[1])
		if err != nil {
			return nil, err
		}
		switch key.Data.(type) {
		case List, Map:
			return nil, errorAt(entry[0], "a key is %s", key.Kind())
		}
		if entry[0].Tag != "!!merge" {
			own = append(own, Pair{Key: key, Value: value, Repeated: given[key.Data]})
			given[key.Data] = true
			continue
		}
		pairs, ok := mergedPairs(value)
		if !ok {
			return nil, errorAt(entry[0], "<< merges a mapping or a list of mappings")
		}
		merged = append(merged, pairs...)
	}
	return lastOfEachKey(append(merged, own...)), nil
}

// mergedPairs lists what a << key brings in, those that win last.
func mergedPairs(value Value) (pairs []Pair, ok bool) {
	maps, isList := value.Data.(List)
	if !isList {
		maps = List{value}
	}
	for _, item := range slices.Backward(maps) {
		m, isMap := item.Data.(Map)
		if !isMap {
			return nil, false
		}
		pairs = append(pairs, m...)
	}
	return pairs, true
}

func lastOfEachKey(pairs []Pair) Map {
	m := make(Map, 0, len(pairs))
	position := make(map[any]int, len(pairs))
	for _, pair := range pairs {
		if i, seen := position[pair.Key.Data]; seen {
			m[i] = pair
			continue
		}
		position[pair.Key.Data] = len(m)
		m = append(m, pair)
	}
	return m
}
