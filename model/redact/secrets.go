// Package redact decides what may be shown: of a locator, of a connection's
// settings, and of an error that may quote the data.
package redact

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Mask stands in for a secret.
const Mask = "***"

// ShortestSecret is the length below which a variable's value, such as "1", is no secret and would garble messages.
const ShortestSecret = 4

var secretName = regexp.MustCompile(
	`(?i)pass|pwd|secret|token|key|credential|auth|signature|\bsas|_sas|(azure|storage|adls).connection.string`)

// IsSecretName reports whether a setting or variable of this name may hold a secret.
func IsSecretName(name string) bool {
	switch strings.ToLower(name) {
	case "authenticator", "auth_type", "oauth_client_id", "oauth_scope", "oauth_redirect_uri",
		"oauth_authorization_url", "oauth_token_request_url", "oauth2-server-uri",
		"skip_signature", "aws_skip_signature", "google_skip_signature", "azure_skip_signature":
		return false // these say how to sign in, and prove nothing
	}
	return secretName.MatchString(name)
}

// isSecretParameter is [IsSecretName] inside a URL or connection string, which has shorter words too.
func isSecretParameter(name string) bool {
	switch strings.ToLower(name) {
	case "sig", "jwt", "code":
		return true
	case "sslkey", "passfile", "private_key_path", "private_key_file", "credentials_path": // names of files
		return false
	}
	return IsSecretName(name)
}

// Secrets lists the secrets that a URL or a connection string spells out, however it is mistyped.
func Secrets(locator string) []string {
	head, secrets := cutSecretSettings(locator)
	scheme, rest, isURL := strings.Cut(head, "://")
	at := strings.LastIndex(rest, "@")
	switch {
	case !isURL && passwordWithoutURL.MatchString(head):
		login := head[:strings.LastIndex(head, "@")]
		secrets = append(secrets, login[strings.LastIndex(login, ":")+1:])
	case at >= 0 && !isLocalScheme(scheme):
		secrets = append(secrets, secretOfLogin(scheme, rest[:at]))
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

var portAndPath = regexp.MustCompile(`^\d+/`)

// secretOfLogin looks at what stands between a URL's "://" and its last "@".
func secretOfLogin(scheme, login string) string {
	user, password, _ := strings.Cut(login, ":")
	switch {
	case password != "" && !portAndPath.MatchString(password):
		return password
	case strings.HasPrefix(strings.ToLower(scheme), "http") && !strings.Contains(login, "/"):
		return user // on the web, a lone user is how a token is given
	}
	return ""
}

// Settings returns a mask for each secret among a connection's settings: by its name, or inside a URL.
func Settings(settings map[string]string) map[string]string {
	masks := map[string]string{}
	for name, value := range settings {
		if IsSecretName(name) {
			masks[value] = Mask
			continue
		}
		for _, secret := range Secrets(value) {
			masks[secret] = Mask
			if decoded, err := url.PathUnescape(secret); err == nil {
				masks[decoded] = Mask
			}
		}
	}
	return masks
}

// PathIn replaces a path in text with what [Path] shows of it, and hides its secrets wherever else they stand.
func PathIn(text, path string) string {
	public := Path(path)
	if public == path {
		return text
	}
	masks := Settings(map[string]string{"path": path})
	if u, err := url.Parse(path); err == nil {
		masks[u.RawQuery] = Mask // a signed URL's, by whatever names
	}
	return Replace(strings.ReplaceAll(text, path, public), masks)
}

// Replace finds each key of masks in text, as it is, percent-encoded or quoted, and puts its mask there.
func Replace(text string, masks map[string]string) string {
	if len(masks) == 0 {
		return text
	}
	spelled := map[string]string{}
	for _, value := range slices.Sorted(maps.Keys(masks)) {
		for _, spelling := range spellings(value) {
			spelled[spelling] = masks[value]
		}
	}
	delete(spelled, "")
	// Longest first, so that a secret inside another leaves no remainder.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, spelling := range slices.SortedFunc(maps.Keys(spelled), longestFirst) {
		text = strings.ReplaceAll(text, spelling, spelled[spelling])
	}
	return text
}

func spellings(value string) []string {
	quoted := strconv.Quote(value)
	return []string{
		value,
		strings.TrimPrefix(url.UserPassword("", value).String(), ":"),
		(&url.URL{Path: value}).EscapedPath(),
		url.QueryEscape(value),
		quoted[1 : len(quoted)-1],
	}
}

// Arguments hides the secrets in a message that repeats some of a command line, as when a URL is in the wrong place.
func Arguments(message string, args []string) string {
	masks := map[string]string{}
	for _, arg := range args {
		if _, value, hasValue := strings.Cut(arg, "="); hasValue && strings.HasPrefix(arg, "-") {
			arg = value
		}
		secrets := Secrets(arg)
		if len(secrets) > 0 || Path(arg) != arg && strings.ContainsAny(arg, "@=") {
			masks[arg] = Locator(arg)
			masks[path.Clean(arg)] = Locator(arg) // as after being taken for a file's name
		}
		// A password may be an ordinary word, so it is only looked for where it stands as one.
		for _, secret := range secrets {
			masks[":"+secret+"@"] = ":" + Mask + "@"
			masks["="+secret] = "=" + Mask
		}
	}
	return Replace(message, masks)
}
