package themes

import (
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"go.yaml.in/yaml/v3"
)

var colorSpelling = regexp.MustCompile(`^(#([[:xdigit:]]{3}){1,2}|1?\d?\d|2[0-4]\d|25[0-5])$`)

// parse lays a theme's file over base, or over the theme that it extends.
func parse(text []byte, base string, darkBackground bool) (Theme, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return Theme{}, err
	}
	if len(document.Content) == 0 {
		return builtin(base, darkBackground), nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return Theme{}, faultAt(root, `expected lines such as added: "#6cb6ff"`)
	}
	if err := refuseRepeatedKeys(root); err != nil {
		return Theme{}, err
	}
	for field := range slices.Chunk(root.Content, 2) {
		if field[0].Value == "extends" {
			if base = field[1].Value; !slices.Contains(builtinNames, base) {
				return Theme{}, faultAt(field[1], "extends must be one of %s", strings.Join(builtinNames, ", "))
			}
		}
	}
	theme := builtin(base, darkBackground)
	for field := range slices.Chunk(root.Content, 2) {
		if err := theme.set(field[0], field[1]); err != nil {
			return Theme{}, err
		}
	}
	return theme, nil
}

func refuseRepeatedKeys(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	given := map[string]bool{}
	for field := range slices.Chunk(node.Content, 2) {
		if given[field[0].Value] {
			return faultAt(field[0], "%q is given twice; keep one", field[0].Value)
		}
		given[field[0].Value] = true
		if err := refuseRepeatedKeys(field[1]); err != nil {
			return err
		}
	}
	return nil
}

func (t *Theme) set(key, value *yaml.Node) (err error) {
	if value.Alias != nil {
		value = value.Alias
	}
	switch role := Role(key.Value); {
	case key.Value == "extends":
	case key.Value == "borders":
		if t.ASCII = value.Value == "ascii"; !t.ASCII && value.Value != "unicode" {
			return faultAt(value, "borders must be unicode or ascii")
		}
	case !slices.Contains(roles, role):
		return faultAt(key, "no role %q; the roles are %v", key.Value, roles)
	case value.Kind == yaml.MappingNode:
		for field := range slices.Chunk(value.Content, 2) {
			if t.styles[role], err = withAttribute(t.styles[role], field[0].Value, field[1]); err != nil {
				return err
			}
		}
	case role == Selected:
		t.styles[role], err = withAttribute(t.styles[role], "background", value)
	default:
		t.styles[role], err = withAttribute(t.styles[role], "color", value)
	}
	return err
}

func withAttribute(style lipgloss.Style, name string, value *yaml.Node) (lipgloss.Style, error) {
	colors := map[string]func(color.Color) lipgloss.Style{"color": style.Foreground, "background": style.Background}
	switches := map[string]func(bool) lipgloss.Style{
		"bold":    style.Bold,
		"italic":  style.Italic,
		"reverse": style.Reverse,
	}
	if value.Alias != nil {
		value = value.Alias
	}
	if set := colors[name]; set != nil {
		if !colorSpelling.MatchString(value.Value) {
			return style, faultAt(value, `%q is no colour; write "#rrggbb" in quotes, or a number up to 255`,
				value.Value)
		}
		return set(lipgloss.Color(value.Value)), nil
	}
	if set := switches[name]; set != nil {
		var on bool
		if value.Decode(&on) != nil {
			return style, faultAt(value, "%s must be true or false", name)
		}
		return set(on), nil
	}
	return style, faultAt(value, "no attribute %q; a role has color, background, bold, italic and reverse", name)
}

func faultAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}
