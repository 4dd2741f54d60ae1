package form

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
)

// OrNull also takes null, as the zero value.
func OrNull[T any](t Type[T]) Type[T] {
	return Type[T]{jsonschema.Schema{AnyOf: []*jsonschema.Schema{&t.Schema, {Type: "null"}}}, func(c Cursor) (value T) {
		if c.IsSet() {
			value = t.Read(c)
		}
		return value
	}}
}

// Optional also takes null, which it keeps apart from the zero value.
func Optional[T any](t Type[T]) Type[*T] {
	return OrNull(Convert(t, func(value T) *T { return &value }))
}

// List takes a list. An empty one is not nil.
func List[T any](item Type[T]) Type[[]T] {
	return Type[[]T]{jsonschema.Schema{Type: "array", Items: &item.Schema}, func(c Cursor) []T {
		list, ok := c.Data.(yaml11.List)
		if !ok {
			c.Fail("must be a list, such as [a, b], not %s", c.Kind())
		}
		items := make([]T, len(list))
		for i, value := range list {
			items[i] = item.Read(c.Into(i, value))
		}
		return items
	}}
}

// AtMost refuses a longer list without reading it.
func AtMost[T any](items int, list Type[[]T]) Type[[]T] {
	read := list.Read
	list.Schema.MaxItems = &items
	list.Read = func(c Cursor) []T {
		if written, _ := c.Data.(yaml11.List); len(written) > items {
			c.Fail("must have at most %d items, not %d", items, len(written))
			return nil
		}
		return read(c)
	}
	return list
}

// An Entry is one key of a mapping whose keys are the user's own.
type Entry[T any] struct {
	Key   string
	Value T
}

// Entries takes a mapping with text keys, in its written order.
func Entries[T any](item Type[T]) Type[[]Entry[T]] {
	return Type[[]Entry[T]]{
		jsonschema.Schema{Type: "object", AdditionalProperties: &item.Schema},
		func(c Cursor) []Entry[T] {
			pairs, _ := c.Mapping()
			entries := make([]Entry[T], len(pairs))
			for i, pair := range pairs {
				key, ok := pair.Key.Data.(string)
				if !ok {
					c.Into(c.StepFor(pair), pair.Key).Fail("a key must be text, and YAML reads this one as %s; "+
						"put it in quotes", pair.Key.Kind())
				}
				entries[i] = Entry[T]{key, item.Read(c.Into(c.StepFor(pair), pair.Value))}
			}
			return entries
		},
	}
}

// Mapping returns the pairs at c, or records that it is not a mapping.
func (c Cursor) Mapping() (yaml11.Map, bool) {
	pairs, ok := c.Data.(yaml11.Map)
	if !ok {
		c.Fail("must be a mapping of names to values, not %s", c.Kind())
	}
	return pairs, ok
}

var plainKey = regexp.MustCompile(`^[A-Za-z_$][\w.-]*$`)

// StepFor names a key of c in a path. Inside braces, a password with a comma or with
// no space after its colon turns into a key with no value, so such a key is not shown.
func (c Cursor) StepFor(pair yaml11.Pair) string {
	key := fmt.Sprint(pair.Key.Data)
	if c.Secret && (pair.Value.Data == nil || !plainKey.MatchString(key)) {
		return fmt.Sprintf("the key at column %d", pair.Key.Column)
	}
	return key
}

// A Field is one known key of a mapping, bound to where its value goes.
type Field struct {
	name     string
	required bool
	schema   *jsonschema.Schema
	read     func(Cursor)
	// value is nil unless the field is bound to a variable.
	value func() any
}

// On declares a field whose value is handed to set.
func On[T any](name string, t Type[T], set func(T), doc string) Field {
	t.Schema.Description = doc
	return Field{name: name, schema: &t.Schema, read: func(c Cursor) { set(t.Read(c)) }}
}

// Bind declares a field whose value goes to a variable, which holds its default.
func Bind[T any](name string, t Type[T], variable *T, doc string) Field {
	if initial, _ := json.Marshal(*variable); !slices.Contains([]string{"null", `""`}, string(initial)) {
		t.Schema.Default = initial
	}
	field := On(name, t, func(value T) { *variable = value }, doc)
	field.value = func() any { return *variable }
	return field
}

// Required makes f's absence a fault.
func (f Field) Required() Field {
	f.required = true
	return f
}

// Fields declares a mapping that has no other keys.
type Fields []Field

// Requiring returns the fields with the named ones required.
func (fields Fields) Requiring(names ...string) Fields {
	fields = slices.Clone(fields)
	for i, field := range fields {
		fields[i].required = field.required || slices.Contains(names, field.name)
	}
	return fields
}

// Read reads the mapping at c into the fields.
func (fields Fields) Read(c Cursor) {
	pairs, ok := c.Mapping()
	if !ok {
		return
	}
	names := fields.names()
	var misspelt []string
	for _, pair := range pairs {
		key, _ := pair.Key.Data.(string)
		if i := slices.Index(names, key); i >= 0 {
			fields[i].read(c.Into(key, pair.Value))
			continue
		}
		misspelt = append(misspelt, model.Near(key, names))
		c.Into(c.StepFor(pair), pair.Key).Fail("unknown key%s", didYouMean(key, names))
	}
	for _, field := range fields {
		if _, given := pairs.Get(field.name); field.required && !given && !slices.Contains(misspelt, field.name) {
			c.Key(field.name).Fail("is required")
		}
	}
}

func (fields Fields) names() []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.name
	}
	return names
}

// Schema describes the mapping.
func (fields Fields) Schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: fields.names(),
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, field := range fields {
		schema.Properties[field.name] = field.schema
		if field.required {
			schema.Required = append(schema.Required, field.name)
		}
	}
	return schema
}
