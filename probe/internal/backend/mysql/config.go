package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	client "github.com/go-sql-driver/mysql"
)

// settingNames gives our name for each setting, as other clients spell it
// without its hyphens. Text always travels as utf8mb4, whatever charset says.
var settingNames = map[string]string{
	"host": "host", "port": "port", "user": "user", "password": "password", "database": "database", "schema": "schema",
	"socket": "socket", "unixsocket": "socket", "charset": "charset",
	"sslmode": "ssl-mode", "tls": "ssl-mode", "sslca": "ssl-ca", "sslrootcert": "ssl-ca", "sslcert": "ssl-cert",
	"sslkey": "ssl-key",
}

var withoutHyphens = strings.NewReplacer("-", "", "_", "")

func configOf(params map[string]string) (*client.Config, error) {
	settings := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		name, known := settingNames[withoutHyphens.Replace(strings.ToLower(key))]
		if !known { // ignoring it could drop a request for TLS
			return nil, fmt.Errorf("mysql has no setting %q; it takes socket, ssl-mode, ssl-ca, ssl-cert and ssl-key",
				key)
		}
		settings[name] = params[key]
	}
	config, host := client.NewConfig(), cmp.Or(settings["host"], "localhost")
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, cmp.Or(settings["port"], "3306"))
	if settings["socket"] != "" {
		config.Net, config.Addr = "unix", settings["socket"]
	}
	config.User = settings["user"]
	config.Passwd = cmp.Or(settings["password"], os.Getenv("MYSQL_PWD"))
	config.DBName = cmp.Or(settings["schema"], settings["database"])
	config.Logger = &client.NopLogger{}
	config.ConnectionAttributes = "program_name:driftline"
	if err := config.Apply(client.Charset("utf8mb4", ""), client.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	return config, secure(config, host, settings)
}

// secure follows the modes of MySQL's own client, and takes libpq's and Go's words for them.
func secure(config *client.Config, host string, settings map[string]string) error {
	mode := "preferred"
	if settings["ssl-ca"] != "" {
		mode = "verify_ca"
	}
	mode = cmp.Or(settings["ssl-mode"], mode)
	secured := &tls.Config{ServerName: host, InsecureSkipVerify: true}
	switch withoutHyphens.Replace(strings.ToLower(mode)) {
	case "disabled", "disable", "false":
		return nil
	case "preferred", "prefer":
		config.AllowFallbackToPlaintext = true
	case "required", "require", "skipverify":
	case "verifyca":
		secured.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyChain(state.PeerCertificates, secured.RootCAs)
		}
	case "verifyidentity", "verifyfull", "true":
		secured.InsecureSkipVerify = false
	default:
		return fmt.Errorf("ssl-mode is %q; use disabled, preferred, required, verify_ca or verify_identity", mode)
	}
	if file := settings["ssl-ca"]; file != "" {
		authority, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("ssl-ca: %w", err)
		}
		if secured.RootCAs = x509.NewCertPool(); !secured.RootCAs.AppendCertsFromPEM(authority) {
			return fmt.Errorf("ssl-ca: %s holds no PEM certificate", file)
		}
	}
	if file := settings["ssl-cert"]; file != "" {
		identity, err := tls.LoadX509KeyPair(file, cmp.Or(settings["ssl-key"], file))
		if err != nil {
			return fmt.Errorf("ssl-cert: %w", err)
		}
		secured.Certificates = []tls.Certificate{identity}
	}
	config.TLS = secured
	// Accounts under PAM, LDAP or a cloud's IAM are sent the password itself, which is safe only where TLS is certain.
	config.AllowCleartextPasswords = !config.AllowFallbackToPlaintext
	return nil
}

// verifyChain checks who signed a certificate, but not whom it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
