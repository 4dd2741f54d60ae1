package xorq

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"driftline/catalog/internal/hidden"
	"driftline/model"
)

// A backend says how the keywords of one kind of profile become a connection's parameters.
type backend struct {
	renamed map[string]string
	ignored []string // settings of the Python client, which no server knows
	adjust  func(params map[string]string, kwargs map[string]*node) error
}

func backendOf(name string) backend {
	switch name {
	case "sqlite":
		return backend{
			ignored: []string{"timeout", "detect_types", "isolation_level", "check_same_thread", "cached_statements"},
			adjust:  adjustSQLite,
		}
	case "postgres", "redshift":
		return backend{
			renamed: map[string]string{"dbname": "database"},
			ignored: []string{"autocommit", "prepare_threshold"},
		}
	case "duckdb":
		return backend{ignored: []string{"read_only", "temp_directory"}}
	case "snowflake":
		return backend{ignored: []string{"create_object_udfs"}, adjust: adjustSnowflake}
	case "trino":
		return backend{adjust: adjustTrino}
	case "databricks":
		return backend{
			renamed: map[string]string{"server_hostname": "host", "catalog": "database"},
			ignored: []string{"use_cloud_fetch", "memtable_volume", "staging_allowed_local_path"},
		}
	case "bigquery":
		return backend{
			renamed: map[string]string{"project_id": "project", "dataset_id": "schema"},
			ignored: []string{
				"application_name", "auth_local_webserver", "auth_external_data", "auth_cache", "partition_column",
			},
		}
	case "pyiceberg":
		return backend{renamed: map[string]string{"warehouse_path": "database", "namespace": "schema"}}
	}
	return backend{}
}

// connectionOf converts a profile. Its errors never hold a value, as any may be a secret.
func connectionOf(name string, arguments *node) (model.Connection, error) {
	conn := model.Connection{Engine: model.Engine(name), Params: map[string]string{}}
	kwargs, err := keywords(arguments)
	if err != nil {
		return conn, fmt.Errorf("%s: kwargs_tuple %w", profilesFile, err)
	}
	b := backendOf(name)
	var uses []hidden.Use
	for _, key := range slices.Sorted(maps.Keys(kwargs)) {
		written := kwargs[key].Text()
		value, unset := expand(written)
		if value != written {
			uses = append(uses, hidden.Use{Name: strings.Trim(written, "${}"), Value: value, Setting: value})
		}
		err = cmp.Or(err, unset)
		if value != "" && !slices.Contains(b.ignored, key) {
			conn.Params[cmp.Or(b.renamed[key], key)] = value
		}
	}
	if err == nil && b.adjust != nil {
		err = b.adjust(conn.Params, kwargs)
	}
	conn.Hidden = hidden.In(model.Source{Connection: conn}, uses)
	return conn, err
}

// expand replaces a value that is wholly ${NAME} or $NAME. If the variable is
// unset the value stays, so that it can still name its source.
func expand(value string) (string, error) {
	name, isReference := strings.CutPrefix(value, "$")
	if !isReference {
		return value, nil
	}
	if strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		name = name[1 : len(name)-1]
	}
	if expanded, ok := os.LookupEnv(name); ok {
		return expanded, nil
	}
	if strings.ContainsFunc(name, isNotInVariable) {
		name = "***" // more likely a password that starts with "$"
	}
	return value, &model.Fault{Verdict: model.Unreachable, Class: "KeyError", Message: "'" + name + "'"}
}

func isNotInVariable(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func adjustSQLite(params map[string]string, kwargs map[string]*node) error {
	asURI, _ := kwargs["uri"].Bool()
	delete(params, "uri")
	params["database"] = cmp.Or(sqlitePath(params["database"], asURI), ":memory:")

	attached, err := keywords(kwargs["attached"])
	if err != nil {
		return fmt.Errorf("%s: attached %w", profilesFile, err)
	}
	for _, name := range slices.Sorted(maps.Keys(attached)) {
		path, err := expand(attached[name].Text())
		if err != nil {
			return err
		}
		params["attached."+name] = sqlitePath(path, asURI)
	}
	if params["database"] == ":memory:" && len(attached) == 0 {
		return &model.Fault{
			Verdict: model.TableMissing,
			Class:   "NotFoundError",
			Message: "the table was in a SQLite database in memory",
		}
	}

	typeMap, err := keywords(kwargs["type_map"])
	if err != nil {
		return fmt.Errorf("%s: type_map %w", profilesFile, err)
	}
	for _, declared := range slices.Sorted(maps.Keys(typeMap)) {
		t, err := parseDtypeName(typeMap[declared].Text())
		if err != nil {
			return uncheckable(fmt.Sprintf("its profile maps %s to a type that driftline cannot read: %v",
				declared, err))
		}
		params["type_map."+declared] = t.String()
	}
	return nil
}

// parseDtypeName also takes the short names that xorq accepts from a user.
func parseDtypeName(text string) (model.Type, error) {
	short := map[string]string{
		"int":    "int64",
		"float":  "float64",
		"double": "float64",
		"str":    "string",
		"bool":   "boolean",
		"bytes":  "binary",
	}
	return model.ParseType(cmp.Or(short[strings.ToLower(text)], strings.ReplaceAll(text, `"`, "'")))
}

// sqlitePath returns the file that a "file:" URI names. Its options are
// dropped, since a probe always opens a database read-only.
func sqlitePath(target string, asURI bool) string {
	u, err := url.Parse(target)
	if !asURI || err != nil || u.Scheme != "file" {
		return target
	}
	if u.Query().Get("mode") == "memory" {
		return ":memory:"
	}
	relative, _ := url.PathUnescape(u.Opaque)
	return cmp.Or(u.Path, relative)
}

// adjustSnowflake splits xorq's "DATABASE/SCHEMA".
func adjustSnowflake(params map[string]string, _ map[string]*node) error {
	if database, schema, ok := strings.Cut(params["database"], "/"); ok {
		params["database"], params["schema"] = database, schema
	}
	return nil
}

// adjustTrino follows xorq in taking a text under "auth" for a password.
func adjustTrino(params map[string]string, _ map[string]*node) error {
	if auth, ok := params["auth"]; ok {
		params["password"] = cmp.Or(params["password"], auth)
		delete(params, "auth")
	}
	return nil
}
