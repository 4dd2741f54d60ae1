// Package secretmask hides the secrets that a YAML or TOML file spells out, so that its lines can be shown.
package secretmask

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model/redact"
)

// Under these keys, a name such as api_key is a setting. Elsewhere it may well be a column.
var connectionKeys = []string{"source", "target", "connections", "servers", "outputs"}

// A value is a scalar of the file.
type value struct {
	text     string
	line     int // from 1
	isSecret bool
}

// Lines returns each line of the file at path, without its ending and with *** in place of each secret.
func Lines(path string, content []byte) []string {
	var lines []string
	for line := range strings.Lines(string(content)) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	values, err := valuesOf(path, content)
	for i, v := range values {
		if !v.isSecret || v.line > len(lines) {
			continue
		}
		last := len(lines)
		if i+1 < len(values) {
			last = min(last, max(v.line, values[i+1].line-1))
		}
		maskValue(lines[v.line-1:last], v.text)
	}
	for i, line := range lines {
		lines[i] = maskByLooks(line, err != nil)
	}
	return lines
}

func valuesOf(path string, content []byte) (values []value, _ error) {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		document, err := tomldoc.Parse(content)
		if err != nil {
			return nil, err
		}
		addTOML(&values, document.Root, setting{})
	} else if !strings.EqualFold(filepath.Ext(path), ".json") { // a baseline names no connection, and may be huge
		document, err := yamltree.ParseDocument(content)
		if err != nil {
			return nil, err
		}
		addYAML(&values, document, setting{})
	}
	slices.SortStableFunc(values, func(a, b value) int { return a.line - b.line })
	return values, nil
}

// A setting is what the keys that lead to a value say of it.
type setting struct{ inConnection, inColumns, secretName bool }

var plainlySecret = regexp.MustCompile(`(?i)(password|passwd|pwd|secret|token|mask_key)$`)

func (s setting) under(key string) setting {
	isPinnedSource := strings.HasPrefix(key, "source.") // of a dbt project, with its columns right below
	return setting{
		inConnection: s.inConnection || slices.Contains(connectionKeys, key),
		inColumns:    s.inColumns || key == "columns" || key == "value_map" || isPinnedSource,
		secretName: s.inConnection && redact.IsSecretName(key) ||
			!s.inColumns && plainlySecret.MatchString(key),
	}
}

// reference matches ${NAME} and ${ENV:NAME}, but not one with a default, which may be the secret itself.
var reference = regexp.MustCompile(`\$\{(ENV:)?\w+\}`)

func (s setting) value(text string, line int) value {
	return value{text, line, s.secretName && reference.ReplaceAllString(text, "") != ""}
}

func addYAML(values *[]value, node *yaml.Node, s setting) {
	switch node.Kind {
	case yaml.ScalarNode:
		*values = append(*values, s.value(node.Value, node.Line))
	case yaml.AliasNode: // the secret is spelled where its anchor is
		addYAML(values, node.Alias, s)
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			*values = append(*values, value{line: pair[0].Line})
			addYAML(values, pair[1], s.under(pair[0].Value))
		}
	default:
		for _, child := range node.Content {
			addYAML(values, child, s)
		}
	}
}

func addTOML(values *[]value, node *tomldoc.Node, s setting) {
	*values = append(*values, s.value(node.Text, max(node.Line, 1)))
	for _, child := range node.Children() {
		if child.Key == "" { // an array's item
			addTOML(values, child, s)
		} else {
			addTOML(values, child, s.under(child.Key))
		}
	}
}

var firstKey = regexp.MustCompile(`^\s*(- )?["']?[\w.-]+["']?\s*[:=]\s*`)

// maskValue hides a secret that starts on the first of lines. If it is not there as it is, because it has
// escapes or takes several lines, all is hidden that it may be part of.
func maskValue(lines []string, secret string) {
	key := firstKey.FindString(lines[0])
	if rest := lines[0][len(key):]; strings.Contains(rest, secret) {
		lines[0] = key + strings.ReplaceAll(rest, secret, redact.Mask)
		return
	}
	lines[0] = key + redact.Mask
	for i, line := range lines[1:] {
		if text := strings.TrimSpace(line); text != "" {
			lines[i+1] = line[:strings.Index(line, text)] + redact.Mask
		}
	}
}

var (
	word = regexp.MustCompile(`[^\s"']+`)
	// A password typed without percent-encoding may hold a space or a quote.
	login        = regexp.MustCompile(`(://[^\s:/@]*:)([^/@]+)@`)
	keywordValue = regexp.MustCompile(`(?i)((?:password|passwd|pwd|secret|token)=)('[^']*'|[^\s"';&]+)`)
	namedSecret  = regexp.MustCompile(`(?i)((?:pass|pwd|secret|token|key|credential)\w*["']?\s*[:=]\s*)(\S.*)`)
)

// maskByLooks hides secrets inside URLs and connection strings. In a comment, or in a file that
// does not parse, it also hides whatever follows a name such as password.
func maskByLooks(line string, unparsed bool) string {
	line = word.ReplaceAllStringFunc(line, func(locator string) string {
		for _, secret := range redact.Secrets(strings.TrimLeft(locator, "#{[")) {
			if reference.ReplaceAllString(secret, "") != "" {
				locator = strings.NewReplacer(secret+"@", redact.Mask+"@", "="+secret, "="+redact.Mask).Replace(locator)
			}
		}
		return locator
	})
	line = maskSecondGroup(keywordValue, maskSecondGroup(login, line))
	switch comment := strings.Index(line, "#"); {
	case unparsed:
		return maskSecondGroup(namedSecret, line)
	case comment >= 0:
		return line[:comment] + maskSecondGroup(namedSecret, line[comment:])
	}
	return line
}

func maskSecondGroup(pattern *regexp.Regexp, line string) string {
	for _, at := range slices.Backward(pattern.FindAllStringSubmatchIndex(line, -1)) {
		if from, to := at[4], at[5]; reference.ReplaceAllString(line[from:to], "") != "" {
			line = line[:from] + redact.Mask + line[to:]
		}
	}
	return line
}
