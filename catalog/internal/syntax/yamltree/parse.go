// Package yamltree reads a catalog's YAML as an ordered tree of texts, which can be edited and keeps its comments.
package yamltree

import (
	"errors"
	"fmt"
	"os"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamldoc"
)

// MaxBytes bounds one document.
const MaxBytes = 16 << 20

var limits = yamldoc.Limits{Depth: 2000, Aliased: 100_000}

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
func ParseDocument(data []byte) (*yaml.Node, error) { return yamldoc.Parse(data, limits) }

// RefuseRepeatedKeys returns an error if a mapping in n spells a key out twice.
func (n *Node) RefuseRepeatedKeys() error { return yamldoc.RefuseRepeatedKeys(n.Raw()) }
