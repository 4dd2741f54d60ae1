package history

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/model"
)

// A hash is the start of a SHA-256 sum.
type hash [16]byte

func hashOf(text []byte) hash {
	sum := sha256.Sum256(text)
	return hash(sum[:len(hash{})])
}

// A namer says which source a request reads, the same from any working folder and after a password changes.
type namer struct{ workingFolder string }

func newNamer() namer {
	folder, _ := os.Getwd() // without one, paths stay as they are
	return namer{folder}
}

func (n namer) absolute(path string) string {
	if filepath.IsAbs(path) || strings.Contains(path, "://") || model.IsMotherDuck(path) ||
		strings.HasPrefix(path, ":memory:") {
		return path
	}
	return filepath.Join(n.workingFolder, path)
}

func (n namer) name(source model.Source) string {
	if source.Connection.Engine.Traits().IsFile {
		return n.absolute(model.PublicPath(source.Connection.Params["database"])) + "#" + source.Name()
	}
	source.Paths = slices.Clone(source.Paths)
	for i, path := range source.Paths {
		source.Paths[i] = n.absolute(path)
	}
	return source.String()
}

// key identifies the source together with the reader's options, which also decide its schema.
func (n namer) key(req model.Request) hash {
	source, params := req.Source, req.Source.Connection.Params
	source.Connection.Hidden = nil // one reference may lead to staging today and to production tomorrow
	text := fmt.Appendf(nil, "%q %q %s %d %q %q %q", n.name(source), source.Query, source.Format, req.Reading,
		req.Declared, params["schema"], params["endpoint"]+params["ssh_host"])
	if source.Connection.Engine.Traits().IsCatalog { // one address serves many warehouses
		text = fmt.Appendf(text, " %q %q %q", params["warehouse"], params["prefix"], params["profile"])
	}
	if len(source.Options) > 0 {
		options := maps.Clone(source.Options)
		maps.DeleteFunc(options, func(name string, _ any) bool {
			return name == "storage_options" || model.IsSecret(name)
		})
		encoded, _ := json.Marshal(options)
		text = append(text, encoded...)
	}
	return hashOf(text)
}

// schemaHash is the same for two schemas exactly if a check finds no drift between them.
func schemaHash(seen model.Observation) hash {
	text := []byte("missing")
	if seen.Fault == nil {
		text = make([]byte, 0, 32*len(seen.Schema))
		for _, column := range seen.Schema {
			spelled, _ := column.Type.MarshalText()
			text = append(append(append(append(text, column.Name...), 0), spelled...), 0)
		}
	}
	return hashOf(text)
}
