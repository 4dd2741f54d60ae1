package sqlload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2/unstable"

	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/model"
	"driftline/model/contract"
)

var sourceKinds = []string{
	"postgres", "postgres_cdc", "duckdb", "snowflake", "bigquery", "databricks", "odbc", contract.FilesSource,
}

// connectionsOf lists the kinds of connection that a kind of source reads.
func connectionsOf(sourceKind string) []string {
	switch sourceKind {
	case contract.FilesSource:
		return []string{"filesystem", "s3", "sftp", "http"}
	case "duckdb":
		return []string{"duckdb", "motherduck"}
	}
	return []string{strings.TrimSuffix(sourceKind, "_cdc")}
}

func entryPath(source, key string) []string { return []string{"sources", source, "tables", key} }

func (l loader) source(r *reader, node *tomldoc.Node) *contract.Source {
	s := l.sourceBasics(r, node.Key, node)
	s.Kind = r.word(r.require(node, "kind"), sourceKinds...)
	s.Locate = func(key string) string { return "[" + tomldoc.Key(entryPath(s.Name, key)...) + "]" }
	c := l.connectionOf(r, node)
	s.Live.Connection = c.Connection
	if s.Kind != "" && c.kind != "" && !slices.Contains(connectionsOf(s.Kind), c.kind) {
		r.fail(node.Get("connection"), "is of kind %s, and a %s source needs %s", c.kind, s.Kind,
			strings.Join(connectionsOf(s.Kind), " or "))
	}
	if s.Kind == contract.FilesSource {
		r.files(s, node, c)
	} else {
		s.Include, s.Exclude = r.globs(node.Get("include")), r.globs(node.Get("exclude"))
		s.SkipColumns = r.globs(node.Get("skip_tables_with_columns"))
		s.AllowColumns = r.globs(node.Get("allow_columns"))
	}
	for _, table := range r.table(node.Get("tables")).Children() {
		r := r.fresh()
		entry := r.entry(r.table(table))
		entry.Name = r.text(table.Get("name"))
		entry.HasSQL = r.is(table.Get("sql"), unstable.String, "a string")
		r.is(table.Get("description"), unstable.String, "a string")
		if r.unmet != nil {
			entry.Err = fmt.Errorf("%s: %w", table.Key, r.unmet)
		}
		s.Entries[table.Key] = entry
	}
	// A source that selects no table would pass without anything being checked.
	if s.Kind != contract.FilesSource && len(s.Entries) == 0 && s.Kind != "" {
		r.require(node, "include")
	}
	s.Err, s.Live.Connection.Hidden = r.unmet, hidden.In(s.Live, r.uses)
	return s
}

// sourceBasics reads what a Python source has too.
func (l loader) sourceBasics(r *reader, name string, node *tomldoc.Node) *contract.Source {
	return &contract.Source{
		Name: name, File: r.file, Line: node.Line, Target: l.targetOf(r, node), Settings: r.settings(node),
		Schema: r.text(node.Get("schema")), NameTemplate: r.text(node.Get("table_name")),
		Entries: map[string]contract.Entry{},
	}
}

var placeholder = regexp.MustCompile(`\{(\w+)`)

func (r *reader) files(s *contract.Source, node *tomldoc.Node, c connection) {
	s.Live.Format = model.Format(cmp.Or(r.word(node.Get("format"), "parquet", "csv", "json", "ndjson"), "parquet"))
	// These keys change what the files' columns are, in ways that are not followed.
	if c.path != "" && node.Get("csv") == nil && node.Get("shape") == nil {
		s.Live.Paths = []string{strings.TrimRight(c.path, "/") + "/" + strings.TrimLeft(r.text(node.Get("path")), "/")}
	}
	s.PathColumns = append(r.columnNames(node.Get("partition_columns")), r.columnNames(node.Get("path_columns"))...)
}

// columnNames reads a table of types, a list of names, or a path's template such as "{region}/{day:date}/*".
func (r *reader) columnNames(node *tomldoc.Node) (names []string) {
	switch {
	case node == nil || node.Kind == unstable.Table:
		return node.Keys()
	case node.Kind == unstable.Array:
		return r.texts(node)
	}
	for _, match := range placeholder.FindAllStringSubmatch(r.text(node), -1) {
		names = append(names, match[1])
	}
	return names
}

func (r *reader) globs(node *tomldoc.Node) []string {
	globs := r.texts(node)
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			r.fail(node, "has the malformed glob %q", glob)
		}
	}
	return globs
}

func (r *reader) entry(node *tomldoc.Node) contract.Entry {
	if node == nil {
		return contract.Entry{}
	}
	entry := contract.Entry{File: r.file, Line: node.Line, Settings: r.settings(node)}
	for _, column := range r.table(node.Get("columns")).Children() {
		entry.Columns = append(entry.Columns, r.declaration(column, r.text(column)))
	}
	for _, column := range r.table(node.Get("mask")).Children() {
		r.word(column, "hash", "hmac")
		entry.Masks = append(entry.Masks, r.declaration(column, "text"))
	}
	return entry
}

func (r *reader) declaration(column *tomldoc.Node, written string) contract.Declaration {
	return contract.Declaration{Column: column.Key, Type: written, File: r.file, Line: column.Line}
}

// naming reads the settings that a target has too.
func (r *reader) naming(node *tomldoc.Node) contract.Settings {
	return contract.Settings{
		Naming: r.word(node.Get("naming"), "source", "sqlload", "snake_case", "dlt"),
		Compat: r.word(node.Get("compat"), "dlt", "none", "sqlload"),
	}
}

func (r *reader) settings(node *tomldoc.Node) contract.Settings {
	s := r.naming(node)
	s.Contract = r.word(node.Get("contract"), "none", "enforced")
	s.FolderTemplate = r.folderTemplate(node.Get("destination_path"))
	for _, column := range r.table(node.Get("constant_columns")).Children() {
		s.Constants = append(s.Constants, r.declaration(column, r.constantType(column)))
	}
	return s
}

var constantTypes = map[unstable.Kind]string{
	unstable.String: "text", unstable.Integer: "int", unstable.Float: "float", unstable.Bool: "bool",
	unstable.LocalDate: "date",
	unstable.LocalTime: "time", unstable.LocalDateTime: "timestamp_ntz", unstable.DateTime: "timestamp_tz",
}

func (r *reader) constantType(constant *tomldoc.Node) string {
	if constant.Get("type") != nil {
		return r.text(constant.Get("type"))
	}
	value := cmp.Or(constant.Get("value"), constant)
	if constantTypes[value.Kind] == "" {
		r.is(value, unstable.String, `a string, number, boolean, date or time, or { value = ..., type = "..." }`)
	}
	return constantTypes[value.Kind]
}

var (
	folderField  = regexp.MustCompile(`\{[^{}]*\}`)
	folderFields = []string{"{source}", "{schema}", "{table}", "{cursor}", "{cursor:date}"}
)

func (r *reader) folderTemplate(node *tomldoc.Node) string {
	template, known := r.expand(node)
	if !known {
		return template
	}
	for _, field := range folderField.FindAllString(template, -1) {
		if !slices.Contains(folderFields, field) {
			r.fail(node, "has the unknown placeholder %s; did you mean %s?", field, model.Nearest(field, folderFields))
		}
	}
	if _, after, _ := strings.Cut(strings.TrimRight(template, "/"), "{cursor"); strings.Contains(after, "/") ||
		strings.Contains(after, "{cursor") {
		r.fail(node, "may hold one {cursor} or {cursor:date}, in its last segment")
	}
	return template
}
