package keys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/model"
)

var keySpelling = regexp.MustCompile(`^(ctrl\+)?(alt\+)?(shift\+)?` +
	`(\S|f\d\d?|up|down|left|right|home|end|pgup|pgdown|tab|enter|esc|space|backspace|delete|insert)$`)

// Shift alone changes the character, and with ctrl or alt a letter is named in lower case.
var neverSent = regexp.MustCompile(`^(shift\+\S|(ctrl|alt)\+.*\b[A-Z])$`)

// Load returns the bindings with the changes in a user's file, which need not
// exist. With an error, which names the line, it returns the defaults.
func Load(path string) (Map, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return Default(), err
	}
	m := Default()
	if err := m.apply(text); err != nil {
		return Default(), fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m Map) apply(text []byte) error {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || len(document.Content) == 0 {
		return err
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expected lines such as recheck: [r, f5]", root.Line)
	}
	claimedBy, given := map[string]string{}, map[string]bool{}
	for field := range slices.Chunk(root.Content, 2) {
		name, values := field[0], field[1:]
		if m.index(Action(name.Value)) < 0 {
			return fmt.Errorf("line %d: no action %q; the nearest is %s",
				name.Line, name.Value, model.Nearest(name.Value, m.actions()))
		}
		if given[name.Value] {
			return fmt.Errorf("line %d: %s is given twice; list its keys once, as in [r, f5]", name.Line, name.Value)
		}
		given[name.Value] = true
		if field[1].Kind == yaml.SequenceNode {
			values = field[1].Content
		}
		var keys []string
		for _, value := range values {
			if !keySpelling.MatchString(value.Value) {
				return fmt.Errorf(`line %d: %q is no key; write one such as x, "?", ctrl+r or f5`,
					value.Line, value.Value)
			}
			if neverSent.MatchString(value.Value) {
				return fmt.Errorf("line %d: no terminal sends %s; write the character itself, as in R or ctrl+r",
					value.Line, value.Value)
			}
			if other, taken := claimedBy[value.Value]; taken && other != name.Value {
				return fmt.Errorf("line %d: %s is already the key of %s", value.Line, value.Value, other)
			}
			keys = append(keys, value.Value)
			claimedBy[value.Value] = name.Value
		}
		m.rebind(Action(name.Value), keys)
	}
	if m.Help(Quit).Key == "" && m.Help(ForceQuit).Key == "" {
		return fmt.Errorf("line %d: no key is left to quit with", root.Line)
	}
	return nil
}

// rebind gives an action exactly these keys, taking them from any other.
func (m Map) rebind(action Action, keys []string) {
	for i := range m {
		own := slices.DeleteFunc(m[i].Keys(), func(k string) bool { return slices.Contains(keys, k) })
		if m[i].Action == action {
			own = keys
		}
		first := ""
		if len(own) > 0 {
			first = own[0]
		}
		m[i].SetKeys(own...)
		m[i].SetHelp(first, m[i].Help().Desc)
	}
}

func (m Map) actions() []string {
	names := make([]string, len(m))
	for i, binding := range m {
		names[i] = string(binding.Action)
	}
	return names
}
