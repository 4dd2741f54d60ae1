package snowflake

import (
	"cmp"
	"crypto/rsa"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strconv"

	client "github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"
)

const (
	clockFormat = "YYYY-MM-DD HH24:MI:SS.FF9"
	zonedFormat = clockFormat + " TZHTZM"
)

// configOf takes the names that Veridelta, SQLLoad and xorq each use.
func configOf(params map[string]string) (config client.Config, err error) {
	config = client.Config{
		Account: params["account"], User: params["user"], Password: params["password"], Passcode: params["passcode"],
		Token:    params["token"],
		Database: params["database"], Schema: params["schema"], Warehouse: params["warehouse"], Role: params["role"],
		Host: params["host"], Protocol: params["protocol"], Application: "driftline", MaxRetryCount: 3,
		Region: params["region"], WorkloadIdentityProvider: params["workload_identity_provider"],
		OauthClientID: params["oauth_client_id"], OauthClientSecret: params["oauth_client_secret"],
		OauthAuthorizationURL: params["oauth_authorization_url"], OauthScope: params["oauth_scope"],
		OauthTokenRequestURL: params["oauth_token_request_url"], OauthRedirectURI: params["oauth_redirect_uri"],
		LoginTimeout: longestSignIn, ExternalBrowserTimeout: longestSignIn,
		ClientRequestMfaToken: client.ConfigBoolFalse, ClientStoreTemporaryCredential: client.ConfigBoolFalse,
		// An account's own values for these would cut results short, or change what a name or a time means.
		Params: map[string]*string{
			"ROWS_PER_RESULTSET": new("0"), "QUOTED_IDENTIFIERS_IGNORE_CASE": new("false"), "TIMEZONE": new("UTC"),
			"CLIENT_TELEMETRY_ENABLED": new("false"), "ABORT_DETACHED_QUERY": new("true"),
			"TIMESTAMP_INPUT_FORMAT": new("AUTO"),
			// These spell the values inside a VARIANT. By default they keep at most 3 digits of a time's fraction.
			"DATE_OUTPUT_FORMAT": new("YYYY-MM-DD"), "TIME_OUTPUT_FORMAT": new("HH24:MI:SS.FF9"),
			"TIMESTAMP_OUTPUT_FORMAT": new(zonedFormat), "TIMESTAMP_NTZ_OUTPUT_FORMAT": new(clockFormat),
			"TIMESTAMP_LTZ_OUTPUT_FORMAT": new(zonedFormat), "TIMESTAMP_TZ_OUTPUT_FORMAT": new(zonedFormat),
			"BINARY_OUTPUT_FORMAT": new("HEX"),
		},
	}
	if config.Port, err = strconv.Atoi(cmp.Or(params["port"], "0")); err != nil {
		return config, errors.New("snowflake's port must be a number")
	}
	if config.PrivateKey, err = privateKey(params); err != nil {
		return config, err
	}
	err = setAuthenticator(&config, params["authenticator"])
	return config, err
}

// privateKey reads a PKCS #8 key, as PEM or base64, from a file or a setting.
func privateKey(params map[string]string) (_ *rsa.PrivateKey, err error) {
	key := []byte(cmp.Or(params["private_key"], params["private_key_raw"]))
	if path := cmp.Or(params["private_key_path"], params["private_key_file"]); path != "" {
		if key, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("cannot read snowflake's private key: %w", errors.Unwrap(err))
		}
	} else if len(key) == 0 {
		return nil, nil
	}
	if block, _ := pem.Decode(key); block != nil {
		key = block.Bytes
	} else if decoded, err := base64.StdEncoding.DecodeString(string(key)); err == nil {
		key = decoded
	}
	passphrase := cmp.Or(params["private_key_passphrase"], params["private_key_pwd"], params["private_key_file_pwd"])
	parsed, err := pkcs8.ParsePKCS8PrivateKeyRSA(key, []byte(passphrase))
	if err != nil {
		return nil, errors.New("snowflake's private key is not an RSA key in PKCS #8, " +
			"or its passphrase is wrong or missing")
	}
	return parsed, nil
}
