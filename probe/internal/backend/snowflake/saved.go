package snowflake

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// The client reads connections.toml too, but only the connection that a variable names,
// and it refuses a port or a switch that is not in quotes.

// destinations are the settings that say where credentials go.
var destinations = []string{
	"account", "host", "port", "protocol", "region", "authenticator", "oauth_authorization_url",
	"oauth_token_request_url",
}

// withSaved fills in params from the connection that they name in Snowflake's own files.
// With no name and no account, that is the default connection.
func withSaved(params map[string]string) (map[string]string, error) {
	name := params["connection_name"]
	if name == "" && cmp.Or(params["account"], params["host"]) != "" {
		return params, nil
	}
	saved, err := savedConnection(name)
	if err != nil {
		return nil, err
	}
	for _, key := range destinations {
		if given := params[key]; given != "" && !strings.EqualFold(given, saved[key]) {
			return nil, fmt.Errorf("%s differs from that of the saved connection, whose credentials are for its own; "+
				"leave out %[1]s, or connection_name", key)
		}
	}
	if path := saved["token_file_path"]; path != "" && saved["token"] == "" {
		token, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("token_file_path: %w", err)
		}
		saved["token"] = strings.TrimSpace(string(token))
	}
	maps.Copy(saved, params)
	return saved, nil
}

// home is the folder in which Snowflake's CLI and Python client look.
func home() string {
	if folder := os.Getenv("SNOWFLAKE_HOME"); folder != "" {
		return folder
	}
	user, _ := os.UserHomeDir()
	dotted := filepath.Join(user, ".snowflake")
	settings, err := os.UserConfigDir()
	if _, absent := os.Stat(dotted); absent == nil || err != nil {
		return dotted
	}
	return filepath.Join(settings, "snowflake")
}

func savedConnection(name string) (map[string]string, error) {
	var config struct {
		Default     string         `toml:"default_connection_name"`
		Connections map[string]any `toml:"connections"`
	}
	var connections map[string]any
	path := filepath.Join(home(), "connections.toml")
	err := errors.Join(readTOML(filepath.Join(home(), "config.toml"), &config), readTOML(path, &connections))
	if err != nil {
		return nil, err
	}
	if connections == nil {
		connections = config.Connections
	}
	name = cmp.Or(name, os.Getenv("SNOWFLAKE_DEFAULT_CONNECTION_NAME"), config.Default, "default")
	table, ok := connections[name].(map[string]any)
	switch {
	case len(connections) == 0:
		return nil, fmt.Errorf("snowflake needs an account, or the connection %q in %s", name, path)
	case !ok:
		return nil, fmt.Errorf("%s has no connection %q; it has %s", home(), name,
			strings.Join(slices.Sorted(maps.Keys(connections)), ", "))
	}
	params := map[string]string{}
	for key, value := range table {
		params[strings.ToLower(key)] = fmt.Sprint(value)
	}
	params["user"] = cmp.Or(params["user"], params["username"])
	// As Snowflake's CLI does, which is how people keep a password out of the file.
	prefix := "SNOWFLAKE_CONNECTIONS_" + strings.ToUpper(name) + "_"
	for _, key := range []string{"password", "token", "private_key_passphrase"} {
		params[key] = cmp.Or(os.Getenv(prefix+strings.ToUpper(key)), params[key])
	}
	return params, nil
}

// readTOML leaves into alone if there is no such file. An error quotes none of the file, which holds secrets.
func readTOML(path string, into any) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("others may write to %s, so snowflake's clients refuse it; run chmod 600 on it", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = toml.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), into)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return fmt.Errorf("%s:%d is not valid TOML", path, line)
	} else if err != nil {
		return fmt.Errorf("%s is not valid TOML; look for a name that is given twice", path)
	}
	return nil
}
