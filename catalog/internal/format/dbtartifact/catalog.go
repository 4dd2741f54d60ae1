package dbtartifact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"driftline/model"

	"github.com/go-json-experiment/json/jsontext"
)

const newestCatalog = 1

// A Catalog is what `dbt docs generate` saw in the warehouse.
type Catalog struct {
	GeneratedAt time.Time
	Notes       []string
	// Tables is by unique_id.
	Tables map[string]Table
}

// A Table is one table of a catalog. Its names are as the warehouse keeps them.
type Table struct {
	Database, Schema, Name string
	Columns                []Column
	Fault                  string
}

// A Column has its type in the warehouse's own words.
type Column struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Index int    `json:"index"`
}

// ReadCatalog reads a catalog.json.
func ReadCatalog(path string) (*Catalog, error) {
	c := &Catalog{Tables: map[string]Table{}}
	var about metadata
	var failures []any
	err := readFile(path, "dbt docs generate", func(key string, in *jsontext.Decoder) (err error) {
		switch key {
		case "metadata":
			_, err = decode(in, &about)
		case "errors":
			_, err = decode(in, &failures)
		case "nodes", "sources":
			err = eachMember(in, func(id string) (err error) {
				c.Tables[id], err = readTable(in)
				return err
			})
		default:
			err = in.SkipValue()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if c.Notes, err = about.check(path, "catalog", newestCatalog); err != nil {
		return nil, err
	}
	if len(failures) > 0 {
		c.Notes = append(c.Notes, path+" is partial: `dbt docs generate` met errors, which it lists under \"errors\"")
	}
	c.GeneratedAt = about.time()
	return c, nil
}

func readTable(in *jsontext.Decoder) (Table, error) {
	var raw struct {
		Metadata struct {
			Database string `json:"database"`
			Schema   string `json:"schema"`
			Name     string `json:"name"`
		} `json:"metadata"`
		Columns map[string]Column `json:"columns"`
	}
	fault, err := decode(in, &raw)
	columns := slices.SortedFunc(maps.Values(raw.Columns), func(a, b Column) int {
		return cmp.Or(a.Index-b.Index, cmp.Compare(a.Name, b.Name))
	})
	return Table{raw.Metadata.Database, raw.Metadata.Schema, raw.Metadata.Name, columns, fault}, err
}

// Recorded returns the table's columns, with their types read as an engine means them.
func (t Table) Recorded(engine model.Engine) model.Schema {
	schema := make(model.Schema, 0, len(t.Columns))
	for _, column := range t.Columns {
		// BigQuery's catalog lists each nested field too, which its column's type already spells.
		if engine != model.BigQuery || !strings.Contains(column.Name, ".") {
			schema = append(schema, model.Column{Name: column.Name, Type: model.DBTType(engine, column.Type)})
		}
	}
	return schema
}
