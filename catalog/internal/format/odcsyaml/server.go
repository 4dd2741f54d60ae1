package odcsyaml

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/hidden"
	"driftline/model"
)

// A server is where a contract's tables are.
type server struct {
	name string
	// places lists the sources that an object may mean. An error says why driftline cannot reach it.
	places func(name, physicalName string) ([]model.Source, error)
}

func unreachable(name string, why error) server {
	return server{name, func(string, string) ([]model.Source, error) { return nil, why }}
}

// chooseServer takes the server of a name or, failing that, the only one of that environment.
func chooseServer(list field, servers []field, opts Options) (server, error) {
	var names []string
	var named, inEnvironment []field
	for _, f := range servers {
		names = append(names, f.key("server").Text())
		if f.key("server").Text() == opts.Server {
			named = append(named, f)
		} else if f.key("environment").Text() == opts.Server {
			inEnvironment = append(inEnvironment, f)
		}
	}
	switch {
	case len(servers) == 0:
		return unreachable("", errors.New("the contract names no server; add one under servers")), nil
	case opts.Server == "" && len(servers) == 1:
		return readServer(servers[0], opts)
	case opts.Server == "":
		return server{}, list.errorf("has %s; choose one with --server", strings.Join(names, ", "))
	case len(named) > 0:
		return readServer(named[0], opts)
	case len(inEnvironment) == 1:
		return readServer(inEnvironment[0], opts)
	}
	return server{}, list.errorf("has no server %q, only %s%s", opts.Server, strings.Join(names, ", "),
		didYouMean(opts.Server, names))
}

// A serverReader reads one server's fields, with their variables expanded.
type serverReader struct {
	field
	opts Options
	uses []hidden.Use
}

func (s *serverReader) get(key string) string {
	f := s.key(key)
	usesBefore := len(s.uses)
	text, err := sourceblock.Env{}.Expand(f.text(), &s.uses)
	if err != nil {
		f.fail("%v", err)
	}
	for _, use := range s.uses[usesBefore:] {
		// The last word says what a variable holds: AUTH_DB_HOST is a host, and DB_PASSWORD is not.
		if model.IsSecret(use.Name[strings.LastIndex(use.Name, "_")+1:]) {
			f.fail("reads %s, which may be a secret and would be sent to the server; if it is none, rename it", use.Name)
			return ""
		}
	}
	return text
}

func (s *serverReader) require(key string) string {
	s.key(key).requiredText()
	return s.get(key)
}

// custom returns one of the server's customProperties.
func (s *serverReader) custom(name string) string {
	for _, f := range s.key("customProperties").mappings() {
		if f.key("property").Text() == name {
			inner := serverReader{field: f}
			defer func() { s.uses = append(s.uses, inner.uses...) }()
			return inner.get("value")
		}
	}
	return ""
}

const serverKeys = "id server type description environment roles customProperties account catalog database dataset " +
	"delimiter encoding endpointUrl format host location path port project region regionName schema serviceName " +
	"stagingDir stream warehouse catalogUrl namespace"

func readServer(f field, opts Options) (server, error) {
	s := &serverReader{field: f, opts: opts}
	name, kind := f.key("server").requiredText(), s.require("type")
	if kind == "custom" {
		kind = cmp.Or(s.custom("customType"), "local")
	}
	if format := f.key("format").Text(); kind == "local" && (format == "sqlite" || format == "duckdb") {
		kind = format
	}
	at := server{name: name}
	switch engine := engineOfType(kind); {
	case slices.Contains([]string{"local", "s3", "gcs", "azure"}, kind):
		at.places = s.files(kind)
	case kind == "iceberg", kind == "glue" && strings.EqualFold(cmp.Or(f.key("format").Text(), "iceberg"), "iceberg"):
		at.places = s.catalog(model.Engine(kind))
	case engine != "":
		at.places = s.database(engine)
	default:
		return unreachable(name, fmt.Errorf("driftline has no driver for a server of type %s", kind)), f.faults.err()
	}
	f.allowKeys(serverKeys) // since a slip for schema would check another schema's table
	return at, f.faults.err()
}

func (s *serverReader) database(engine model.Engine) func(name, physicalName string) ([]model.Source, error) {
	connection, err := s.connection(engine)
	return func(name, physicalName string) (places []model.Source, _ error) {
		for _, table := range tableNames(connection, cmp.Or(physicalName, name)) {
			source := model.Source{Connection: connection, Table: table}
			source.Connection.Hidden = hidden.In(source, s.uses)
			places = append(places, source)
		}
		return places, err
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w$]*$`)

// fold spells a name as the engine stores one that was not quoted.
func fold(engine model.Engine, name string) string {
	switch {
	case !plainName.MatchString(name):
	case engine == model.Snowflake:
		return strings.ToUpper(name)
	case engine == model.Postgres, engine == model.Redshift:
		return strings.ToLower(name)
	}
	return name
}

// tableNames lists what a name may mean: itself in the server's schema, or else
// schema.table, each as it is written and as the engine folds it.
func tableNames(connection model.Connection, name string) (names []model.TableName) {
	inSchema := func(table model.TableName) model.TableName {
		if schema := connection.Params["schema"]; schema != "" && len(table) == 1 {
			return model.TableName{schema, table[0]}
		}
		return table
	}
	readings := []model.TableName{inSchema(model.TableName{name})}
	if dotted, err := model.ParseTableName(name); err == nil {
		readings = slices.Insert(readings, 0, inSchema(dotted))
	}
	for _, written := range readings {
		folded := make(model.TableName, len(written))
		for i, segment := range written {
			folded[i] = fold(connection.Engine, segment)
		}
		if connection.Engine == model.Snowflake { // where few names are in lower case
			names = append(names, folded, append(slices.Clone(folded[:len(folded)-1]), written[len(written)-1]))
		}
		names = append(names, written, folded)
	}
	var distinct []model.TableName
	for _, name := range names {
		if !slices.ContainsFunc(distinct, func(other model.TableName) bool { return slices.Equal(name, other) }) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

// localPath starts a relative path from the working folder, as datacontract-cli
// does, or from the contract's own: from whichever has it.
func (s *serverReader) localPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	starts := []string{path, filepath.Join(filepath.Dir(s.faults.file), path)}
	if s.opts.FolderFirst {
		slices.Reverse(starts)
	}
	for _, start := range starts {
		if _, err := os.Stat(start); err == nil || firstMatch(start) != "" {
			return start
		}
	}
	return starts[0]
}
