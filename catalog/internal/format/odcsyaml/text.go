package odcsyaml

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamltree"
)

// A yamlText is a document that takes one edit of its text, after which its tree is out of date.
// Writing the tree out again would change its blank lines, indents and quotes.
type yamlText struct {
	text    string
	root    *yamltree.Node
	newline string
	starts  []int // of each line
}

func parseText(text string) (*yamlText, error) {
	root, err := yamltree.Parse([]byte(text))
	if err == nil {
		err = root.RefuseRepeatedKeys()
	}
	if err != nil {
		return nil, errors.New("the way in which its lines are laid out is not one that driftline can edit")
	}
	doc := &yamlText{text: text, root: root, newline: "\n"}
	doc.starts = []int{len(text) - len(strings.TrimPrefix(text, "\uFEFF"))}
	if strings.Contains(text, "\r\n") {
		doc.newline = "\r\n"
	}
	for _, at := range lineBreak.FindAllStringIndex(text, -1) {
		doc.starts = append(doc.starts, at[1])
	}
	return doc, nil
}

// lineBreak matches all that the parser counts as one.
var lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// lineStart is the offset of a line, counted from 1.
func (d *yamlText) lineStart(line int) int {
	if line > len(d.starts) {
		return len(d.text)
	}
	return d.starts[line-1]
}

func (d *yamlText) line(n int) string { return d.text[d.lineStart(n):d.lineStart(n+1)] }

func (d *yamlText) offset(node *yamltree.Node) int {
	return d.lineStart(node.Line) + len(string([]rune(d.line(node.Line))[:node.Column-1]))
}

func (d *yamlText) splice(from, to int, text string) { d.text = d.text[:from] + text + d.text[to:] }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") }

// lastLine is the last of the lines after first that are indented deeper than indent.
func (d *yamlText) lastLine(first, indent int) (last int) {
	last = first
	for n := first + 1; n <= len(d.starts); n++ {
		switch line := d.line(n); {
		case strings.TrimSpace(line) == "":
		case indentOf(line) > indent:
			last = n
		case !isComment(line):
			return last
		}
	}
	return last
}

// itemLines gives the lines of an item in a list that is written as a block, from its dash.
func (d *yamlText) itemLines(list, item *yamltree.Node) (first, last int) {
	for first = item.Line; first > list.Line && !strings.HasPrefix(strings.TrimSpace(d.line(first)), "-"); {
		first--
	}
	return first, d.lastLine(first, list.Column-1)
}

func isFlow(node *yamltree.Node) bool { return node.Style&yaml.FlowStyle != 0 }

const quotedText = `"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'`

var (
	flowToken    = regexp.MustCompile(`(?s)[\s,:]+(?:#[^\n]*)?|` + quotedText + `|[^\s,:{}\[\]]+|.`)
	quotedScalar = regexp.MustCompile(`(?s)^(?:` + quotedText + `)`)
	comma        = regexp.MustCompile(`^\s*, ?`)
)

// flowEnd is the offset after the bracket that closes a node.
func (d *yamlText) flowEnd(node *yamltree.Node) int {
	at, depth := d.offset(node), 0
	for at < len(d.text) {
		token := flowToken.FindString(d.text[at:])
		at, depth = at+len(token), depth+map[string]int{"{": 1, "[": 1, "}": -1, "]": -1}[token]
		if depth == 0 {
			break
		}
	}
	return at
}

// inFlow spells a value on one line.
func inFlow(value any) (string, error) {
	var node yaml.Node
	if err := node.Encode([]any{value}); err != nil {
		return "", err
	}
	node.Style = yaml.FlowStyle
	text, err := encode(&node)
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(text)), "["), "]"), err
}

// insertAfter adds text after a line, with each of its own lines indented.
func (d *yamlText) insertAfter(line, indent int, text string) {
	at := d.lineStart(line + 1)
	var block strings.Builder
	if at == len(d.text) && !strings.HasSuffix(d.text, "\n") {
		block.WriteString(d.newline)
	}
	for line := range strings.Lines(text) {
		block.WriteString(strings.Repeat(" ", indent) + strings.TrimSuffix(line, "\n") + d.newline)
	}
	d.splice(at, at, block.String())
}

