// Package hidden finds the variables that name a source and may hold a secret, by the rules of [redact].
package hidden

import (
	"strings"

	"driftline/model"
	"driftline/model/redact"
)

// A Use is one reference to a variable.
type Use struct {
	Name, Value string
	// Setting is the whole text that the reference is in, expanded.
	Setting string
}

// shortestInURL leaves out the parts of a URL, such as a port or "prod", that are no secrets and would garble messages.
const shortestInURL = 8

// In returns the [model.Connection.Hidden] of a source that was read with these uses.
func In(source model.Source, uses []Use) (hidden map[string]string) {
	for _, use := range uses {
		if !use.mayBeSecret(source) {
			continue
		}
		if hidden == nil {
			hidden = map[string]string{}
		}
		for _, text := range use.spellings(source.Connection.Engine) {
			// A host may come back in lower case.
			hidden[text], hidden[strings.ToLower(text)] = "${"+use.Name+"}", "${"+use.Name+"}"
		}
	}
	return hidden
}

func (u Use) mayBeSecret(source model.Source) bool {
	if source.Connection.Server() == "" && u.Setting != source.Query {
		return false // a local path
	}
	// Leave passwords to the usual mask. If one equals the database's
	// name, showing ${PASSWORD} for that name would reveal it.
	for name, value := range source.Connection.Params {
		if value == u.Value && redact.IsSecretName(name) {
			return false
		}
	}
	if redact.IsSecretName(u.Name) {
		return len(u.Value) >= redact.ShortestSecret
	}
	// A user often has the name of a database.
	return len(u.Value) >= shortestInURL && strings.Contains(u.Setting, "://") &&
		u.Value != source.Connection.Params["user"]
}

// spellings lists the value, and the parts of it that a message may show alone, such as a host.
func (u Use) spellings(engine model.Engine) []string {
	public := redact.Path(u.Value)
	texts := []string{u.Value, public}
	if _, rest, isURL := strings.Cut(public, "://"); isURL && engine != model.Files {
		return texts // a database's whole URL, whose host and database say which one is meant
	} else if isURL {
		public = rest
	}
	for part := range strings.FieldsFuncSeq(public, func(r rune) bool { return strings.ContainsRune("/:?&=@", r) }) {
		if len(part) >= shortestInURL {
			texts = append(texts, part)
		}
	}
	return texts
}
