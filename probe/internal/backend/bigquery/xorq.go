package bigquery

import (
	"strings"

	client "google.golang.org/api/bigquery/v2"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

// Xorq goes by a type's name alone, so every NUMERIC has the same size.
func (s *server) Xorq(column model.Column) model.Type {
	t := warehouse.AsXorq(column.Type)
	switch words, args, _ := warehouse.SplitType(column.Native); {
	case t.Kind == model.Array && len(args) == 1:
		t.Elem = new(s.Xorq(model.Column{Type: *t.Elem, Native: args[0]}))
	case t.Kind == model.Struct:
		t.Fields = nil
		for _, field := range column.Type.Fields {
			t.Fields = append(t.Fields, model.Column{Name: field.Name, Type: s.Xorq(field)})
		}
	case t.Kind == model.Decimal:
		t.Precision, t.Scale = scalarOf(words).Precision, scalarOf(words).Scale
	case words == "geography":
		t.Kind += ";4326"
	}
	return t
}

// pseudoColumns are those that xorq adds to a table partitioned by ingestion time, and to a wildcard.
func pseudoColumns(table *client.Table, name string) (columns model.Schema) {
	if table.TimePartitioning != nil && table.TimePartitioning.Field == "" {
		columns = append(columns, model.Column{
			Name:   "_PARTITIONTIME",
			Type:   scalarOf("timestamp"),
			Native: "TIMESTAMP",
		})
	}
	if strings.HasSuffix(name, "*") {
		columns = append(columns, model.Column{Name: "_TABLE_SUFFIX", Type: scalarOf("string"), Native: "STRING"})
	}
	return columns
}
