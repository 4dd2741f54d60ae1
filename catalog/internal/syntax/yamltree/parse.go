// Package yamltree reads a catalog's YAML as an ordered tree, within limits
// that keep a hostile document from costing more than a large honest one.
package yamltree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yaml11"
)

// The limits on one document.
const (
	MaxBytes   = 16 << 20
	maxDepth   = 2000
	maxAliased = 100_000 // values reached through aliases
)

// ErrTooLarge reports a document above MaxBytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)

// ReadFile reads a regular file of at most MaxBytes.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxBytes:
		return nil, ErrTooLarge
	}
	return os.ReadFile(path)
}

// Load parses a file.
func Load(path string) (*Node, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse returns the value of a document, or nil if it is empty.
func Parse(data []byte) (*Node, error) {
	document, err := ParseDocument(data)
	if err != nil || len(document.Content) == 0 {
		return nil, err
	}
	return resolve(document.Content[0]), nil
}

// ParseDocument returns the document itself, which holds the outermost comments.
func ParseDocument(data []byte) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New(yaml11.Explain(strings.TrimPrefix(err.Error(), "yaml: ")))
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it goes on after the end of its YAML document")
	}
	budget := maxAliased
	return &document, measure(&document, 0, false, &budget)
}

func measure(n *yaml.Node, depth int, aliased bool, budget *int) error {
	if n.Kind == yaml.AliasNode {
		n, aliased = n.Alias, true
	}
	if aliased {
		*budget -= 1 + len(n.Value)/100
	}
	if *budget < 0 || aliased && depth > maxDepth {
		return fmt.Errorf("line %d: its aliases form a cycle or expand to more than %d values", n.Line, maxAliased)
	}
	if depth > maxDepth {
		return fmt.Errorf("line %d: it nests deeper than %d levels", n.Line, maxDepth)
	}
	for _, child := range n.Content {
		if err := measure(child, depth+1, aliased, budget); err != nil {
			return err
		}
	}
	return nil
}
