package sourceblock

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"

	"go.yaml.in/yaml/v3"
)

// ParseSide is [Parse] with what flags add to a locator: a query in place of a table, and options as KEY=VALUE.
func ParseSide(text, query string, options []string, env Env) (Locator, error) {
	locator, err := Parse(text, env)
	if query != "" {
		locator, err = withQuery(text, query, err, env)
	}
	if err != nil || len(options) == 0 {
		return locator, err
	}
	for _, option := range options {
		key, value, isPair := strings.Cut(option, "=")
		if !isPair || key == "" {
			return Locator{}, errors.New("an option is KEY=VALUE, as in 'separator=;' or skip_rows=2")
		}
		locator.Block = locator.Block.withOption(key, optionNode(key, value))
	}
	block := locator.Block
	if locator.AllTables {
		block = block.with("table", "any")
	}
	if locator.Source, err = block.Source(env); err != nil {
		return Locator{}, fmt.Errorf("the options of %s: %w", Display(text), err)
	}
	if locator.AllTables {
		locator.Source.Table = nil
	}
	return locator, nil
}

// withQuery is given the error from reading the locator alone, which for a database with no table is expected.
func withQuery(text, query string, aloneErr error, env Env) (Locator, error) {
	if aloneErr == nil {
		return Locator{}, fmt.Errorf("%s: a query takes the place of #table, so name only a database; "+
			"to filter a file or a table, use --where", Display(text))
	}
	database, err := Parse(text+"#*", env)
	if err != nil {
		return Locator{}, aloneErr
	}
	return resolve(database.Block.with("query", literal(query)), env)
}

// withOption sets a reader's option, or in a block of another type, one of its own keys.
func (b Block) withOption(key string, value *yaml.Node) Block {
	if b.text("type") != "" || key == "format" {
		return b.with(key, Block{value})
	}
	var options Block
	if i := b.index("options"); i >= 0 {
		options.Node = b.Node.Content[i+1]
	}
	return b.with("options", options.with(key, Block{value}))
}

func (b Block) index(key string) int {
	for i := 0; i < len(b.Node.Content); i += 2 {
		if b.Node.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// optionNode takes a value as text unless it clearly is YAML, since a lone separator or quote would be YAML's syntax.
func optionNode(key, value string) *yaml.Node {
	n, err := strconv.Atoi(value)
	switch {
	case value == `\t`:
		return textNode("\t")
	case slices.Contains([]string{"true", "false", "True", "False"}, value), err == nil && strconv.Itoa(n) == value:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	case value == "null" && (key == "quote_char" || key == "infer_schema_length"): // elsewhere it is a word
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	case len(value) > 1 && strings.ContainsAny(value[:1], `[{"'`):
		if node, err := yamltree.Parse([]byte(value)); err == nil {
			return node.Raw()
		}
	}
	return textNode(value)
}

// WithFilter returns a copy of b with a filter, unless that is empty.
func (b Block) WithFilter(where string) Block {
	if where == "" {
		return b
	}
	return b.with("where", literal(where))
}

// WithPushdown returns a copy of b that asks for pushdown, or declines it.
func (b Block) WithPushdown(on bool) Block {
	return b.with("pushdown", Block{&yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(on)}})
}

// WithPasswordIn returns a copy of b that reads its password from a variable, if its URI spells one out.
func (b Block) WithPasswordIn(variable string) (_ Block, moved bool) {
	scheme, rest, _ := strings.Cut(b.text("uri"), "://")
	masked := maskReferences(rest)
	at := strings.LastIndex(masked[:strings.IndexAny(masked+"/", "/?")], "@")
	colon := strings.Index(masked[:max(at, 0)], ":")
	if colon < 0 || !b.HasLiteralSecret() {
		return b, false
	}
	return b.with("uri", scheme+"://"+rest[:colon]+rest[at:]).with("password", "${"+variable+"}"), true
}

// TextNode spells text so that YAML 1.1 reads it back.
func TextNode(text string) *yaml.Node { return textNode(text) }
