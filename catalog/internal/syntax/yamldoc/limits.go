package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Limits bound the time and memory that a document can take, whatever its aliases expand to.
type Limits struct {
	// Depth is how deep values may nest, through aliases too.
	Depth int
	// Aliased is how many values may be reached through aliases. A long text counts as several.
	Aliased int
}

// bytesPerValue is how much of a text counts as one more value.
const bytesPerValue = 64

// A meter walks a document as if its aliases were expanded.
type meter struct {
	Limits
	aliased   int
	enclosing []*yaml.Node
}

func (m *meter) measure(node *yaml.Node, inAlias bool) error {
	if node.Kind == yaml.AliasNode {
		if slices.Contains(m.enclosing, node.Alias) {
			return ErrorAt(node, "an alias contains itself, in a cycle")
		}
		node, inAlias = node.Alias, true
	}
	if inAlias {
		m.aliased += 1 + len(node.Value)/bytesPerValue
	}
	if m.aliased > m.Aliased {
		return ErrorAt(node, "its aliases expand to more than %d values", m.Aliased)
	}
	if len(m.enclosing) >= m.Depth {
		return ErrorAt(node, "values are nested more than %d deep", m.Depth)
	}
	m.enclosing = append(m.enclosing, node)
	for _, child := range node.Content {
		if err := m.measure(child, inAlias); err != nil {
			return err
		}
	}
	m.enclosing = m.enclosing[:len(m.enclosing)-1]
	return nil
}

// RefuseRepeatedKeys returns an [*Error] at the first key that a mapping in node spells out twice.
func RefuseRepeatedKeys(node *yaml.Node) error {
	if node == nil {
		return nil
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 2 {
		firstLines := make(map[string]int, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			if key.Kind != yaml.ScalarNode || key.Tag == "!!merge" {
				continue
			}
			if first, repeated := firstLines[key.Value]; repeated {
				return ErrorAt(key, "this key is given twice, first on line %d; keep one", first)
			}
			firstLines[key.Value] = key.Line
		}
	}
	for _, child := range node.Content {
		if err := RefuseRepeatedKeys(child); err != nil {
			return err
		}
	}
	return nil
}
