package sourceblock

import (
	"errors"
	"fmt"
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
		"clickhouse, trino and sqlite", scheme)
}

var errBadURI = errors.New("is not a valid URI; percent-encode any / ? # @ or % in its user, password or database, " +
	"or give the password apart")

// parseURI reads a database's URI. It does not use net/url, which refuses
// libpq's lists of hosts and encoded socket folders, and quotes what it refuses.
func parseURI(uri string) (model.Connection, error) {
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
	case connection.Engine == model.SQLite:
		connection.Params = map[string]string{"database": unescapePath(rest)}
	default:
		connection.Params, err = serverParams(connection.Engine, rest)
	}
	return connection, err
}

// An @ after the host means that a bare / or ? has cut a password in two, and
// its halves would be printed as a port and a database. So neither pattern takes one.
var (
	serverURI = regexp.MustCompile(`^(?:([^:/?#]*)(?::([^/?#]*))?@)?([^/?#@]*)(?:/([^?#@]*))?(?:\?([^#]*))?$`)
	hostPort  = regexp.MustCompile(`^(?:\[([^\]]+)\]|([^:]*))(?::(\d*))?$`)
)

func serverParams(engine model.Engine, rest string) (map[string]string, error) {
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
	for setting := range strings.FieldsFuncSeq(m[5], func(r rune) bool { return r == '&' }) {
		name, value, ok := strings.Cut(setting, "=")
		switch {
		case !ok || strings.Contains(name, "@"):
			return nil, errBadURI
		case name == "dbname":
			params["database"] = value
		case name != "cxprotocol": // a switch of Veridelta's reader, unknown to servers
			params[name] = value
		}
	}
	for name, value := range params {
		decoded, err := url.PathUnescape(value)
		if err != nil {
			return nil, errBadURI
		}
		params[name] = decoded
	}
	return params, nil
}
