package veridelta

import (
	"regexp"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/catalog/internal/wholefile"
)

// A comparison has at least one of these at its top level, however much else is wrong with it.
var (
	tellingKeys = []string{"source", "target", "primary_keys"}
	tellingLine = regexp.MustCompile(`(?m)^\x{FEFF}?(` + strings.Join(tellingKeys, "|") + `)\s*:`)
)

// IsForeign reports whether a YAML file is plainly no comparison, as a docker-compose.yaml is not.
// One that cannot be read is not foreign, so that loading it says why.
func IsForeign(path string) bool {
	data, err := wholefile.Read(path, maxFileBytes)
	if err != nil {
		return false
	}
	root, err := yaml11.Parse(data)
	if err != nil {
		return !tellingLine.Match(data)
	}
	pairs, _ := root.Data.(yaml11.Map)
	return !slices.ContainsFunc(tellingKeys, func(key string) bool {
		_, has := pairs.Get(key)
		return has
	})
}
