package odcsyaml

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/model"
	"driftline/model/odcs"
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

// Write spells a contract, in version 3.1, that some tables on one server keep as they are now.
func Write(name string, tables []LiveTable) ([]byte, error) {
	server, names, err := describeServer(tables)
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, names[0])
	doc := document{"v3.1.0", "DataContract", name, name, "1.0.0", "draft", []*yaml.Node{server}, nil}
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

// fileTypes has the physical types of a typed file that its logical type does not tell apart.
var fileTypes = map[model.Kind]string{
	model.Int8: "tinyint", model.Int16: "smallint", model.Int32: "int", model.Int64: "bigint",
	model.Float32: "float", model.Float64: "double", model.Binary: "binary",
}

func propertyOf(column model.Column, source model.Source, isNested bool) *property {
	t := column.Type
	p := &property{Name: column.Name, LogicalType: odcs.LogicalType(t), Required: t.NotNull && !isNested}
	textFormats := []model.Format{model.FormatCSV, model.FormatJSON, model.FormatNDJSON, model.FormatExcel}
	switch {
	case source.Connection.Engine != model.Files:
		if t.Kind != model.Struct && (t.Kind != model.Array || t.Elem.Kind != model.Struct) { // whose fields follow
			p.PhysicalType = column.Native
		}
	case slices.Contains(textFormats, source.Format):
	case t.Kind == model.Decimal && t.Precision > 0:
		p.PhysicalType = fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	default:
		p.PhysicalType = fileTypes[t.Kind]
	}
	for _, field := range t.Fields {
		p.Properties = append(p.Properties, propertyOf(field, source, true))
	}
	if t.Kind == model.Array {
		p.Items = propertyOf(model.Column{Type: *t.Elem}, source, true)
	}
	return p
}
