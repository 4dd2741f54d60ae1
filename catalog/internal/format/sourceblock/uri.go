package sourceblock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
)

var schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// cutScheme splits a URL after its scheme, which it returns in lower case.
func cutScheme(text string) (scheme, rest string, isURL bool) {
	prefix := schemePrefix.FindString(text)
	return strings.ToLower(strings.TrimSuffix(prefix, "://")), text[len(prefix):], prefix != ""
}

func isStoreScheme(scheme string) bool {
	return slices.Contains(strings.Fields("file http https s3 s3a gs gcs az azure adl abfs abfss wasb wasbs hf"),
		scheme)
}

func unknownScheme(scheme string) error {
	return fmt.Errorf("driftline has no driver for %s://; it knows postgresql, redshift, mysql, mariadb, "+
		"clickhouse, trino, snowflake, databricks, bigquery, iceberg, glue and sqlite", scheme)
}

var errBadURI = errors.New("is not a valid URI; percent-encode any / ? # @ or % in its user, password or database, " +
	"as in p%2Fss for p/ss, even where a variable holds it")

// These are the faults of a password that is given apart from its URI.
var (
	errTwoPasswords = errors.New("is also given inside uri; keep one")
	errNoUser       = errors.New("needs a user in uri, as in postgresql://user@host/database")
)

// parseURI reads a database's URI, with its password if that is given apart. It does not use net/url,
// which refuses libpq's lists of hosts and encoded socket folders, and quotes what it refuses.
func parseURI(uri, password string) (model.Connection, error) {
	scheme, rest, isURL := cutScheme(uri)
	connection := model.Connection{Engine: model.EngineOfScheme(scheme)}
	var err error
	switch {
	case !isURL:
		err = errors.New("needs a scheme, such as postgresql:// or sqlite://")
	case connection.Engine == "":
		err = unknownScheme(scheme)
	case connection.Engine == model.SQLite && rest == "":
		err = errors.New("needs the path of a file after sqlite://")
	case connection.Engine == model.SQLite && password != "":
		err = errNoUser
	case connection.Engine == model.SQLite:
		connection.Params = map[string]string{"database": unescapePath(rest)}
	default:
		connection.Params, err = serverParams(connection.Engine, rest, password)
	}
	return connection, err
}

// An @ after the host means that a bare / or ? has cut a password in two, and
// its halves would be printed as a port and a database. So neither pattern takes one.
var (
	serverURI = regexp.MustCompile(`^(?:([^:/?#]*)(?::([^/?#]*))?@)?([^/?#@]*)(?:/([^?#@]*))?(?:\?([^#]*))?$`)
	hostPort  = regexp.MustCompile(`^(?:\[([^\]]+)\]|([^:]*))(?::(\d*))?$`)
)

func serverParams(engine model.Engine, rest, password string) (map[string]string, error) {
	m := serverURI.FindStringSubmatch(rest)
	if m == nil {
		return nil, errBadURI
	}
	var hosts, ports []string
	for address := range strings.SplitSeq(m[3], ",") {
		parts := hostPort.FindStringSubmatch(address)
		if parts == nil {
			return nil, errBadURI
		}
		hosts = append(hosts, parts[1]+parts[2])
		ports = append(ports, parts[3])
	}
	params := map[string]string{"user": m[1], "password": m[2], "host": strings.Join(hosts, ","), "database": m[4]}
	if strings.Join(ports, "") != "" {
		params["port"] = strings.Join(ports, ",")
	}
	if engine == model.Trino {
		params["database"], params["schema"], _ = strings.Cut(m[4], "/")
	}
	query, err := querySettings(m[5])
	if err = cmp.Or(err, unescapeAll(params)); err != nil {
		return nil, err
	}
	switch {
	case password == "":
	case cmp.Or(params["password"], query["password"]) != "":
		return nil, errTwoPasswords
	case cmp.Or(params["user"], query["user"]) == "":
		return nil, errNoUser
	default:
		params["password"] = password
		delete(query, "password")
	}
	if engine.Traits().IsWarehouse {
		return warehouseParams(engine, params, query)
	}
	maps.Copy(params, query)
	return params, nil
}

// querySettings reads what follows a URI's "?".
func querySettings(text string) (map[string]string, error) {
	query := map[string]string{}
	for setting := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
		name, value, ok := strings.Cut(setting, "=")
		switch {
		case !ok || strings.Contains(name, "@"):
			return nil, errBadURI
		case name == "dbname":
			query["database"] = value
		case name != "cxprotocol": // a switch of Veridelta's reader, unknown to servers
			query[name] = value
		}
	}
	return query, unescapeAll(query)
}

func unescapeAll(params map[string]string) (err error) {
	for name, value := range params {
		if params[name], err = url.PathUnescape(value); err != nil {
			return errBadURI
		}
	}
	return nil
}
