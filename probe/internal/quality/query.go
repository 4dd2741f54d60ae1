package quality

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/odcs"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/embedded"
)

// query runs a SQL rule, which is to give one number.
func (s *Session) query(ctx context.Context, at int, rule odcs.Rule) (odcs.Measure, error) {
	table := s.tables[at]
	engine := table.Source.Connection.Engine.OfTables()
	query, err := readOnly(withNames(table, rule), engine)
	if err != nil {
		return odcs.Measure{}, err
	}
	statement := "SELECT * FROM " + driver.Subquery(query) + " AS q"
	if engine == model.BigQuery { // where a column with no name, such as count(*), cannot be selected again
		statement = "SELECT " + driver.Subquery(query) + " AS measured"
	}
	var got result
	if engine == model.Files {
		got, err = s.queryFiles(ctx, at, statement+" LIMIT 2")
	} else {
		got, err = s.queryDatabase(ctx, table.Source.Connection, statement)
	}
	switch {
	case err != nil:
		return odcs.Measure{}, err
	case len(got.rows) == 0:
		return odcs.Measure{Absent: "the query gave no row"}, nil
	case len(got.rows) > 1 || len(got.rows[0]) > 1:
		return odcs.Measure{}, errNotOneValue
	case !got.rows[0][0].Valid:
		return odcs.Measure{Absent: "the query gave NULL"}, nil
	}
	number, ok := parseNumber(got.rows[0][0].String)
	if !ok {
		return odcs.Measure{}, refusal("the query gave something other than a finite number")
	}
	return odcs.Measure{Number: number}, nil
}

var errNotOneValue = refusal("the query must give one row of one column, as SELECT count(*) does")

// placeholder takes any quotes around it along, and notes the dots beside it.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\.?)["'` + "`" + `]?\$?\{(object|model|table|property|field|column|schema|` +
		`dataset|catalog|database|project)\}["'` + "`" + `]?`)
})

// withNames replaces a query's placeholders with the live names, quoted.
func withNames(table *odcs.Table, rule odcs.Rule) string {
	source := table.Source
	d, name := dialect{engine: source.Connection.Engine.OfTables()}, source.Table
	if d.engine == model.Files {
		name = model.TableName{table.Name}
	}
	catalog, schema, own := name.Parts()
	params := source.Connection.Params
	if isLocal(source) {
		params = map[string]string{"schema": "main"}
	}
	var query strings.Builder
	end := 0
	for _, m := range placeholder().FindAllStringSubmatchIndex(rule.SQL, -1) {
		var segments []string
		switch word := rule.SQL[m[4]:m[5]]; word {
		case "object", "model", "table":
			if segments = name; m[3] > m[2] || strings.HasPrefix(rule.SQL[m[1]:], ".") {
				segments = []string{own}
			}
		case "property", "field", "column":
			segments = liveNames(table.Schema, rule.Columns)
		case "schema", "dataset":
			segments = []string{cmp.Or(schema, params["schema"], params["database"])}
		default:
			segments = []string{cmp.Or(catalog, params["database"], params["project"])}
		}
		if len(segments) > 0 && segments[0] != "" {
			query.WriteString(rule.SQL[end:m[3]] + d.quote(segments...))
			end = m[1]
		}
	}
	return query.String() + rule.SQL[end:]
}

// liveNames spells a rule's one column as the table does. It is nil for what is inside a list.
func liveNames(schema model.Schema, columns []odcs.Path) (names []string) {
	if len(columns) != 1 || slices.ContainsFunc(columns[0], isListStep) {
		return nil
	}
	for _, name := range columns[0] {
		at := odcs.Find(schema, name)
		if at < 0 {
			return columns[0]
		}
		names, schema = append(names, schema[at].Name), schema[at].Type.Fields
	}
	return names
}

