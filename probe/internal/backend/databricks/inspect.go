package databricks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// Describe asks for each table, because information_schema covers only Unity
// Catalog and does not say which nested fields may be NULL.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	return warehouse.Each(ctx, sources, func(ctx context.Context, source model.Source) (found warehouse.Found) {
		name := s.Quote(source.Table...)
		found.Table, found.Err = s.describe(ctx, name)
		// a runtime before 16.2, a materialised view, or a streaming or foreign table
		if state := stateOf(found.Err); state == syntaxError || state == unsupported {
			found.Schema, found.Err = s.DescribeQuery(ctx, "SELECT * FROM "+name)
		} else if found.Kind == model.View {
			found.Schema, found.Err = s.refresh(ctx, name, found.Schema)
		}
		if state := stateOf(found.Err); state == noSuchTable ||
			state == noSuchSchema && strings.Contains(found.Err.Error(), "SCHEMA_NOT_FOUND") {
			found.Err = sqldb.MissingTable(source)
		}
		return found
	})
}

// refresh has a view's query analysed. DESCRIBE gives the columns that the view last had,
// whatever has become of its tables.
func (s *server) refresh(ctx context.Context, name string, stored model.Schema) (model.Schema, error) {
	live, err := s.DescribeQuery(ctx, "SELECT * FROM "+name)
	// Class 42 is for a statement that cannot be analysed, and this one holds nothing but the view.
	if state := stateOf(err); state == viewMustChange || strings.HasPrefix(state, "42") && state != notAllowed {
		return nil, driver.BrokenView(errors.New(s.Classify(err).Error()))
	}
	return warehouse.Refreshed(stored, live, func(stored, live model.Column) bool {
		return outline(stored.Native) == outline(live.Native)
	}), err
}

// outline is a type's name without what a query's result may not say: a text's length and its default collation.
func outline(native string) string {
	native = regexp.MustCompile(`(var)?char\(\d+\)`).ReplaceAllString(native, "string")
	return strings.NewReplacer("`", "", " collate UTF8_BINARY", "").Replace(native)
}

func (s *server) describe(ctx context.Context, name string) (model.Table, error) {
	rows, err := warehouse.Texts(ctx, s, "DESCRIBE TABLE EXTENDED "+name+" AS JSON", 1)
	if err != nil || len(rows) == 0 {
		return model.Table{}, err
	}
	var description struct {
		Type, Comment string
		Columns       []field
	}
	if err := json.Unmarshal([]byte(rows[0][0]), &description); err != nil {
		return model.Table{}, fmt.Errorf("cannot read the description of %s: %w", name, err)
	}
	return model.Table{
		Kind:    warehouse.KindOf(description.Type),
		Comment: description.Comment,
		Schema:  schemaOf(description.Columns),
	}, nil
}

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	here, err := warehouse.Texts(ctx, s, "SELECT current_schema()", 1)
	if err != nil {
		return nil, err
	} else if len(here) != 1 {
		return nil, errors.New("databricks sent an empty reply")
	}
	schemas, err := warehouse.Texts(ctx, s, "SHOW SCHEMAS", 1)
	if err != nil {
		return nil, err
	}
	var named []model.Table
	for _, row := range schemas {
		schema := unquote(row[0])
		if schema == "information_schema" {
			continue
		}
		driver.Heard(ctx)
		tables, err := warehouse.Texts(ctx, s, "SHOW TABLES IN "+s.Quote(schema), 3) // schema, name, whether temporary
		// A schema may have been dropped since it was listed.
		if state := stateOf(err); err != nil && state != notAllowed && state != noSuchSchema {
			return nil, err
		}
		for _, table := range tables {
			if table[2] != "true" {
				named = append(named, model.Table{
					Name:            model.TableName{schema, table[1]},
					Kind:            model.BaseTable,
					InDefaultSchema: schema == here[0][0],
				})
			}
		}
	}
	return warehouse.WithColumns(ctx, s, s.connection, named)
}

func (s *server) DescribeQuery(ctx context.Context, query string) (schema model.Schema, _ error) {
	rows, err := warehouse.Texts(ctx, s, "DESCRIBE QUERY SELECT * FROM "+warehouse.Enclosed(query), 2)
	if stateOf(err) == syntaxError {
		return nil, &driver.Error{Err: fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, s.Classify(err))}
	}
	for _, row := range rows {
		schema = append(schema, model.Column{Name: row[0], Type: typeOf(row[1]), Native: row[1]})
	}
	if err == nil && slices.ContainsFunc(schema, isCutOff) {
		err = s.completeTypes(ctx, query, schema)
	}
	return schema, err
}

// isCutOff reports whether DESCRIBE has left out all but the first 25 fields of a struct in a column's type.
func isCutOff(column model.Column) bool {
	return strings.Contains(column.Native, " more field") &&
		regexp.MustCompile(`\.\.\. \d+ more fields?>`).MatchString(column.Native)
}

// completeTypes asks typeof, which leaves nothing out, for each column's type. It reads no row.
func (s *server) completeTypes(ctx context.Context, query string, schema model.Schema) error {
	from, names := s.Subquery("SELECT * FROM "+warehouse.Enclosed(query)+" LIMIT 0", schema)
	types := warehouse.Joined(names, ", ", func(name string) string { return "typeof(first(" + name + "))" })
	rows, err := warehouse.Texts(ctx, s, "SELECT "+types+" FROM "+from, len(schema))
	if err != nil {
		return err
	}
	for i := range schema {
		if isCutOff(schema[i]) && len(rows) == 1 {
			schema[i].Type, schema[i].Native = typeOf(rows[0][i]), rows[0][i]
		}
		if isCutOff(schema[i]) {
			return fmt.Errorf("databricks left fields out of the type of column %q; select its fields in a query",
				schema[i].Name)
		}
	}
	return nil
}
