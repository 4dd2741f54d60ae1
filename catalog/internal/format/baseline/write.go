package baseline

import (
	"bytes"
	"encoding/json"
	"fmt"

	"driftline/model/compare"
)

// Format spells a baseline with one row to a line, so that a change to it reads well as a diff.
func Format(b compare.Baseline) []byte {
	var text bytes.Buffer
	compact := func(value any) []byte {
		encoded, _ := json.Marshal(value) // only text is given
		return encoded
	}
	list := func(name string, length int, writeItem func(i int)) {
		fmt.Fprintf(&text, ",\n  %q: [", name)
		for i := range length {
			if i > 0 {
				text.WriteByte(',')
			}
			text.WriteString("\n    ")
			writeItem(i)
		}
		if length > 0 {
			text.WriteString("\n  ")
		}
		text.WriteByte(']')
	}
	fmt.Fprintf(&text, "{\n  \"version\": %d,\n  \"primary_keys\": %s", version, compact(b.PrimaryKeys))
	list("added", len(b.Added), func(i int) { text.Write(compare.KeyObject(b.PrimaryKeys, b.Added[i])) })
	list("removed", len(b.Removed), func(i int) { text.Write(compare.KeyObject(b.PrimaryKeys, b.Removed[i])) })
	list("changed", len(b.Changed), func(i int) {
		change := b.Changed[i]
		fmt.Fprintf(&text, `{"key": %s, "columns": %s`, compare.KeyObject(b.PrimaryKeys, change.Key),
			compact(change.Columns))
		if len(change.Digests) > 0 {
			fmt.Fprintf(&text, `, "digests": %s`, compact(change.Digests))
		}
		text.WriteByte('}')
	})
	text.WriteString("\n}\n")
	return text.Bytes()
}
