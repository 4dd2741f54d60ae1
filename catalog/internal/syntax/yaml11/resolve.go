package yaml11

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamldoc"
)

var limits = yamldoc.Limits{Depth: 100, Aliased: 1_000_000}

// Parse reads a file that holds one document. An error is an [*Error].
func Parse(data []byte) (Value, error) {
	document, err := yamldoc.Parse(data, limits)
	if err != nil {
		return Value{}, err
	}
	return Resolve(document)
}

// Resolve gives a node its YAML 1.1 meaning. Only [yamldoc.Parse] bounds what its aliases expand to.
// An error is an [*Error].
func Resolve(node *yaml.Node) (Value, error) {
	if node.Kind == yaml.DocumentNode {
		node = node.Content[0]
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	data, err := dataOf(node)
	return Value{data, node.Line, node.Column}, err
}

func dataOf(node *yaml.Node) (any, error) {
	hasTag := node.Style&yaml.TaggedStyle != 0
	switch {
	case node.Kind == yaml.MappingNode && (!hasTag || node.Tag == "!!map"):
		return mapOf(node)
	case node.Kind == yaml.SequenceNode && (!hasTag || node.Tag == "!!seq"):
		return listOf(node)
	case hasTag:
		if data, ok := tagged(node.Tag, node.Value); ok && node.Kind == yaml.ScalarNode {
			return data, nil
		}
		return nil, yamldoc.ErrorAt(node, "a tag is unknown or does not fit its value; quote text that starts with !")
	case node.Style != 0:
		return node.Value, nil
	}
	return Plain(node.Value), nil
}

func listOf(node *yaml.Node) (List, error) {
	list := make(List, len(node.Content))
	for i, item := range node.Content {
		var err error
		if list[i], err = Resolve(item); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func mapOf(node *yaml.Node) (Map, error) {
	var merged, own []Pair
	given := map[any]bool{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, err := Resolve(entry[0])
		if err != nil {
			return nil, err
		}
		value, err := Resolve(entry[1])
		if err != nil {
			return nil, err
		}
		switch key.Data.(type) {
		case List, Map:
			return nil, yamldoc.ErrorAt(entry[0], "a key is %s", key.Kind())
		}
		if entry[0].Tag != "!!merge" {
			own = append(own, Pair{Key: key, Value: value, Repeated: given[key.Data]})
			given[key.Data] = true
			continue
		}
		pairs, ok := mergedPairs(value)
		if !ok {
			return nil, yamldoc.ErrorAt(entry[0], "<< merges a mapping or a list of mappings")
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
