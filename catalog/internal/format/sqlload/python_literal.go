package sqlload

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"driftline/catalog/internal/syntax/tomldoc"
)

// notLiteral is the kind of a Python value that only running the file would give.
const notLiteral = unstable.Invalid

// maxLiteralDepth is that of constant_columns={"a": {"value": 1}}, the deepest that is read.
const maxLiteralDepth = 3

// arguments reads a call's arguments as a table, so that one reader serves TOML
// and Python. The first without a keyword is "name". It also returns any that
// is unpacked, as in **options, and so may be any of them.
func arguments(call tokens, line int) (table *tomldoc.Node, unpacked string) {
	table = &tomldoc.Node{Kind: unstable.Table, Line: line}
	inside, _ := call.inside("(")
	for i, argument := range inside.split(",") {
		switch {
		case argument.has(0, "*"):
			for _, t := range argument[:min(len(argument), 3)] {
				unpacked += t.text
			}
		case len(argument) > 2 && argument.has(1, "="):
			if value := argument[2:]; len(value) > 1 || !value.has(0, "None") {
				table.Add(literalOf(argument[0].text, value, 1))
			}
		case i == 0:
			table.Add(literalOf("name", argument, 1))
		}
	}
	return table, unpacked
}

func literalOf(key string, value tokens, depth int) *tomldoc.Node {
	node := &tomldoc.Node{Key: key, Kind: notLiteral, Line: value[0].line}
	if depth > maxLiteralDepth {
		return node
	}
	if inside, ok := value.inside("("); ok && len(inside) > 0 {
		return literalOf(key, inside, depth+1)
	}
	items, isDict := value.inside("{")
	if !isDict {
		node.Kind, node.Text = scalarOf(value)
		return node
	}
	dict := &tomldoc.Node{Key: key, Kind: unstable.Table, Line: node.Line}
	for _, item := range items.split(",") {
		halves := item.split(":")
		if len(halves) != 2 {
			return node
		}
		kind, name := scalarOf(halves[0])
		if kind != unstable.String {
			return node
		}
		dict.Add(literalOf(name, halves[1], depth+1))
	}
	return dict
}

func scalarOf(value tokens) (unstable.Kind, string) {
	var joined strings.Builder
	for _, t := range value {
		joined.WriteString(t.text)
	}
	text := joined.String()
	isString := func(t token) bool { return t.kind == stringToken }
	if !slices.ContainsFunc(value, func(t token) bool { return !isString(t) }) {
		return unstable.String, text
	}
	if slices.ContainsFunc(value, isString) {
		return notLiteral, ""
	}
	if text == "True" || text == "False" {
		return unstable.Bool, strings.ToLower(text)
	}
	if _, err := strconv.ParseInt(text, 0, 64); err == nil {
		return unstable.Integer, text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, "0123456789") {
		return unstable.Float, text
	}
	return notLiteral, ""
}