// appendItem adds an item to the list under a key, in the style of the item before it.
func (d *yamlText) appendItem(holder *yamltree.Node, key string, value any) error {
	list := holder.Get(key)
	items := list.Items()
	flow, err := inFlow(value)
	switch {
	case err != nil:
		return err
	case list == nil && isFlow(holder):
		d.splice(d.offset(holder)+1, d.offset(holder)+1, key+": ["+flow+"], ")
	case list == nil:
		block, _ := encode(map[string][]any{key: {value}}) // it has been encoded once
		d.insertAfter(d.lastLine(holder.Line, holder.Column-2), holder.Column-1, string(block))
	case list.IsNull() && list.Value == "":
		block, _ := encode([]any{value})
		d.insertAfter(list.Line, holder.Column+1, string(block))
	case !list.IsList():
		return errors.New(key + " is not a list")
	case len(items) == 0:
		d.splice(d.offset(list)+1, d.offset(list)+1, flow)
	case isFlow(list):
		end := d.flowEnd(items[len(items)-1])
		d.splice(end, end, ", "+flow)
	default:
		block, _ := encode([]any{value})
		last := (*yamltree.Node)(list.Content[len(items)-1]) // as it is written, though it be an alias
		if isFlow(last) {
			block = []byte("- " + flow)
		}
		_, end := d.itemLines(list, last)
		d.insertAfter(end, list.Column-1, string(block))
	}
	return nil
}

// commentsIn lists each line of comment that the parser found in a node.
func commentsIn(node *yaml.Node) (comments []string) {
	for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment + "\n" + node.FootComment) {
		if isComment(line) {
			comments = append(comments, strings.TrimSpace(line))
		}
	}
	for _, inner := range node.Content {
		comments = append(comments, commentsIn(inner)...)
	}
	return comments
}

// commentOf gives the comment that a line is, or else the longest of those known that it ends in.
func commentOf(line string, known []string) (comment string) {
	if line = strings.TrimSpace(line); isComment(line) {
		return line
	}
	for _, candidate := range known {
		if strings.HasSuffix(line, candidate) && len(candidate) > len(comment) {
			comment = candidate
		}
	}
	return comment
}

// removeItem keeps the item's comments, each on a line of its own.
func (d *yamlText) removeItem(holder *yamltree.Node, key string, item *yamltree.Node) {
	list, comments := holder.Get(key), commentsIn(d.root.Raw())
	if isFlow(list) {
		start, end := d.offset(item), d.flowEnd(item)
		var kept string
		for line := range strings.Lines(d.text[start:end]) {
			if comment := commentOf(line, comments); comment != "" {
				kept += " " + comment + d.newline + strings.Repeat(" ", item.Column-1)
			}
		}
		d.splice(start, end+len(comma.FindString(d.text[end:])), kept)
		return
	}
	first, last := d.itemLines(list, item)
	var kept string
	if len(list.Content) == 1 {
		kept = strings.Repeat(" ", holder.Column+1) + "[]" + d.newline
	}
	for n := first; n <= last; n++ {
		if comment := commentOf(d.line(n), comments); comment != "" {
			kept += strings.Repeat(" ", list.Column-1) + comment + d.newline
		}
	}
	d.splice(d.lineStart(first), d.lineStart(last+1), kept)
}

// replaceValues changes the text under those of the keys that a mapping has. A key whose new text is empty goes.
func (d *yamlText) replaceValues(mapping *yamltree.Node, values map[string]string) error {
	before := *d // whose offsets hold, since the edits go from the end
	for _, pair := range slices.Backward(slices.Collect(slices.Chunk(mapping.Content, 2))) {
		key, value := (*yamltree.Node)(pair[0]), (*yamltree.Node)(pair[1])
		text, isWanted := values[key.Value]
		if !isWanted || text == value.Value {
			continue
		}
		start := before.offset(value)
		written := quotedScalar.FindString(before.text[start:])
		if written == "" && strings.HasPrefix(before.text[start:], value.Value) {
			written = value.Value
		}
		spelled, err := inFlow(text)
		if !isFlow(mapping) {
			block, _ := encode(text)
			spelled = strings.TrimSpace(string(block))
		}
		switch end := start + len(written); {
		case err != nil || written == "" || !value.IsScalar() || value.Anchor != "":
			return errors.New(key.Value + " is not written as plain text")
		case text != "":
			d.splice(start, end, spelled)
		case isFlow(mapping):
			d.splice(before.offset(key), end+len(comma.FindString(before.text[end:])), "")
		default:
			d.splice(before.offset(key), end, "")
		}
	}
	return nil
}
