package compare_test

import (
	"fmt"

	"driftline/model"
	"driftline/model/compare"
)

var (
	legacy = model.Schema{
		{Name: "id", Type: model.Type{Kind: model.Int64}},
		{Name: "FEE", Type: model.Type{Kind: model.Float64}},
	}
	modern = model.Schema{
		{Name: "id", Type: model.Type{Kind: model.Int32}},
		{Name: "fee", Type: model.Type{Kind: model.Float64}},
	}
)

func ExampleValidateSchemas() {
	settings := compare.DefaultSettings("id")
	settings.SchemaMode = compare.Exact
	fmt.Println(compare.ValidateSchemas(settings, legacy, modern))

	settings.NormalizeColumnNames = true
	fmt.Println(compare.ValidateSchemas(settings, legacy, modern))
	// Output:
	// schema_mode is exact, but only the source has "FEE", and only the target has "fee"
	// <nil>
}

func ExampleValidateRules() {
	settings := compare.DefaultSettings("id")
	settings.Rules = []compare.Rule{{ColumnNames: []string{"FEE"}, RenameTo: "fee", AbsoluteTolerance: new(0.01)}}
	fmt.Println(compare.ValidateRules(settings, legacy, modern))
	// Output: [fee] <nil>
}
