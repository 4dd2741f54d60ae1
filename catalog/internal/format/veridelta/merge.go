package veridelta

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model/compare"
)

// MergeRules returns a configuration with suggestions among its rules, and its comments kept.
// A rule that is for one column alone takes the new settings. Otherwise a new rule goes first.
func MergeRules(path string, data []byte, suggestions []compare.Suggestion) ([]byte, error) {
	if len(suggestions) == 0 {
		return data, nil
	}
	file, err := parse(path, data, sourceblock.Env{Missing: func(string) {}})
	if err != nil {
		return nil, err
	}
	if file.Migration != nil {
		return nil, errors.New("it holds a whole migration; paste the rules under their table")
	}
	document, err := yamltree.ParseDocument(data)
	if err != nil {
		return nil, err
	}
	keepLayout(document, bytes.Split(data, []byte("\n")))
	rules, err := rulesNode(document.Content[0], len(file.Config.Rules))
	if err != nil {
		return nil, err
	}
	var added []*yaml.Node
	for _, suggestion := range suggestions {
		i := ruleForOnly(file.Config.Rules, suggestion.Column)
		if i >= 0 && standsAlone(rules.Content[i]) {
			mergeNode(rules.Content[i], changesOf(suggestion))
		} else {
			added = append(added, nodeOf(suggestion.Rule))
		}
	}
	rules.Content = append(added, rules.Content...)
	merged, err := encode(path, document)
	merged = regexp.MustCompile(`(?m)^ *`+blankMark+`$`).ReplaceAll(merged, nil)
	if bytes.Contains(data, []byte("\r\n")) { // or a diff would show every line
		merged = bytes.ReplaceAll(merged, []byte("\n"), []byte("\r\n"))
	}
	return merged, err
}

// blankMark stands for a blank line while a file is encoded, since the encoder keeps only comments.
const blankMark = "#driftline:blank"

// keepLayout has the encoder write blank lines and merge keys as they were.
func keepLayout(node *yaml.Node, lines [][]byte) {
	if node.Tag == "!!merge" {
		node.Tag = ""
	}
	for i, child := range node.Content {
		startsLine := node.Kind == yaml.SequenceNode || node.Kind == yaml.MappingNode && i%2 == 0
		above := child.Line - 2
		if child.HeadComment != "" {
			above -= 1 + strings.Count(child.HeadComment, "\n")
		}
		if startsLine && i > 0 && node.Style != yaml.FlowStyle && above >= 0 && above < len(lines) &&
			len(bytes.TrimSpace(lines[above])) == 0 {
			child.HeadComment = strings.TrimSpace(blankMark + "\n" + child.HeadComment)
		}
		keepLayout(child, lines)
	}
}

// rulesNode returns the list of rules that counts, which it adds if there is none.
func rulesNode(root *yaml.Node, length int) (*yaml.Node, error) {
	rules := valueNode(root, "rules")
	if rules == nil && length == 0 {
		rules = &yaml.Node{Kind: yaml.SequenceNode}
		root.Content = append(root.Content, textNode("rules"), rules)
	}
	if rules == nil || rules.Kind != yaml.SequenceNode {
		return nil, errors.New("its rules come through an alias; paste the new ones where that is defined")
	}
	if length == 0 {
		rules.Style = 0
	}
	return rules, nil
}

// valueNode returns the last value under a key, or nil.
func valueNode(mapping *yaml.Node, key string) (value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			value = pair[1]
		}
	}
	return value
}

// ruleForOnly finds the rule that governs a column, if it governs no other. Otherwise it gives -1.
func ruleForOnly(rules []compare.Rule, column string) int {
	i := slices.IndexFunc(rules, func(rule compare.Rule) bool { return slices.Contains(rule.ColumnNames, column) })
	if i < 0 {
		i = slices.IndexFunc(rules, func(rule compare.Rule) bool { return rule.RenameTo == column })
	}
	if i < 0 || len(rules[i].ColumnNames) != 1 || rules[i].Pattern != "" {
		return -1
	}
	return i
}

// standsAlone reports whether a change to a node changes nothing else.
func standsAlone(node *yaml.Node) bool {
	isShared := func(child *yaml.Node) bool { return !standsAlone(child) }
	return node.Anchor == "" && node.Kind != yaml.AliasNode && !slices.ContainsFunc(node.Content, isShared)
}

// changesOf has the settings that a suggestion changes, each with all of its new value.
func changesOf(suggestion compare.Suggestion) *yaml.Node {
	changed := nodeOf(suggestion.Change)
	entries := ruleEntries(suggestion.Rule)
	return nodeOf(slices.DeleteFunc(entries, func(entry form.Entry[any]) bool {
		return entry.Key == "column_names" || valueNode(changed, entry.Key) == nil
	}))
}

// mergeNode gives a node another's value, and keeps its comments.
func mergeNode(node, from *yaml.Node) {
	if node.Kind != yaml.MappingNode || from.Kind != yaml.MappingNode {
		from.HeadComment, from.LineComment, from.FootComment = node.HeadComment, node.LineComment, node.FootComment
		*node = *from
		return
	}
	for pair := range slices.Chunk(from.Content, 2) {
		if value := valueNode(node, pair[0].Value); value != nil {
			mergeNode(value, pair[1])
		} else {
			node.Content = append(node.Content, pair...)
		}
	}
}
