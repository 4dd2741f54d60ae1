package probe_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
)

func fees(lines string) array.RecordReader {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64},
		{Name: "city", Type: arrow.BinaryTypes.String},
		{Name: "fee", Type: arrow.PrimitiveTypes.Float64},
	}, nil)
	return array.NewJSONReader(strings.NewReader(lines), schema)
}

func ExampleCompareRecords() {
	source := fees(`{"id": 1, "city": "Oslo", "fee": 1.5} {"id": 2, "city": "Lima", "fee": 2} {"id": 3, "city": "Pune", "fee": 3}`)
	target := fees(`{"id": 4, "city": "Kiel", "fee": 4} {"id": 2, "city": "lima ", "fee": 2.004} {"id": 1, "city": "Oslo", "fee": 1.5}`)
	defer source.Release()
	defer target.Release()

	settings := compare.DefaultSettings("id")
	settings.Rules = []compare.Rule{
		{ColumnNames: []string{"city"}, WhitespaceMode: compare.TrimBoth, CaseInsensitive: new(true)},
	}

	ctx := context.Background()
	comparison, err := probe.CompareRecords(ctx, settings, source, target, probe.CompareOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer comparison.Close()

	rows, _, err := comparison.Rows(ctx, compare.RowFilter{}, 0, 100)
	if err != nil {
		log.Print(err)
	}
	for _, row := range rows {
		fmt.Println(row.Kind, row.Key)
		for _, cell := range row.Cells {
			if cell.Differs {
				fmt.Println(" ", cell.Column, cell.Source, "->", cell.Target)
			}
		}
	}
	// Output:
	// changed [2]
	//   fee 2.0 -> 2.004
	// removed [3]
	// added [4]
}

func ExampleCompareRecords_repeatedKey() {
	source, target := fees(`{"id": 1} {"id": 1}`), fees(`{"id": 1}`)
	_, err := probe.CompareRecords(context.Background(), compare.DefaultSettings("id"), source, target,
		probe.CompareOptions{})
	if fault, ok := errors.AsType[*compare.DataIntegrityError](err); ok {
		fmt.Println(fault.Side, fault.Columns, fault.Rows)
	}
	// Output: source [id] 2
}

func ExampleProber_Compare() {
	config, err := catalog.LoadComparison("testdata/example/veridelta.yaml")
	if err != nil {
		log.Fatal(err)
	}
	comparison, err := probe.New(probe.Options{}).Compare(context.Background(), config, probe.CompareOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer comparison.Close()

	summary := comparison.Summary()
	fmt.Println("match:", summary.IsMatch(), "added:", summary.Added, "removed:", summary.Removed, "changed:",
		summary.Changed)
	for _, column := range summary.Columns {
		fmt.Println(column.Name, column.Mismatches)
	}
	// Output:
	// match: false added: 1 removed: 1 changed: 1
	// city 1
	// fee 0
}

func ExampleProber_ReadSchema() {
	source, err := catalog.ParseSource("testdata/example/legacy.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(probe.New(probe.Options{}).ReadSchema(context.Background(), source))
	// Output: id int64, city string, fee float64 <nil>
}
