package databricks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

// The Go client for SQL reads neither .databrickscfg nor the variables of Databricks's other tools.

var credentialNames = []string{"access_token", "client_id", "client_secret", "auth_type"}

func hasCredentials(params map[string]string) bool {
	return cmp.Or(params["access_token"], params["client_secret"], params["auth_type"]) != ""
}

// withProfile fills in params from the profile that they name. With no profile and no credentials, it takes those of
// the environment, or else of the first profile for the same workspace. No saved credential goes to another one.
func withProfile(params map[string]string) (map[string]string, error) {
	if params["profile"] == "" && hasCredentials(params) {
		return params, nil
	}
	saved, err := savedFor(params)
	if err != nil {
		return nil, err
	}
	if hasCredentials(params) {
		maps.DeleteFunc(saved, func(key, _ string) bool { return slices.Contains(credentialNames, key) })
	}
	host := saved["host"] // which also says whether to use TLS
	maps.Copy(saved, params)
	saved["host"] = cmp.Or(host, params["host"])
	return saved, nil
}

func savedFor(params map[string]string) (map[string]string, error) {
	name := params["profile"]
	fits := func(saved map[string]string) bool {
		return params["host"] == "" || addressOf(saved) == addressOf(params)
	}
	if saved := fromEnvironment(); name == "" && hasCredentials(saved) && (saved["host"] == "" || fits(saved)) {
		return saved, nil
	}
	home, _ := os.UserHomeDir()
	path := cmp.Or(os.Getenv("DATABRICKS_CONFIG_FILE"), filepath.Join(home, ".databrickscfg"))
	profiles, err := readProfiles(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, profile := range profiles {
		names = append(names, profile["profile"])
	}
	at := slices.Index(names, cmp.Or(name, os.Getenv("DATABRICKS_CONFIG_PROFILE"), ini.DefaultSection))
	switch {
	case at >= 0 && fits(profiles[at]):
		return profiles[at], nil
	case name != "" && at >= 0:
		return nil, fmt.Errorf("the profile %q is for another workspace; leave out the host, or profile", name)
	case name != "":
		return nil, fmt.Errorf("%s has no profile %q; it has %s", path, name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if at = slices.IndexFunc(profiles, fits); at >= 0 && params["host"] != "" {
		return profiles[at], nil
	}
	return map[string]string{}, nil
}

// addressOf is equal for two spellings of one workspace.
func addressOf(params map[string]string) string {
	workspace, err := workspaceOf(params)
	if err != nil {
		return ""
	}
	return strings.ToLower(workspace.String())
}

func fromEnvironment() map[string]string {
	return map[string]string{
		"host":         cmp.Or(os.Getenv("DATABRICKS_HOST"), os.Getenv("DATABRICKS_SERVER_HOSTNAME")),
		"http_path":    os.Getenv("DATABRICKS_HTTP_PATH"),
		"access_token": os.Getenv("DATABRICKS_TOKEN"),
		"client_id":    os.Getenv("DATABRICKS_CLIENT_ID"), "client_secret": os.Getenv("DATABRICKS_CLIENT_SECRET"),
	}
}

// readProfiles gives no profile if there is no such file. An error quotes none of the file, which holds secrets.
func readProfiles(path string) (profiles []map[string]string, _ error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := ini.LoadSources(ini.LoadOptions{SpaceBeforeInlineComment: true}, text)
	if err != nil {
		return nil, fmt.Errorf("%s has a line that is neither [profile] nor name = value", path)
	}
	for _, section := range file.Sections() {
		if keys := section.KeysHash(); keys["host"] != "" {
			profiles = append(profiles, map[string]string{
				"profile": section.Name(), "host": keys["host"], "access_token": keys["token"],
				"client_id": keys["client_id"], "client_secret": keys["client_secret"], "auth_type": keys["auth_type"],
				"warehouse_id": keys["warehouse_id"], "http_path": keys["http_path"],
			})
		}
	}
	return profiles, nil
}
