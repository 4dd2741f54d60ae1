package dbtartifact

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftline/model/dbt"
)

const newestManifest = 12

// ReadManifest reads a manifest.json.
func ReadManifest(path string) (*dbt.Manifest, error) {
	m := &dbt.Manifest{Path: path, Macros: map[string]dbt.Macro{}}
	var about metadata
	err := readFile(path, "dbt compile", func(key string, in *jsontext.Decoder) error {
		switch key {
		case "metadata":
			_, err := decode(in, &about)
			return err
		case "nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "functions":
			return eachMember(in, func(id string) error {
				var raw node
				fault, err := decode(in, &raw)
				m.Nodes = append(m.Nodes, raw.convert(id, fault))
				return err
			})
		case "macros":
			return eachMember(in, func(id string) error {
				var raw struct {
					SQL       string    `json:"macro_sql"`
					DependsOn dependsOn `json:"depends_on"`
				}
				_, err := decode(in, &raw)
				m.Macros[id] = dbt.Macro{
					Checksum: sha256.Sum256([]byte(raw.SQL)), Calls: raw.DependsOn.Macros,
					ListsColumns: strings.Contains(raw.SQL, "get_columns_in_relation"),
				}
				return err
			})
		}
		return in.SkipValue()
	})
	if err != nil {
		return nil, err
	}
	if m.Notes, err = about.check(path, "manifest", newestManifest); err != nil {
		return nil, err
	}
	m.Project, m.Adapter, m.GeneratedAt = about.Project, about.Adapter, about.time()
	m.Link()
	for _, n := range m.Nodes {
		for _, id := range n.DependsOn {
			if m.Node(id) == nil && n.HasTable() && n.Fault == "" && !strings.HasPrefix(id, "macro.") {
				n.Fault = fmt.Sprintf("it depends on %s, which the manifest lacks", id)
			}
		}
	}
	return m, nil
}
