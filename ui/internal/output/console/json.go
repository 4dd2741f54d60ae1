// Package console writes what the commands print: text for people, and JSON for programs.
package console

import (
	"encoding/json"
	"io"
)

// WriteJSON prints a document with two-space indents, escaping nothing that JSON allows.
func WriteJSON(w io.Writer, document any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
