package sqlload

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/model"
)

// A reader takes typed values from the nodes of one file.
type reader struct {
	file  string
	start Start
	// faults make the whole project invalid.
	faults *[]error
	// unmet is set if a value cannot be known, as when its variable is unset. Only what needs that value fails.
	unmet error
	uses  []hidden.Use
}

// fresh returns a reader for another target, source or entry.
func (r *reader) fresh() *reader { return &reader{file: r.file, start: r.start, faults: r.faults} }

func (r *reader) fail(at *tomldoc.Node, format string, args ...any) {
	*r.faults = append(*r.faults, fmt.Errorf("%s:%d: %s %s",
		r.file, at.Line, tomldoc.Key(at.Path()...), fmt.Sprintf(format, args...)))
}

func (r *reader) lack(err error) {
	if r.unmet == nil {
		r.unmet = err
	}
}

// is reports whether a node is there and of a kind. Another kind is a fault.
func (r *reader) is(node *tomldoc.Node, kind unstable.Kind, wanted string) bool {
	switch {
	case node == nil || node.Kind == kind:
		return node != nil
	case node.Kind == notLiteral:
		r.lack(fmt.Errorf("%s is not a literal", node.Path()[0]))
	default:
		r.fail(node, "must be %s", wanted)
	}
	return false
}

// table returns node if it is a table, and otherwise nil.
func (r *reader) table(node *tomldoc.Node) *tomldoc.Node {
	if !r.is(node, unstable.Table, "a table") {
		return nil
	}
	return node
}

// require reports a key that a table lacks, with the key that may have been meant for it.
func (r *reader) require(table *tomldoc.Node, key string) *tomldoc.Node {
	if table.Get(key) != nil {
		return table.Get(key)
	}
	if typo := model.Near(key, table.Keys()); typo != "" {
		r.fail(table.Get(typo), "is not a known key, and %s is missing; did you mean %q?", key, key)
	} else {
		r.fail(table, "needs %s", key)
	}
	return nil
}

var reference = regexp.MustCompile(`\$\$\{|\$\{(?:ENV:)?([A-Za-z_]\w*)\}`)

// literal spells text so that reading it gives it back.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// expand returns a string with its variables filled in. An unset one stays as written.
func (r *reader) expand(node *tomldoc.Node) (text string, known bool) {
	if !r.is(node, unstable.String, "a string") {
		return "", false
	}
	if !strings.Contains(node.Text, "${") {
		return node.Text, true
	}
	known = true
	before := len(r.uses)
	text = reference.ReplaceAllStringFunc(node.Text, func(match string) string {
		name := reference.FindStringSubmatch(match)[1]
		if name == "" {
			return "${"
		}
		value, isSet := os.LookupEnv(name)
		if !isSet {
			r.lack(fmt.Errorf("environment variable %s is not set", name))
			known = false
			return match
		}
		r.uses = append(r.uses, hidden.Use{Name: name, Value: value})
		return value
	})
	for i := before; i < len(r.uses); i++ {
		r.uses[i].Setting = text
	}
	return text, known
}

func (r *reader) text(node *tomldoc.Node) string {
	text, _ := r.expand(node)
	return text
}

func (r *reader) texts(node *tomldoc.Node) (texts []string) {
	if r.is(node, unstable.Array, `a list of strings, as in ["a", "b"]`) {
		for _, item := range node.Children() {
			texts = append(texts, r.text(item))
		}
	}
	return texts
}

// word returns one of words, or "".
func (r *reader) word(node *tomldoc.Node, words ...string) string {
	text, known := r.expand(node)
	switch {
	case !known:
	case slices.Contains(words, text):
		return text
	case len(words) == 0:
		r.fail(node, "is %q, but the file defines none", node.Text)
	default:
		r.fail(node, "is %q, which is not one of %s; did you mean %q?", node.Text, strings.Join(words, ", "),
			model.Nearest(strings.ToLower(text), words))
	}
	return ""
}

// scalar returns a value as text. It may be a string, so that it can come from a variable.
func (r *reader) scalar(node *tomldoc.Node, kind unstable.Kind, wanted string) (text string, known bool) {
	if node != nil && node.Kind == unstable.String {
		return r.expand(node)
	}
	if !r.is(node, kind, wanted) {
		return "", false
	}
	return node.Text, true
}

func (r *reader) number(node *tomldoc.Node, fallback, most int) int {
	wanted := fmt.Sprintf("a whole number from 1 to %d", most)
	text, known := r.scalar(node, unstable.Integer, wanted)
	if !known {
		return fallback
	}
	n, err := strconv.ParseInt(text, 0, 0)
	if err != nil || n < 1 || n > int64(most) {
		r.fail(node, "must be %s", wanted)
	}
	return int(n)
}

func (r *reader) flag(node *tomldoc.Node) bool {
	text, known := r.scalar(node, unstable.Bool, "true or false")
	if known && text != "true" && text != "false" {
		r.fail(node, "must be true or false")
	}
	return text == "true"
}
