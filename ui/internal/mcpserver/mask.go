package mcpserver

import (
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A mask holds the values of the variables that a project's files refer to,
// longest first. An agent that can edit such a file could otherwise read any variable back from an error.
type mask []string

// shortestMasked leaves out values such as "1", which would garble every answer.
const shortestMasked = 4

var (
	variableReference = regexp.MustCompile(`\$\{(?:ENV:)?([A-Za-z_]\w*)`)
	jsonString        = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func (m *mask) addVariablesOf(path string) {
	const largestProjectFile = 16 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return // its loader says so
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	text, _ := io.ReadAll(transform.NewReader(io.LimitReader(file, largestProjectFile),
		unicode.BOMOverride(transform.Nop)))
	for _, match := range variableReference.FindAllSubmatch(text, -1) {
		if value := os.Getenv(string(match[1])); len(value) >= shortestMasked && !slices.Contains(*m, value) {
			*m = append(*m, value)
		}
	}
	slices.SortStableFunc(*m, func(a, b string) int { return len(b) - len(a) })
}

func (m mask) text(text string) string {
	for _, value := range m {
		text = strings.ReplaceAll(text, value, "***")
	}
	return text
}

// json masks each string in a document, except the keys that its schema fixes.
func (m mask) json(document []byte, schema *jsonschema.Schema) []byte {
	if len(m) == 0 {
		return document
	}
	fixed := map[string]bool{}
	addKeys(fixed, schema)
	return jsonString.ReplaceAllFunc(document, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) == nil && !fixed[text] {
			literal, _ = json.Marshal(m.text(text))
		}
		return literal
	})
}

func addKeys(keys map[string]bool, schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	for key, property := range schema.Properties {
		keys[key] = true
		addKeys(keys, property)
	}
	addKeys(keys, schema.Items)
	addKeys(keys, schema.AdditionalProperties)
}
