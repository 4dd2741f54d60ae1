// Package themes styles the explorer by role, from built-in and user themes.
package themes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// A Role is what a piece of text means. Its value is its key in a theme's file.
type Role string

// The roles. Each takes what it does not set from Text.
const (
	Text      Role = "text"
	Muted     Role = "muted"
	Border    Role = "border"
	Focus     Role = "focus"    // the focused pane, the open tab and keys
	Selected  Role = "selected" // laid over the cursor's row
	Equal     Role = "equal"
	Added     Role = "added"
	Dropped   Role = "dropped"
	Retyped   Role = "retyped" // also a changed entry or value
	Moved     Role = "moved"
	Missing   Role = "missing" // a missing table, or a failing result
	Failed    Role = "failed"  // what could not be checked
	Unchecked Role = "unchecked"
)

var roles = []Role{
	Text, Muted, Border, Focus, Selected, Equal, Added, Dropped, Retyped, Moved, Missing, Failed, Unchecked,
}

// The built-in themes.
const (
	Auto  = "auto" // Dark or Light, on the terminal's own text and background
	Dark  = "dark"
	Light = "light"
	Mono  = "mono" // bold and reverse only
)

var builtinNames = []string{Auto, Dark, Light, Mono}

//go:embed *.yaml
var builtinFiles embed.FS

// A Theme gives each role a style. The zero value leaves all text plain.
type Theme struct {
	// ASCII asks for borders and bars that any terminal can draw.
	ASCII  bool
	styles map[Role]lipgloss.Style
}

// Style returns the style of a role, without what it takes from Text.
func (t Theme) Style(role Role) lipgloss.Style { return t.styles[role] }

// Names lists the built-in themes, then those in dir.
func Names(dir string) []string {
	names := slices.Clone(builtinNames)
	files, _ := os.ReadDir(dir) // most users have no such folder
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".yaml"); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Load returns the theme in dir/NAME.yaml, or else the built-in one of that
// name. With an error, which names the file and line, it returns [Auto].
func Load(name, dir string, darkBackground bool) (Theme, error) {
	path := filepath.Join(dir, name+".yaml")
	text, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		if slices.Contains(builtinNames, name) {
			return builtin(name, darkBackground), nil
		}
		return builtin(Auto, darkBackground), fmt.Errorf("no theme %q; choose one of %s",
			name, strings.Join(Names(dir), ", "))
	}
	if err != nil {
		return builtin(Auto, darkBackground), err
	}
	base := Auto
	if slices.Contains(builtinNames, name) {
		base = name
	}
	theme, err := parse(text, base, darkBackground)
	if err != nil {
		return builtin(Auto, darkBackground), fmt.Errorf("%s: %w", path, err)
	}
	return theme, nil
}

func builtin(name string, darkBackground bool) Theme {
	switch name {
	case "":
		return Theme{styles: map[Role]lipgloss.Style{}}
	case Auto:
		name = Light
		if darkBackground {
			name = Dark
		}
		theme := builtin(name, darkBackground)
		delete(theme.styles, Text)
		return theme
	}
	text, _ := builtinFiles.ReadFile(name + ".yaml")
	theme, err := parse(text, "", darkBackground)
	if err != nil {
		panic(err) // the files are embedded, and a test loads each
	}
	return theme
}
