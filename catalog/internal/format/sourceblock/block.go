package sourceblock

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/catalog/internal/syntax/yamldoc"
	"driftline/model"
	"driftline/model/redact"
)

// A Block is a source block as it is written, with its references unexpanded.
type Block struct{ Node *yaml.Node }

// Source returns what b names. An error shows no value.
func (b Block) Source(env Env) (model.Source, error) {
	return b.read(func(c form.Cursor) model.Source { return Read(c, env) })
}

// Tables is Source for a block that names all tables, or those of a schema.
func (b Block) Tables(env Env) (source model.Source, schema string, err error) {
	source, err = b.read(func(c form.Cursor) model.Source {
		source, schema = ReadTables(c, env)
		return source
	})
	return source, schema, err
}

// NamesAllTables reports whether b has table: '*' or 'schema.*'.
func (b Block) NamesAllTables() bool {
	value, err := b.value()
	return err == nil && NamesAllTables(form.Start(value))
}

func (b Block) read(read func(form.Cursor) model.Source) (model.Source, error) {
	value, err := b.value()
	if err == nil {
		err = yamldoc.RefuseRepeatedKeys(b.Node)
	}
	if err != nil {
		return model.Source{}, err
	}
	c := form.Start(value)
	source := read(c)
	if faults := c.Faults(); len(faults) > 0 {
		return model.Source{}, faults
	}
	return source, nil
}

func (b Block) value() (yaml11.Value, error) {
	if b.Node == nil {
		return yaml11.Value{}, nil
	}
	return yaml11.Resolve(b.Node)
}

// WithTable returns a copy of b that names a table.
func (b Block) WithTable(name model.TableName) Block {
	plainName := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	segments := slices.Clone(name)
	for i, segment := range segments {
		if !plainName.MatchString(segment) {
			segments[i] = `"` + strings.ReplaceAll(segment, `"`, `""`) + `"`
		}
	}
	return b.with("table", literal(strings.Join(segments, ".")))
}

// MapPath returns a copy of b with its local path, if it has one, passed through
// change. A path that starts with a reference may be absolute, so it stays.
func (b Block) MapPath(change func(path string) string) Block {
	key, prefix := "path", ""
	switch b.text("type") {
	case "database":
		key, prefix = "uri", "sqlite://"
	case "duckdb":
		key = "database"
	case "delta", "iceberg":
		key = "table_uri"
	}
	path, ok := strings.CutPrefix(b.text(key), prefix)
	if _, _, isURL := cutScheme(path); !ok || path == "" || isURL || strings.HasPrefix(path, "${") ||
		model.IsMotherDuck(path) {
		return b
	}
	if prefix != "" {
		return b.with(key, sqliteURI(change(unescapePath(path))))
	}
	return b.with(key, change(path))
}

func sqliteURI(path string) string { return "sqlite://" + strings.ReplaceAll(path, "%", "%25") }

// HasLiteralSecret reports whether b spells out a password, token or signature,
// and so must not be stored. A reference with no default is not one.
func (b Block) HasLiteralSecret() bool {
	value, _ := b.value()
	return hasLiteralSecret("", value)
}

func hasLiteralSecret(key string, value yaml11.Value) bool {
	switch data := value.Data.(type) {
	case yaml11.Map:
		return slices.ContainsFunc(data, func(pair yaml11.Pair) bool {
			key, _ := pair.Key.Data.(string)
			return hasLiteralSecret(key, pair.Value)
		})
	case string:
		// Expanding with every variable unset leaves only the secrets that the text spells out.
		written, _ := Env{Lookup: func(string) (string, bool) { return "", true }}.expand(data)
		isLocator := key != "query" && key != "where" && redact.Path(written) != written
		isSecret := redact.IsSecretName(key) && !strings.HasSuffix(key, "_path") // a key file's name is none
		return isSecret && written != "" || isLocator && len(redact.Secrets(written)) > 0
	}
	return false
}

func (b Block) text(key string) string {
	value, _ := b.value()
	text, _ := form.Start(value).Key(key).Data.(string)
	return text
}

// with returns a copy of b in which key has a value, which is text or a Block.
func (b Block) with(key string, value any) Block {
	mapping := yaml.Node{Kind: yaml.MappingNode}
	if b.Node != nil {
		mapping = *b.Node
		mapping.Content = slices.Clone(mapping.Content)
	}
	node := textNode(value)
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			mapping.Content[i+1] = node
			return Block{&mapping}
		}
	}
	mapping.Content = append(mapping.Content, textNode(key), node)
	return Block{&mapping}
}

func textNode(value any) *yaml.Node {
	if inner, ok := value.(Block); ok {
		return inner.Node
	}
	text := value.(string)
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if yaml11.Plain(text) != text || strings.ContainsAny(text, "\t\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
