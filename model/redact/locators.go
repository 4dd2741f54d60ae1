package redact

import (
	"net/url"
	"regexp"
	"strings"
)

// connectionString is shown in place of one that has nothing else to show.
const connectionString = "(a connection string)"

var (
	// passwordWithoutURL matches "app:x@db", and a URL whose "://" is mistyped, as in "postgres:/app:x@db/shop".
	passwordWithoutURL = regexp.MustCompile(`(?s)^[\w.+-]+:[^/\\]+@|` + mistypedURL)
	// surelyNoPath is the part of that which no file is likely to be called.
	surelyNoPath = regexp.MustCompile(`(?s)^[\w.+-]+:[^/\\]+@.+[/#]|` + mistypedURL)

	// setting matches the name in "?name=", "&name=", ";name=", and in "name=" at the start of a word.
	setting = regexp.MustCompile(`(^|[\s?&;,])([\w.-]+)\s*=\s*`)
	// In a path, "key=1" may be a partition. So a setting that starts a word needs a name that leaves no doubt.
	plainlySecretName = regexp.MustCompile(`(?i)(password|passwd|pwd|secret|token)$`)
	// A setting's value is quoted, in braces, or else runs to the next setting.
	settingValue = regexp.MustCompile(`^(?:'[^']+'|"[^"]+"|\{[^}]+\}|[^\s&;#]*)`)
)

const mistypedURL = `^(?:[\w+:-]{2,}(?::/|[;:]?//|:\\+)|:?//)[^/]*:.*@|^jdbc:.*@`

// cutSecretSettings returns what comes before the first setting that spells out a secret, and each one's value.
func cutSecretSettings(text string) (head string, values []string) {
	head = text
	for _, at := range setting.FindAllStringSubmatchIndex(text, -1) {
		separator, name := text[at[2]:at[3]], text[at[4]:at[5]]
		isParameter := strings.ContainsAny(separator, "?&;")
		isSecret := plainlySecretName.MatchString(name) || isParameter && isSecretParameter(name)
		if !isSecret {
			continue
		}
		if values == nil {
			head = text[:at[0]]
		}
		values = append(values, settingValue.FindString(text[at[1]:]))
	}
	return head, values
}

func isLocalScheme(scheme string) bool {
	return strings.EqualFold(scheme, "file") || strings.EqualFold(scheme, "sqlite")
}

// Path returns what may be shown of a path or URL that is read. A URL loses its
// user, query and fragment, any of which may be a credential, and a connection
// string all but the name of its database. Any other path is returned as it is.
func Path(path string) string {
	if !strings.ContainsAny(path, ":=") {
		return path
	}
	head, settings := cutSecretSettings(path)
	scheme, rest, isURL := strings.Cut(head, "://")
	switch {
	case isURL:
		return scheme + "://" + withoutQuery(withoutUser(scheme, rest))
	case surelyNoPath.MatchString(head), settings != nil && (head == "" || strings.Contains(withoutQuery(head), "=")):
		return connectionString
	case settings != nil:
		return withoutQuery(head)
	}
	return path
}

func withoutQuery(text string) string { return text[:strings.IndexAny(text+"?", "?#")] }

func withoutUser(scheme, rest string) string {
	// A password typed without percent-encoding may hold a "/", "?" or "#".
	userEnd := len(rest)
	if u, err := url.Parse(scheme + "://" + rest); err == nil && (u.Host != "" || isLocalScheme(scheme)) {
		userEnd = strings.IndexAny(rest+"/", "/?#")
	}
	user := rest[:strings.LastIndex(rest[:userEnd], "@")+1]
	// In Azure's URLs, what looks like a user is the container.
	isAzure := strings.HasPrefix(scheme, "abfs") || strings.HasPrefix(scheme, "wasb")
	if isAzure && !strings.Contains(user, ":") {
		return rest
	}
	return rest[len(user):]
}

var (
	variableDefault = regexp.MustCompile(`(\$\{\w+):-[^}]*\}?`)
	// wordForPort matches "app:x" in a URL whose "@host" was left out.
	wordForPort = regexp.MustCompile(`^([^/:\[$]*):\d*[^\d/,;$].*`)
)

// Locator returns what may be shown of a locator that was refused. It cannot
// be taken apart with any certainty, so this leaves out more than [Path] does.
func Locator(text string) string {
	text = variableDefault.ReplaceAllString(text, "$1}")
	head, _ := cutSecretSettings(text)
	scheme, rest, isURL := strings.Cut(head, "://")
	if isURL && !isLocalScheme(scheme) {
		rest = withoutQuery(rest[strings.LastIndex(rest, "@")+1:])
		rest, _, _ = strings.Cut(rest, ";")
		return scheme + "://" + wordForPort.ReplaceAllString(rest, "$1:"+Mask)
	}
	// Besides "app:x@db", this covers Oracle's "app/x@db".
	if at := strings.LastIndex(head, "@"); !isURL && at >= 0 && strings.ContainsAny(head[:at], ":/") {
		return Mask + withoutQuery(head[at:])
	}
	return Path(text)
}

var webAddress = regexp.MustCompile(`https?://[^\s"]+`)

// URLs applies [Path] to each web address in a message, for those that a server hands out and no setting names.
func URLs(message string) string { return webAddress.ReplaceAllStringFunc(message, Path) }
