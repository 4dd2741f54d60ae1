package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/redact"
)

// A vocabulary is the storage options of one cloud.
type vocabulary struct {
	// prefixes may start a name: Polars has aws_region, Delta Lake AWS_REGION and Iceberg s3.region.
	prefixes []string
	// logins say who reads, and others how. Each is a list of synonyms, of which the first is the one looked up.
	logins, others []string
}

// tuning is accepted by every cloud, and changes no result.
const tuning = "allow_http timeout connect_timeout request_timeout max_retries user_agent"

// settings holds a cloud's options, each by its first name.
type settings map[string]string

func (s settings) isOn(name string) bool {
	return slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(s[name]))
}

func plainName(name string) string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
}

// lookUp returns an option's first name, or "" if the cloud has no such option.
func (v vocabulary) lookUp(option string) (name string, isLogin bool) {
	option = plainName(option)
	bare := option
	for _, prefix := range v.prefixes {
		bare = strings.TrimPrefix(bare, prefix)
	}
	for i, synonyms := range slices.Concat(v.logins, v.others, []string{tuning}) {
		names := strings.Fields(synonyms)
		if slices.Contains(names, bare) || slices.Contains(names, option) {
			return names[0], i < len(v.logins)
		}
	}
	return "", false
}

// settingsOf lays a source's own options over those that a catalog hands out. Two logins are never mixed.
func (v vocabulary) settingsOf(own, vended map[string]string) settings {
	s, hasLogin := settings{}, false
	for _, option := range slices.Sorted(maps.Keys(own)) {
		name, isLogin := v.lookUp(option)
		s[name], hasLogin = own[option], hasLogin || isLogin && !strings.EqualFold(own[option], "false")
	}
	for _, option := range slices.Sorted(maps.Keys(vended)) {
		if name, isLogin := v.lookUp(option); s[name] == "" && (!isLogin || !hasLogin) {
			s[name] = vended[option]
		}
	}
	delete(s, "")
	return s
}

// IgnoredOptions says which of a source's storage options no cloud has, since a mistyped one is easy to miss.
func IgnoredOptions(options map[string]string) (notes []string) {
	var known []string
	for _, c := range clouds() {
		for _, synonyms := range slices.Concat(c.logins, c.others) {
			for name := range strings.FieldsSeq(synonyms) {
				known = append(known, name, c.prefixes[0]+name)
			}
		}
	}
	for _, option := range slices.Sorted(maps.Keys(options)) {
		general, _ := cutAzureAccount(option)
		if option == "host" || slices.ContainsFunc(clouds(), func(c cloud) bool {
			name, _ := c.lookUp(general)
			return name != ""
		}) {
			continue
		}
		note := fmt.Sprintf("ignored the storage option %q", option)
		if nearest := model.Near(plainName(option), known); nearest != "" {
			note += "; did you mean " + nearest + "?"
		}
		notes = append(notes, note)
	}
	return notes
}

// hide takes the secrets among s out of a server's words. No connection knows those that a catalog handed out.
func (s settings) hide(message string) string {
	return redact.URLs(redact.Replace(message, redact.Settings(s)))
}
