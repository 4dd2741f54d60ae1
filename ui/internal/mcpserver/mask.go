package mcpserver

import (
	"encoding/json"
	"io"
	"os"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/model/redact"
)

// A mask hides the values of the variables that a project's files refer to.
// An agent that can edit such a file could otherwise read any variable back from an error.
type mask map[string]string

var (
	variableReference = regexp.MustCompile(`\$\{(?:ENV:)?([A-Za-z_]\w*)`)
	jsonString        = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func (m mask) addVariablesOf(path string) {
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
		if value := os.Getenv(string(match[1])); len(value) >= redact.ShortestSecret {
			m[value] = redact.Mask
		}
	}
}

func (m mask) text(text string) string { return redact.Replace(text, m) }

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
