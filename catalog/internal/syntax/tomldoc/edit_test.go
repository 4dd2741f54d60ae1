package tomldoc

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

func parse(t *testing.T, text string) *Document {
	t.Helper()
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func expect(t *testing.T, doc *Document, err error, want string) {
	t.Helper()
	if err != nil {
		t.Errorf("want %q: %v", want, err)
	} else if got := string(doc.Bytes()); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

var additions = map[string]string{
	`e.c = { a = "x" } # c`:                        `e.c = { a = "x", k = "t" } # c`,
	`e.c = {}`:                                     `e.c = { k = "t" }`,
	`e.c = {  }`:                                   `e.c = { k = "t" }`,
	"e.c = {\n a = 'x', # c\n}":                    "e.c = {\n a = 'x', k = \"t\", # c\n}",
	`e = { d = 1 }`:                                `e = { d = 1, c = { k = "t" } }`,
	`e = { c . a = 1, d = 1 }`:                     `e = { c . a = 1, c . k = "t", d = 1 }`,
	"[e.c] # c\n\n[f]\n":                           "[e.c] # c\nk = \"t\"\n\n[f]\n",
	"[e.c]\n\ta = '''\n''' # c\n# next\n":          "[e.c]\n\ta = '''\n''' # c\n\tk = \"t\"\n# next\n",
	"\ufeff[e]\r\n  'c'.a = 1\r\n  d = 1":          "\ufeff[e]\r\n  'c'.a = 1\r\n  'c'.k = \"t\"\r\n  d = 1",
	"[e]\nd = 1":                                   "[e]\nd = 1\n\n[e.c]\nk = \"t\"\n",
	"e.d = [\n1]\nf = 1\n[g]\n":                    "e.d = [\n1]\nf = 1\n\n[e.c]\nk = \"t\"\n[g]\n",
	"[e]\n[f]\n[[e.m]]\na = 1\n\n# about g\n[g]\n": "[e]\n[f]\n[[e.m]]\na = 1\n\n[e.c]\nk = \"t\"\n\n# about g\n[g]\n",
}

func TestAddKeepsTheSpellingAroundIt(t *testing.T) {
	for before, want := range additions {
		doc, err := parse(t, before).Add([]Addition{
			{Table: []string{"e", "c"}, Beside: []string{"e"}, Pairs: [][2]string{{"k", "t"}}},
		})
		expect(t, doc, err, want)
	}
}

func TestRemoveTakesOnlyThePairs(t *testing.T) {
	for before, want := range map[string]string{
		`c = { x = 1,  a = 1, y = 1 }`:                    `c = { a = 1 }`,
		`c = { a = 1 , x = 1, y = 1 } # c`:                `c = { a = 1 } # c`,
		`c = { x = 1, y = 1 }`:                            `c = {}`,
		`c = {a=1,x=1,b=1,y=1,}`:                          `c = {a=1,b=1,}`,
		"c = {\n  x = 1,\n  a = 1, # a, b\n  y = 1\n}":    "c = {\n  a = 1 # a, b\n}",
		"[c]\r\n# on x\r\nx = 1 # old\r\na = 1\r\ny = ''": "[c]\r\n# on x\r\na = 1\r\n",
	} {
		doc, err := parse(t, before).Remove([][]string{{"c", "x"}, {"c", "y"}})
		expect(t, doc, err, want)
	}
}

func TestReplaceTakesOnlyTheValue(t *testing.T) {
	doc, err := parse(t, "c . 'a'\t=  \"\"\"x\"\"\" # c").Replace([]Setting{{[]string{"c", "a"}, `native("X")`}})
	expect(t, doc, err, "c . 'a'\t=  'native(\"X\")' # c")
}

func TestAnErrorHasItsLineAndNoValue(t *testing.T) {
	for text, line := range map[string]int{
		"a = 1\npassword = \"hunter2": 2,
		"[a]\nb = 1\n\nb = 'hunter2'": 4,
		"[a]\n[b]\n[a]":               3,
		"\xff\xfea\x00":               1,
	} {
		_, err := Parse([]byte(text))
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Line != line ||
			strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want line %d", text, err, line)
		}
	}
}

func TestAPastedQuoteOrSpaceIsNamed(t *testing.T) {
	for text, want := range map[string]string{"a = “x”": "U+201C", "a =\u00a01": "U+00A0"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func expectTheDecodersVerdict(t *testing.T, text string) {
	_, ours := Parse([]byte(byteOrderMark + text))
	if theirs := toml.Unmarshal([]byte(text), &struct{}{}); (ours == nil) != (theirs == nil) {
		t.Errorf("%q: got %v, and the decoder %v", text, ours, theirs)
	}
}

func TestAKeyIsARepeatExactlyIfTheDecoderSaysSo(t *testing.T) {
	var lines []string
	for _, key := range []string{"a", "b", "a.a", "a.b", "a.b.a"} {
		for _, form := range []string{
			"[K]", "[[K]]", "K = 1", "K = {}", "K = []", "b = {a.b = 1, K = 1}", "a = [{K = 1}, {a = 1}]",
		} {
			lines = append(lines, strings.ReplaceAll(form, "K", key)+"\n")
		}
	}
	for _, first := range lines {
		for _, second := range lines {
			for _, third := range lines {
				expectTheDecodersVerdict(t, first+second+third)
			}
		}
	}
}

// In any document with a table e, a string can be added to e.c, changed and removed.
func FuzzEdit(f *testing.F) {
	for text := range additions {
		f.Add(text, "a b", "x'\"\\\n")
	}
	f.Fuzz(func(t *testing.T, text, key, value string) {
		expectTheDecodersVerdict(t, text)
		doc, err := Parse([]byte(text))
		if err != nil || !utf8.ValidString(key) || !utf8.ValidString(value) {
			return
		}
		path := []string{"e", "c", key}
		e, c := doc.Root.Get("e"), doc.Root.Get("e", "c")
		isString := func(n *Node) bool { return n.Kind == unstable.String }
		if e == nil || e.Kind != unstable.Table || c != nil && c.Kind != unstable.Table || c.Get(key) != nil {
			return
		}
		for _, column := range c.Children() {
			if !isString(column) { // the loader refuses these
				return
			}
		}
		keys := len(c.Keys())
		doc, err = doc.Add([]Addition{{Table: path[:2], Beside: path[:1], Pairs: [][2]string{{key, "first"}}}})
		if err == nil {
			doc, err = doc.Replace([]Setting{{path, value}})
		}
		if err != nil || doc.Root.Get(path...).Text != value {
			t.Fatalf("the value was not set: %v", err)
		}
		if doc, err = doc.Remove([][]string{path}); err != nil || doc.Root.Get(path...) != nil ||
			len(doc.Root.Get("e", "c").Keys()) != keys {
			t.Fatalf("the value was not removed alone: %v", err)
		}
	})
}
