package sourceblock

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
)

// warehouseParams turns the parts of a warehouse's URL into the settings that its block would give.
// It is handed the settings after the "?" apart from the user, password, host, port and path.
func warehouseParams(engine model.Engine, parts, query map[string]string) (map[string]string, error) {
	params, err := namedSettings(engine, query)
	if err != nil {
		return nil, err
	}
	var placed map[string]string
	switch engine {
	case model.Snowflake:
		placed, err = snowflakeParts(parts, params)
	case model.Databricks:
		placed, err = databricksParts(parts)
	default:
		placed, err = bigQueryParts(parts, params)
	}
	for _, name := range slices.Sorted(maps.Keys(placed)) {
		if value := placed[name]; value != "" && params[name] != "" && params[name] != value {
			return nil, fmt.Errorf("gives its %s twice; keep one", name)
		} else if value != "" {
			params[name] = value
		}
	}
	return params, err
}

// namedSettings refuses a setting that it does not know, since a misspelt role or limit would go unheeded.
func namedSettings(engine model.Engine, query map[string]string) (map[string]string, error) {
	settings := settingsOf(engine)
	switch engine {
	case model.Snowflake:
		settings = append(settings, setting{key: "private_key_file", param: "private_key_path"})
	case model.BigQuery:
		settings = append(settings, setting{key: "dataset", param: "schema"}, setting{key: "maximum_bytes_billed"})
	}
	names := map[string]string{}
	for _, s := range settings {
		names[s.key], names[s.name()] = s.name(), s.name()
	}
	params := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		name, known := names[strings.ToLower(key)]
		if !known {
			return nil, unknownSetting(engine, key, slices.Sorted(maps.Keys(names)))
		}
		params[name] = query[key]
	}
	return params, nil
}

// unknownSetting does not repeat the key, which may be the rest of a secret that holds a bare "&".
func unknownSetting(engine model.Engine, key string, known []string) error {
	if near := model.Near(strings.ToLower(key), known); near != "" {
		return fmt.Errorf("has a setting that %s:// does not take; did you mean %s?", engine, near)
	}
	return fmt.Errorf("has a setting that %s:// does not take; it takes %s", engine, strings.Join(known, ", "))
}

// warehouseSchema is the stored name of the schema in a warehouse's URL, or "".
func warehouseSchema(connection model.Connection) string {
	schema := connection.Params["schema"]
	switch {
	case !connection.Engine.Traits().IsWarehouse || strings.Contains(schema, "."):
		return ""
	case connection.Engine == model.Databricks:
		return strings.ToLower(schema)
	case connection.Engine != model.Snowflake:
		return schema
	case regexp.MustCompile(`^[A-Za-z_][\w$]*$`).MatchString(schema):
		return strings.ToUpper(schema)
	}
	return strings.Trim(schema, `"`)
}

// twoLevels reads a path such as "database/schema".
func twoLevels(path, form string) (outer, inner string, _ error) {
	outer, inner, _ = strings.Cut(strings.TrimSuffix(path, "/"), "/")
	if strings.Contains(inner, "/") {
		return "", "", fmt.Errorf("has too long a path; write %s", form)
	}
	return outer, inner, nil
}

// snowflakeParts takes the URL's host for the account, unless it is a whole address or the account is named apart.
func snowflakeParts(parts, params map[string]string) (_ map[string]string, err error) {
	placed := map[string]string{"user": parts["user"], "password": parts["password"], "port": parts["port"]}
	host := parts["host"]
	account, _, isAddress := strings.Cut(strings.ToLower(host), ".snowflakecomputing.")
	switch {
	case params["account"] != "":
		placed["host"] = host
	case isAddress:
		placed["host"], placed["account"] = host, account
	default:
		placed["account"] = host
	}
	placed["database"], placed["schema"], err = twoLevels(parts["database"],
		"snowflake://user@account/database/schema#table")
	return placed, err
}

// databricksParts also takes the form of Databricks's own Go client, whose path is the HTTP path.
func databricksParts(parts map[string]string) (_ map[string]string, err error) {
	placed := map[string]string{"host": parts["host"], "port": parts["port"]}
	switch user, password := parts["user"], parts["password"]; {
	case user == "token" || user == "":
		placed["access_token"] = password
	case password == "":
		return nil, errors.New("has a user and no password; write token:${TOKEN}@ or CLIENT_ID:${SECRET}@")
	default:
		placed["client_id"], placed["client_secret"] = user, password
	}
	path := parts["database"]
	if strings.HasPrefix(path, "sql/1.0/") || strings.HasPrefix(path, "sql/protocolv1/") {
		placed["http_path"] = "/" + path
		return placed, nil
	}
	placed["database"], placed["schema"], err = twoLevels(path, "databricks://host/catalog/schema?http_path=PATH#table")
	return placed, err
}

func bigQueryParts(parts, params map[string]string) (map[string]string, error) {
	dataset := strings.TrimSuffix(parts["database"], "/")
	if parts["host"] == "" || parts["user"]+parts["password"]+parts["port"] != "" || strings.Contains(dataset, "/") {
		return nil, errors.New("takes a project and no user or port, as in bigquery://project/dataset#table")
	}
	if limit, isSet := params["maximum_bytes_billed"]; isSet {
		if n, err := strconv.ParseInt(limit, 10, 64); err != nil || n < 1 {
			return nil, errors.New("needs a whole number of bytes, at least 1, as its maximum_bytes_billed")
		}
	}
	return map[string]string{"project": parts["host"], "schema": dataset}, nil
}
