package yamledit

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamltree"
)

type operation func([]byte, Path, *yaml.Node) ([]byte, error)

func remove(data []byte, path Path, _ *yaml.Node) ([]byte, error) { return Delete(data, path) }

func valueOf(text string) *yaml.Node {
	node, _ := yamltree.Parse([]byte(text))
	return node.Raw()
}

var cases = []struct {
	do                   operation
	path                 Path
	value, before, after string
}{
	{Set, Path{"a"}, "2", "# top\na:   1   # why\n\nb: 3\n", "# top\na: 2   # why\n\nb: 3\n"},
	{Set, Path{"a"}, "[x]", "a:  # why\n- 1\n- 2\n# next\nb: 3\n", "a: [x]  # why\n# next\nb: 3\n"},
	{Set, Path{"a"}, "x", "a: [\n  1,\n]\nb: 3\n", "a: x\nb: 3\n"},
	{Set, Path{"a"}, "x", "a: 'it''s # so' # why\n", "a: x # why\n"},
	{Set, Path{"a"}, "x", "a: >\n  long\n  text\nb: 3\n", "a: x\nb: 3\n"},
	{Set, Path{"a", "c"}, "2", "a:\n    b: 1\n\n# next\nd: 3\n", "a:\n    b: 1\n    c: 2\n\n# next\nd: 3\n"},
	{Set, Path{"b", "no", "d"}, "2", "a: 1", "a: 1\nb:\n  \"no\":\n    d: 2\n"},
	{Set, Path{"a", "b"}, "2", "a: # none\nc: 1\n", "a: # none\n  b: 2\nc: 1\n"},
	{Set, Path{"a", 0, "b"}, "2", "a:\n  - b: 1\n    c: 1\n", "a:\n  - b: 2\n    c: 1\n"},
	{Set, Path{"é", "c"}, "x, y", "é: {b: \"},\" }  # why\n", "é: {b: \"},\", c: 'x, y' }  # why\n"},
	{Set, Path{"a"}, "2", "{a: [1, {b: 2}], # why\n c: 3}\n", "{a: 2, # why\n c: 3}\n"},
	{Set, Path{"a"}, "3", "a: 1\na: 2\n", "a: 1\na: 3\n"},
	{Prepend, Path{"a"}, "b: 1\nc: 2", "a:\n# why\n-   b: 0\n", "a:\n- b: 1\n  c: 2\n# why\n-   b: 0\n"},
	{Prepend, Path{"a"}, "b: 1", "a: [] # none\n", "a: # none\n  - b: 1\n"},
	{Prepend, Path{"a"}, "b: 1", "a: [ {b: 0} ]\n", "a: [ {b: 1}, {b: 0} ]\n"},
	{Prepend, Path{"a"}, "b: 1", `{"c": 1}`, `{"c": 1, a: [{b: 1}]}`},
	{Append, Path{"a"}, "b: 1", "a:\n  -\n    b: 0\n\nc: 1\n", "a:\n  -\n    b: 0\n  - b: 1\n\nc: 1\n"},
	{remove, Path{"a", 0}, "", "a:\n  - b: 0\n    c: 0\n  # why\n  - b: 1\n", "a:\n  # why\n  - b: 1\n"},
	{remove, Path{"a"}, "", "{a: 1, b: 2}\n", "{b: 2}\n"},
	{remove, Path{"b"}, "", "{a: 1, b: 2}\n", "{a: 1}\n"},
	{remove, Path{"b", "c"}, "", "a: 1\n", "a: 1\n"},
}

func TestEveryOtherByteStays(t *testing.T) {
	asOnWindows := func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range cases {
		spellings := [][2]string{{c.before, c.after}}
		if strings.Contains(c.before, "\n") {
			spellings = append(spellings, [2]string{asOnWindows(c.before), asOnWindows(c.after)})
		}
		for _, text := range spellings {
			if got, err := c.do([]byte(text[0]), c.path, valueOf(c.value)); string(got) != text[1] {
				t.Errorf("%q at %v: got %q (%v), want %q", text[0], c.path, got, err, text[1])
			}
		}
	}
}

func TestWhatIsSharedIsLeftAlone(t *testing.T) {
	for _, path := range []Path{{"a", "x"}, {"b", "x"}} {
		if _, err := Set([]byte("a: &a {x: 1}\nb: *a\n"), path, valueOf("2")); err == nil {
			t.Errorf("%v was changed", path)
		}
	}
}

// An edit checks its own result, so what is left to find is a panic.
func FuzzEdit(f *testing.F) {
	for _, c := range cases {
		f.Add(c.before)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		for _, do := range []operation{Set, Prepend, Append, remove} {
			for _, path := range []Path{{"a"}, {"a", "b"}, {"a", 0}, {"a", 1, "b"}} {
				_, _ = do([]byte(text), path, valueOf("b: [1]"))
			}
		}
	})
}
