package veridelta

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/form"
	"driftline/model/compare"
)

// Format spells driftline's own comparison file, with only the settings that are not its defaults.
// name is for errors.
func Format(name string, source, target sourceblock.Block, migration compare.Migration) ([]byte, error) {
	defaults := compare.Migration{Config: compare.Config{Settings: ownDefaults()}}
	entries := []form.Entry[any]{
		{Key: "version", Value: ownVersion}, {Key: "source", Value: source.Node}, {Key: "target", Value: target.Node},
	}
	return encode(name, nodeOf(append(entries, ownFields(&migration).Changed(ownFields(&defaults))...)))
}

// encode refuses a document that would not load.
func encode(name string, document *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, err
	}
	if _, err := parse(name, text.Bytes(), sourceblock.Env{Missing: func(string) {}}); err != nil {
		return nil, fmt.Errorf("it would not read back: %w", err)
	}
	return text.Bytes(), nil
}

func ruleEntries(r compare.Rule) []form.Entry[any] {
	return ruleFields(&r).Changed(ruleFields(&compare.Rule{}))
}

func blockOf(settings compare.TableSettings) tableBlock {
	t := tableBlock{TableSettings: settings}
	if t.SourceWhere == t.TargetWhere {
		t.where, t.SourceWhere, t.TargetWhere = t.SourceWhere, "", ""
	}
	return t
}

func tableEntries(settings compare.TableSettings) []form.Entry[any] {
	t := blockOf(settings)
	return tableFields(&t).Changed(tableFields(&tableBlock{}))
}

// nodeOf spells the value of a field.
func nodeOf(value any) *yaml.Node {
	var entries []form.Entry[any]
	switch value := value.(type) {
	case *yaml.Node:
		return value
	case bool, int, int64, *big.Int:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
	case float64:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: floatText(value)}
	case compare.Rule:
		entries = ruleEntries(value)
	case []compare.Replacement:
		for _, replacement := range value {
			entries = append(entries, form.Entry[any]{Key: replacement.From, Value: replacement.To})
		}
	case []compare.TableSettings:
		for _, table := range value {
			entries = append(entries, form.Entry[any]{Key: table.Name, Value: tableEntries(table)})
		}
	case []form.Entry[any]:
		entries = value
	default:
		return nodeByKind(reflect.ValueOf(value))
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range entries {
		mapping.Content = append(mapping.Content, textNode(entry.Key), nodeOf(entry.Value))
	}
	return mapping
}

func nodeByKind(value reflect.Value) *yaml.Node {
	switch value.Kind() {
	case reflect.Pointer:
		return nodeOf(value.Elem().Interface())
	case reflect.Slice:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		if value.Type().Elem().Kind() != reflect.Struct {
			list.Style = yaml.FlowStyle
		}
		for i := range value.Len() {
			list.Content = append(list.Content, nodeOf(value.Index(i).Interface()))
		}
		return list
	}
	return textNode(value.String())
}

func textNode(text string) *yaml.Node {
	node := sourceblock.TextNode(text)
	if text == "<<" { // or it would be a merge
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// floatText has a point, without which YAML 1.1 reads an exponent as text and a whole number as an integer.
func floatText(n float64) string {
	text := strconv.FormatFloat(n, 'g', -1, 64)
	digits, _, _ := strings.Cut(text, "e")
	if strings.Contains(digits, ".") {
		return text
	}
	return digits + ".0" + text[len(digits):]
}
