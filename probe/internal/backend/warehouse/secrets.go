package warehouse

import (
	"errors"
	"maps"

	"driftline/model/redact"
	"driftline/probe/internal/driver"
)

// Hide keeps out of errors a secret that the connection's own settings do not hold, such as a token that was fetched.
func (l *Link) Hide(secret string) { l.HideSettings(map[string]string{"secret": secret}) }

// HideSettings is [Link.Hide] for the secrets among settings that came from a vendor's own file.
func (l *Link) HideSettings(settings map[string]string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.secrets, redact.Settings(settings))
	maps.DeleteFunc(l.secrets, func(secret, _ string) bool { return len(secret) < redact.ShortestSecret })
}

func (l *Link) redact(text string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return redact.Replace(text, l.secrets)
}

func (l *Link) withoutSecrets(err error) error {
	if l.redact(err.Error()) == err.Error() {
		return err
	}
	clean := driver.Error{Err: err}
	if classified, ok := errors.AsType[*driver.Error](err); ok {
		clean = *classified
	}
	clean.Err = errors.New(l.redact(clean.Err.Error()))
	return &clean
}
