package secrets

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"driftline/model/redact"
)

var (
	// user matches what stands before a password, in a URL or in one whose scheme is mistyped or left out.
	user = regexp.MustCompile(`^[\s'"]*(?:[\w+.-]+://)?[^:/]*:`)
	// noPassword matches what follows a colon that ends a scheme or a host.
	noPassword = regexp.MustCompile(`^(?:/{0,2}$|//|\d+/[^@]*$)`)
	// startOfReference is all or the start of ${NAME}.
	startOfReference = regexp.MustCompile(`^(?:\$\{\w*|\$\{\w+\}(?:@[^@]*)?)$`)
	hostAndPath      = regexp.MustCompile(`@[^@]*/[^@]*$`)
)

// Mask returns text with a star for each character of the secrets that it spells out.
func Mask(typed string) string {
	for _, secret := range redact.Secrets(typed) {
		if !startOfReference.MatchString(secret) {
			typed = strings.NewReplacer(secret+"@", Stars(secret)+"@", "="+secret, "="+Stars(secret)).Replace(typed)
		}
	}
	return typed
}

// MaskLocator is [Mask] for a locator that is being typed. Until the / after the host,
// nothing tells where a password ends, so all that follows the user is hidden.
func MaskLocator(typed string) string {
	typed = Mask(typed)
	start := len(user.FindString(typed))
	rest := typed[start:]
	if start == 0 || noPassword.MatchString(rest) || startOfReference.MatchString(rest) {
		return typed
	}
	host := hostAndPath.FindString(rest)
	return typed[:start] + Stars(strings.TrimSuffix(rest, host)) + host
}

// Stars hides all of a text.
func Stars(text string) string { return strings.Repeat("*", utf8.RuneCountInString(text)) }
