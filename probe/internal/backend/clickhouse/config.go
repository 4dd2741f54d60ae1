package clickhouse

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	client "github.com/ClickHouse/clickhouse-go/v2"
)

var settingNames = []string{"host", "port", "user", "password", "database", "schema", "secure", "protocol"}

// configOf refuses unknown settings. A misspelt request for TLS must not send the password unencrypted.
func configOf(params map[string]string) (*client.Options, error) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(settingNames, name) {
			return nil, fmt.Errorf("clickhouse has no setting %q; it takes secure=true, for TLS", name)
		}
	}
	if protocol := params["protocol"]; protocol != "" && protocol != "http" && protocol != "https" {
		return nil, fmt.Errorf("protocol is %q; driftline reads clickhouse over http or https", protocol)
	}
	secure, err := strconv.ParseBool(cmp.Or(params["secure"], strconv.FormatBool(params["port"] == "8443" ||
		params["port"] == "443")))
	if err != nil {
		return nil, fmt.Errorf("secure is %q; use true or false", params["secure"])
	}
	options := &client.Options{
		Protocol: client.HTTP,
		Auth: client.Auth{
			Database: cmp.Or(params["schema"], params["database"]),
			Username: cmp.Or(params["user"], "default"),
			Password: params["password"],
		},
		Compression: &client.Compression{Method: client.CompressionNone},
		HttpHeaders: map[string]string{"User-Agent": "driftline"},
	}
	port := "8123"
	if secure || params["protocol"] == "https" {
		port, options.TLS = "8443", &tls.Config{MinVersion: tls.VersionTLS12}
		options.HttpHeaders["X-ClickHouse-SSL-Certificate-Auth"] = "off"
	}
	options.Addr = []string{net.JoinHostPort(cmp.Or(params["host"], "localhost"), cmp.Or(params["port"], port))}
	return options, nil
}