// queryDatabase gives the first two rows of a statement. An error may quote a row, and is then kept out of
// reports, unless the statement fails even when no row is asked for.
func (s *Session) queryDatabase(ctx context.Context, connection model.Connection, statement string) (result, error) {
	if _, err := s.conn(ctx, connection); err != nil {
		return result{}, err
	}
	if connection.Engine == model.DuckDB { // which may then open no file but its own
		ctx = confine.To(ctx)
	}
	got, err := s.runOn(ctx, connection, statement+" LIMIT 2")
	if err != nil && ctx.Err() == nil && connection.Engine != model.ClickHouse { // which runs subqueries to plan
		if _, unplanned := s.runOn(ctx, connection, statement+" LIMIT 0"); unplanned != nil {
			err = refusal("%s", unplanned.Error())
		}
	}
	return got, err
}

func (s *Session) queryFiles(ctx context.Context, at int, statement string) (result, error) {
	if err := s.seal(ctx); err != nil {
		return result{}, err
	}
	if _, err := s.relation(ctx, at); err != nil {
		return result{}, err
	}
	// The function query takes nothing but one SELECT.
	from := "query(" + embedded.Literal(statement) + ")"
	columns, err := s.read(ctx, "SELECT count(*) FROM (DESCRIBE FROM "+from+")", 1)
	if err != nil {
		return result{}, refusal("%s", err.Error()) // no row has been read
	}
	if columns.rows[0][0].String != "1" {
		return result{}, errNotOneValue
	}
	return s.run(ctx, at, "FROM "+from, 1)
}

// seal gives each table that a query may read a view under its own name, and then shuts the
// engine off from the network and from every file but theirs. That cannot be undone.
func (s *Session) seal(ctx context.Context) error {
	if s.isSealed {
		return nil
	}
	var paths []string
	for at, table := range s.tables {
		if !s.mayBeQueried(table) {
			continue
		}
		r, err := s.relation(ctx, at)
		if err != nil {
			continue // which fails only the queries that read it
		}
		for _, name := range table.Names {
			if _, err := s.engine.DB.ExecContext(ctx, r.view(name)); err != nil {
				return s.engine.WithAdvice(err)
			}
		}
		paths = append(paths, filesIn(r.from)...)
	}
	_, err := s.engine.DB.ExecContext(ctx, fmt.Sprintf("SET allowed_paths = [%s]::VARCHAR[]; "+
		"SET enable_external_access = false; SET lock_configuration = true", strings.Join(paths, ", ")))
	s.isSealed = err == nil
	return err
}

func (s *Session) mayBeQueried(table *odcs.Table) bool {
	for _, other := range s.tables {
		for _, rule := range other.Rules {
			mentions := func(name string) bool {
				return strings.Contains(strings.ToLower(rule.SQL), strings.ToLower(name))
			}
			if rule.Metric == odcs.Query && (other == table || slices.ContainsFunc(table.Names, mentions)) {
				return true
			}
		}
	}
	return false
}

// view defines a local table under a name, with each column as it is declared.
func (r *relation) view(name string) string {
	var columns []string
	for i, column := range r.schema {
		if v := r.parsed(r.columns[i], r.families[column.Name], nil); column.Name != "" {
			columns = append(columns, natural(v.sql, v.Type, 0)+" AS "+embedded.Identifier(column.Name))
		}
	}
	return fmt.Sprintf("CREATE VIEW IF NOT EXISTS %s AS SELECT %s FROM %s", embedded.Identifier(name),
		cmp.Or(strings.Join(columns, ", "), "NULL"), r.from)
}

var (
	scannedFiles = regexp.MustCompile(`read_parquet\(\[?((?:'(?:[^']|'')*'(?:, )?)+)`)
	unglobbed    = strings.NewReplacer("[[]", "[", "[*]", "*", "[?]", "?")
)

// filesIn lists the files that a driver's SQL scans, as literals: as patterns, and as the paths that those match.
func filesIn(from string) (literals []string) {
	for _, m := range scannedFiles.FindAllStringSubmatch(from, -1) {
		list := strings.TrimSuffix(m[1], ", ")
		literals = append(literals, list, unglobbed.Replace(list))
	}
	return literals
}
