package odcsyaml

import (
	"testing"

	"driftline/model"
	"driftline/model/odcs"
)

func TestAWrittenPropertyNoticesANearbyType(t *testing.T) {
	for _, c := range []struct {
		engine        model.Engine
		before, after string
	}{
		{model.Files, "timestamp(6)", "timestamp('UTC', 6)"},
		{model.Files, "timestamp('UTC', 6)", "timestamp(6)"},
		{model.Iceberg, "timestamp(6)", "timestamp('UTC', 6)"},
		{model.Trino, "struct<a: int32>", "struct<a: int64>"},
		{model.Trino, "struct<a: decimal(9, 2)>", "struct<a: decimal(9, 1)>"},
	} {
		source := model.Source{Connection: model.Connection{Engine: c.engine}, Format: model.FormatParquet}
		schemaOf := func(text string) model.Schema {
			parsed, err := model.ParseType(text)
			if err != nil {
				t.Fatal(err)
			}
			return model.Schema{{Name: "c", Type: parsed}}
		}
		object := odcs.Object{Properties: []odcs.Property{declared(propertyOf(schemaOf(c.before)[0], source, false))}}
		for live, want := range map[string]int{c.before: 0, c.after: 1} {
			table := new(odcs.Contract).Table(object, source, model.Observation{Schema: schemaOf(live)})
			if len(table.Changes) != want {
				t.Errorf("%s against %s on %s: %d changes, want %d", c.before, live, c.engine, len(table.Changes), want)
			}
		}
	}
}

func declared(written *property) odcs.Property {
	p := odcs.Property{Name: written.Name, LogicalType: written.LogicalType, PhysicalType: written.PhysicalType}
	for _, field := range written.Properties {
		p.Properties = append(p.Properties, declared(field))
	}
	return p
}
