// Package secrets takes the secrets out of a locator that a person typed. Each goes into a variable of
// this process, and a ${NAME} reference takes its place. So the locator can be shown and stored, and a
// file that holds it can be checked for as long as the explorer runs.
package secrets

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model/redact"
)

// Variables are those that the explorer has set. The zero value has none.
type Variables struct{ set map[string]bool }

var (
	// login matches a URL up to the last @ before its path.
	login     = regexp.MustCompile(`^([\w+.-]+://(?:[^:/?#]*:)?)([^/?#]*)@`)
	setting   = regexp.MustCompile(`[?&;]([\w.-]+)=([^&;#]*)`)
	reference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)
)

// Take returns a locator with a reference in place of each secret that it spelled out.
func (v *Variables) Take(locator string) string {
	if !strings.Contains(locator, "://") {
		return locator
	}
	prefix := prefixOf(locator)
	if m := login.FindStringSubmatch(locator); m != nil && spellsOutSecret(m[0]) && !strings.Contains(m[2], "${") {
		locator = m[1] + v.refer(prefix+"_PASSWORD", m[2]) + "@" + locator[len(m[0]):]
	}
	return setting.ReplaceAllStringFunc(locator, func(text string) string {
		name, value, _ := strings.Cut(text, "=")
		if !spellsOutSecret(text) || strings.Contains(value, "${") {
			return text
		}
		return name + "=" + v.refer(prefix+"_"+upperWords(name), value)
	})
}

// refer sets a variable, and leaves alone any that holds something else.
func (v *Variables) refer(stem, secret string) string {
	for n, name := 2, stem; ; n, name = n+1, stem+"_"+strconv.Itoa(n) {
		value, isSet := os.LookupEnv(name)
		if !isSet {
			v.Set(name, secret)
		}
		if !isSet || value == secret {
			return "${" + name + "}"
		}
	}
}

var (
	address  = regexp.MustCompile(`^([^:]*)://([^/:]*)[^/]*/?([^/]*)`)
	loopback = regexp.MustCompile(`^(localhost|127\..*|\[)$`)
	ip       = regexp.MustCompile(`^[\d.]+$`)
	nonWord  = regexp.MustCompile(`[^A-Z0-9]+`)
)

// prefixOf names a server and its database, as in POSTGRES_DB_SHOP. The host is in it so that
// what a project's files hold for one server is not filled with the password of another.
func prefixOf(locator string) string {
	m := address.FindStringSubmatch(redact.Locator(locator))
	if m == nil {
		return "SOURCE"
	}
	scheme, host, database := m[1], m[2], m[3]
	switch labels := strings.Split(host, "."); {
	case loopback.MatchString(host):
		host = ""
	case !ip.MatchString(host):
		host = strings.Join(labels[:min(len(labels), 2)], ".")
	}
	return upperWords(scheme + " " + host + " " + database)
}

func upperWords(text string) string {
	return strings.Trim(nonWord.ReplaceAllString(strings.ToUpper(text), "_"), "_")
}

// Set gives a variable its value until [Variables.Keep] drops it.
func (v *Variables) Set(name, value string) {
	if v.set == nil {
		v.set = map[string]bool{}
	}
	v.set[name] = os.Setenv(name, value) == nil
}

// Keep unsets all the variables but those that some texts refer to.
func (v *Variables) Keep(texts ...string) {
	kept := v.In(strings.Join(texts, "\n"))
	v.Unset(slices.DeleteFunc(v.Names(), func(name string) bool { return slices.Contains(kept, name) })...)
}

// Unset drops some of the variables.
func (v *Variables) Unset(names ...string) {
	for _, name := range names {
		_ = os.Unsetenv(name) // it has no way to fail for a name that was set
		delete(v.set, name)
	}
}

// In lists, sorted, the variables that text refers to.
func (v *Variables) In(text string) []string {
	return slices.DeleteFunc(v.Names(), func(name string) bool { return !strings.Contains(text, "${"+name+"}") })
}

// Names lists the variables, sorted.
func (v *Variables) Names() []string { return slices.Sorted(maps.Keys(v.set)) }

// Others is the environment without the variables, for a program that has no need of the secrets.
func (v *Variables) Others() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return v.set[name]
	})
}

// FirstUnset returns a variable that a locator needs and that is not set, or "".
func FirstUnset(locator string) string {
	for _, m := range reference.FindAllStringSubmatch(strings.ReplaceAll(locator, "$${", ""), -1) {
		if _, isSet := os.LookupEnv(m[1]); !isSet {
			return m[1]
		}
	}
	return ""
}

// MayHold reports whether a locator spells out anything that may be a secret, and so must not be stored.
func MayHold(locator string) bool { return spellsOutSecret(locator) || strings.Contains(locator, ":-") }

func spellsOutSecret(text string) bool {
	return len(redact.Secrets(reference.ReplaceAllString(text, ""))) > 0
}

// Advice tells the user to set a variable that [Variables] holds now.
func Advice(name string) string {
	advice := "Your secret is not stored. Outside this explorer, set " + name + " to it"
	if strings.Contains(name, "PASSWORD") {
		advice = strings.Replace(advice, "secret", "password", 1)
	}
	if strings.Contains(os.Getenv(name), "%") {
		return advice + ", percent-encoded as in the URL."
	}
	return advice + "."
}
