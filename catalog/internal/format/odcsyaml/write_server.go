package odcsyaml

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/model"
	"driftline/model/redact"
)

// A mapping is a server's fields, in order.
type mapping struct{ yaml.Node }

func (m *mapping) set(key, value string) {
	if value == "" {
		return
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if key == "port" && numberOf(value) != nil {
		node.Tag = "!!int"
	}
	m.Kind, m.Content = yaml.MappingNode, append(m.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
}

// describeServer spells the one server of some tables, with no credential, and names each table on it.
func describeServer(tables []LiveTable) (_ *yaml.Node, names []string, err error) {
	first := tables[0].Source
	for _, table := range tables {
		if table.Source.Connection.Key() != first.Connection.Key() || table.Source.Query != "" {
			return nil, nil, fmt.Errorf("a contract has tables on one server, and %s is not beside %s", table.Source,
				first)
		}
	}
	var server mapping
	if first.Connection.Engine == model.Files {
		names, err = describeFiles(&server, tables)
	} else {
		names, err = describeDatabase(&server, tables)
	}
	return &server.Node, names, err
}

var defaultPorts = map[model.Engine]string{
	model.Postgres: "5432", model.Redshift: "5439", model.MySQL: "3306", model.ClickHouse: "8123", model.Trino: "8080",
}

func describeDatabase(server *mapping, tables []LiveTable) (names []string, _ error) {
	connection := tables[0].Source.Connection
	engine := connection.Engine
	catalog, schema, _ := tables[0].Source.Table.Parts()
	for _, table := range tables {
		otherCatalog, otherSchema, name := table.Source.Table.Parts()
		if otherCatalog != catalog || otherSchema != schema {
			return nil, fmt.Errorf("a contract's server has one schema, and %s is not in that of %s; "+
				"write a contract for each, as with #%s.*", table.Source.Table, tables[0].Source.Table,
				cmp.Or(otherSchema, schema))
		}
		names = append(names, name)
	}
	server.set("server", string(engine))
	if engine == model.SQLite { // for which the standard has no type
		server.set("type", "local")
		server.set("path", filepath.ToSlash(connection.Params["database"]))
		server.set("format", "sqlite")
		return names, nil
	}
	server.set("type", string(engine))
	if engine.Traits().IsCatalog {
		describeCatalog(server, connection, schema)
		return names, nil
	}
	params := map[string]string{"database": catalog, "schema": schema}
	defaults := map[string]string{"port": defaultPorts[engine]}
	switch engine {
	case model.MySQL, model.ClickHouse:
		params["database"], defaults["host"] = schema, "localhost"
	case model.Postgres:
		defaults = map[string]string{
			"host": cmp.Or(os.Getenv("PGHOST"), "localhost"), "port": cmp.Or(os.Getenv("PGPORT"), defaults["port"]),
			"database": cmp.Or(os.Getenv("PGDATABASE"), connection.Params["user"]), "schema": "public",
		}
	case model.Redshift:
		defaults["schema"] = "public"
	case model.BigQuery:
		params["project"] = cmp.Or(catalog, connection.Params["database"])
	}
	for _, setting := range settings[engine] {
		if setting.field != "" {
			value := cmp.Or(params[setting.param], connection.Params[setting.param], defaults[setting.param])
			server.set(setting.field, redact.Replace(value, connection.Hidden))
		}
	}
	return names, nil
}

func describeCatalog(server *mapping, connection model.Connection, namespace string) {
	params := connection.Params
	set := func(key, value string) { server.set(key, redact.Replace(value, connection.Hidden)) }
	if connection.Engine == model.Iceberg {
		set("catalog", "default")
		set("catalogUrl", catalogURL(params))
		set("namespace", namespace)
		set("warehouse", params["warehouse"])
		return
	}
	set("account", cmp.Or(params["database"], params["glue.id"], ownAccount))
	set("database", namespace)
	set("format", "iceberg")
	if region := params["host"]; region != "" && region != "default" { // for which the standard has no field
		var custom mapping
		custom.set("property", "region")
		custom.set("value", redact.Replace(region, connection.Hidden))
		server.Content = append(server.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "customProperties"},
			&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&custom.Node}})
	}
}

// Located returns a source as a contract will name it, so that it is read now as it will be then.
// A folder becomes a glob, which is all that datacontract-cli takes for one.
func Located(source model.Source) model.Source {
	if len(source.Paths) != 1 || source.Format != model.FormatParquet && source.Format != model.FormatCSV {
		return source
	}
	glob := path.Join(filepath.ToSlash(source.Paths[0]), "**", "*."+string(source.Format))
	if info, err := os.Stat(source.Paths[0]); err == nil && info.IsDir() && firstMatch(glob) != "" {
		source.Paths = []string{glob}
	}
	if strings.Contains(source.Paths[0], "*") {
		given := source.Options
		source.Options = map[string]any{"hive_partitioning": true}
		maps.Copy(source.Options, given)
	}
	return source
}

// cutName parts a path around the name of its table: its last segment that is no pattern, without suffixes.
func cutName(location string) (before, name, after string) {
	segments := strings.Split(location, "/")
	at := len(segments) - 1
	for at > 0 && (segments[at] == "" || strings.ContainsAny(segments[at], "*?[=")) {
		at--
	}
	name, _, _ = strings.Cut(segments[at], ".")
	if name == "" || strings.ContainsAny(name, "*?[") {
		return location, "", ""
	}
	before = strings.Join(append(slices.Clone(segments[:at]), ""), "/")
	return before, name, location[len(before)+len(name):]
}

var storeTypes = map[string]string{
	"s3": "s3", "s3a": "s3", "az": "azure", "azure": "azure", "abfs": "azure", "abfss": "azure",
}

func describeFiles(server *mapping, tables []LiveTable) (names []string, _ error) {
	first := tables[0].Source
	public := func(source model.Source) string { return filepath.ToSlash(source.Public().Paths[0]) }
	location := public(first)
	before, _, after := cutName(location)
	for _, table := range tables {
		otherBefore, name, otherAfter := cutName(public(table.Source))
		if sheet, _ := table.Source.Options["sheet_name"].(string); sheet != "" && public(table.Source) == location {
			names = append(names, sheet)
			continue
		}
		if otherBefore != before || otherAfter != after || table.Source.Format != first.Format {
			return nil, fmt.Errorf("a contract's files differ only in their table's name, and %s is not like %s; "+
				"write a contract for each", table.Source, first)
		}
		names = append(names, cmp.Or(name, "data"))
	}
	if len(tables) > 1 && first.Options["sheet_name"] == nil {
		location = before + "{model}" + after
	}
	kind, key := "local", "path"
	if scheme, _, isURL := strings.Cut(location, "://"); isURL {
		kind, key = storeTypes[scheme], "location"
	}
	if kind == "" {
		return nil, fmt.Errorf("the standard has a server for local files, S3 and Azure, and none for %s", first)
	}
	server.set("server", kind)
	server.set("type", kind)
	server.set(key, location)
	formatNames := map[model.Format]string{model.FormatNDJSON: "json", model.FormatExcel: "xlsx"}
	server.set("format", cmp.Or(formatNames[first.Format], string(first.Format)))
	if kind == "s3" {
		endpoint := cmp.Or(first.Connection.Params["aws_endpoint_url"], os.Getenv("AWS_ENDPOINT_URL"))
		server.set("endpointUrl", model.PublicPath(endpoint))
	}
	if kind != "local" && first.Format == model.FormatNDJSON {
		server.set("delimiter", "new_line")
	}
	return names, nil
}
