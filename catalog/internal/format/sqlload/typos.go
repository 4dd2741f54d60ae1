package sqlload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/model/contract"
)

// These keys are optional, and without one less is checked.
var (
	rootKeys   = []string{"sources", "python_paths"}
	sourceKeys = []string{"tables", "include", "contract", "constant_columns"}
	entryKeys  = []string{"columns", "mask", "contract", "constant_columns"}
)

// typos warns of each key that is nearly one of those. Unknown keys cannot be refused, because SQLLoad has many more.
func typos(path string, root *tomldoc.Node) (warnings []contract.Problem) {
	check := func(table *tomldoc.Node, known []string) {
		for _, node := range table.Children() {
			at := slices.IndexFunc(known, func(key string) bool { return isTypoOf(node.Key, key) })
			if at >= 0 {
				message := fmt.Sprintf("%s is ignored; did you mean %q?", tomldoc.Key(node.Path()...), known[at])
				warnings = append(warnings, contract.Problem{Message: message, File: path, Line: node.Line})
			}
		}
	}
	check(root, rootKeys)
	for _, source := range root.Get("sources").Children() {
		check(source, sourceKeys)
		for _, entry := range source.Get("tables").Children() {
			check(entry, entryKeys)
		}
	}
	return warnings
}

// isTypoOf allows for letter case, and for one wrong letter or the same letters in another order.
func isTypoOf(written, key string) bool {
	if written == key || len(written) > len(key)+1 {
		return false
	}
	written = strings.ToLower(written)
	letters := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	return levenshtein.ComputeDistance(written, key) <= 1 || slices.Equal(letters(written), letters(key))
}
