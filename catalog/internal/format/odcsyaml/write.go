package odcsyaml

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/model"
)

// A LiveTable is what a new contract says of one table.
type LiveTable struct {
	Source     model.Source
	Schema     model.Schema
	PrimaryKey []string
	// Unique lists the columns that the database keeps unique, each by itself.
	Unique  []string
	HasRows bool
}

// These spell a contract, with their fields in the order in which they are written.
type (
	document struct {
		APIVersion string       `yaml:"apiVersion"`
		Kind       string       `yaml:"kind"`
		ID         string       `yaml:"id"`
		Name       string       `yaml:"name"`
		Version    string       `yaml:"version"`
		Status     string       `yaml:"status"`
		Servers    []*yaml.Node `yaml:"servers"`
		Schema     []object     `yaml:"schema"`
	}
	object struct {
		Name         string           `yaml:"name"`
		PhysicalName string           `yaml:"physicalName,omitempty"`
		Custom       []customProperty `yaml:"customProperties,omitempty"`
		Properties   []*property      `yaml:"properties,omitempty"`
		Quality      []rowCount       `yaml:"quality,omitempty"`
	}
	property struct {
		Name               string      `yaml:"name,omitempty"`
		LogicalType        string      `yaml:"logicalType,omitempty"`
		PhysicalType       string      `yaml:"physicalType,omitempty"`
		Required           bool        `yaml:"required,omitempty"`
		Unique             bool        `yaml:"unique,omitempty"`
		PrimaryKey         bool        `yaml:"primaryKey,omitempty"`
		PrimaryKeyPosition int         `yaml:"primaryKeyPosition,omitempty"`
		Properties         []*property `yaml:"properties,omitempty"`
		Items              *property   `yaml:"items,omitempty"`
	}
	rowCount struct {
		Metric            string `yaml:"metric"`
		MustBeGreaterThan int    `yaml:"mustBeGreaterThan"`
	}
)

// Write spells a contract, in version 3.1 if it can, that some tables on one server keep as they are now.
func Write(name string, tables []LiveTable) ([]byte, error) {
	server, names, err := describeServer(tables)
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, names[0])
	doc := document{"v3.1.0", "DataContract", name, name, "1.0.0", "draft", []*yaml.Node{server}, nil}
	if tables[0].Source.Connection.Engine == model.Iceberg {
		doc.APIVersion = "v3.2.0" // the first with such a server
	}
	for i, table := range tables {
		o := object{Name: names[i]}
		if o.Custom, err = describeOptions(table.Source); err != nil {
			return nil, err
		}
		o.PhysicalName, _ = table.Source.Options["sheet_name"].(string)
		for _, column := range table.Schema {
			if column.Name == "" {
				return nil, fmt.Errorf("%s has a column with no name, which a contract cannot declare", table.Source)
			}
			p := propertyOf(column, table.Source, false)
			p.Unique = slices.Contains(table.Unique, column.Name)
			if at := slices.Index(table.PrimaryKey, column.Name); at >= 0 && keepsKeys(table.Source) {
				p.PrimaryKey, p.PrimaryKeyPosition, p.Unique = true, at+1, p.Unique && len(table.PrimaryKey) > 1
			}
			o.Properties = append(o.Properties, p)
		}
		if table.HasRows {
			o.Quality = []rowCount{{Metric: "rowCount"}}
		}
		doc.Schema = append(doc.Schema, o)
	}
	return encode(doc)
}

// keepsKeys is false of a warehouse, where a primary key is a hint that the rows may well break.
func keepsKeys(source model.Source) bool {
	engines := []model.Engine{model.Postgres, model.MySQL, model.SQLite, model.DuckDB}
	return slices.Contains(engines, source.Connection.Engine)
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.Bytes(), err
}
