package dbtprofile

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"driftline/catalog/internal/syntax/yaml11"
)

const profilesFile = "profiles.yml"

// Target reads one target of the project's profile: the named one, or with "" the one that dbt would choose.
// No other target is rendered, so its variables need not be set.
func (p *Project) Target(name string) (*Target, error) {
	profile, err := p.profile()
	if err != nil {
		return nil, err
	}
	name, err = profile.unless(cmp.Or(name, p.options.Target, Getenv("TARGET")), "target")
	if err != nil {
		return nil, err
	}
	name = cmp.Or(name, "default")
	outputs, _ := mapAt(profile.values, "outputs")
	output, ok := mapAt(outputs, name)
	if !ok {
		return nil, fmt.Errorf("%s: the profile has no target %q; it has %s",
			profile.file, profile.public(name), keysOf(outputs))
	}
	return p.newTarget(name, newSettings(profile.file, output))
}

func (p *Project) profile() (*settings, error) {
	name, err := p.settings.unless(cmp.Or(p.options.Profile, Getenv("PROFILE")), "profile")
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, fmt.Errorf("%s names no profile; add a line \"profile: NAME\", or set DBT_PROFILE", p.settings.file)
	}
	path, err := p.findProfiles()
	if err != nil {
		return nil, err
	}
	profiles, err := readMap(path)
	if err != nil {
		return nil, err
	}
	profile, ok := mapAt(profiles, name)
	if !ok {
		return nil, fmt.Errorf("%s has no profile %q; it has %s", path, p.settings.public(name), keysOf(profiles))
	}
	return newSettings(path, profile), nil
}

func (p *Project) findProfiles() (string, error) {
	if dir := cmp.Or(p.options.ProfilesDir, Getenv("PROFILES_DIR")); dir != "" {
		return filepath.Join(dir, profilesFile), nil
	}
	home, _ := os.UserHomeDir()
	for _, dir := range []string{p.Dir, filepath.Join(home, ".dbt")} {
		if path := filepath.Join(dir, profilesFile); isFile(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no %s in the project's folder or in ~/.dbt; "+
		"name its folder with --profiles-dir or DBT_PROFILES_DIR", profilesFile)
}

func mapAt(values yaml11.Map, key string) (yaml11.Map, bool) {
	value, _ := values.Get(key)
	found, ok := value.Data.(yaml11.Map)
	return found, ok
}

// keysOf lists the keys that hold a mapping. Any other may be a slip that holds a password.
func keysOf(values yaml11.Map) string {
	var keys []string
	for _, pair := range values {
		if _, ok := pair.Value.Data.(yaml11.Map); ok {
			keys = append(keys, fmt.Sprint(pair.Key.Data))
		}
	}
	return cmp.Or(strings.Join(keys, ", "), "none")
}
