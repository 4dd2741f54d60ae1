package themes

import (
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// contrast is WCAG 2's ratio.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		linear := func(channel uint32) float64 {
			v := float64(channel) / 0xffff
			if v <= 0.04045 {
				return v / 12.92
			}
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		r, g, b, _ := c.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestTextHasEnoughContrast(t *testing.T) {
	for name, terminal := range map[string]color.Color{Dark: color.Black, Light: color.White} {
		theme := builtin(name, true)
		for _, role := range roles {
			for _, ground := range []color.Color{
				terminal, theme.Style(Text).GetBackground(), theme.Style(Selected).GetBackground(),
			} {
				if ratio := contrast(theme.Style(role).GetForeground(), ground); ratio < 4.5 && role != Border &&
					role != Selected {
					t.Errorf("%s: %s has %.1f:1 on %v", name, role, ratio, ground)
				}
			}
		}
	}
}

func load(t *testing.T, text string) (Theme, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load("mine", dir, true)
}

func TestAThemeExtendsAnotherByRole(t *testing.T) {
	theme, err := load(t, "\ufeffadded: &c 33\r\nextends: mono\r\nselected: *c\r\ndropped: {italic: true}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	added, dropped := theme.Style(Added), theme.Style(Dropped)
	if !added.GetBold() || added.GetForeground() != theme.Style(Selected).GetBackground() || !dropped.GetBold() ||
		!dropped.GetItalic() {
		t.Errorf("got %q and %q", added.Render("added"), dropped.Render("dropped"))
	}
}

func TestABadThemeNamesItsLineAndFallsBack(t *testing.T) {
	for text, want := range map[string]string{
		"added: 1\naded: 2":          `line 2: no role "aded"`,
		"\nadded: #ff0000":           `line 2: "" is no colour; write "#rrggbb" in quotes`,
		"added: 256":                 "line 1",
		"added:\n  blink: true":      "line 2: no attribute",
		"added: {bold: very}":        "bold must be true or false",
		"extends: mine":              "line 1: extends must be one of",
		"borders: round":             "unicode or ascii",
		"- added":                    "line 1: expected",
		"added: 1\ndropped: 'x\n\ty": "line 2",
	} {
		theme, err := load(t, text)
		if err == nil || !strings.Contains(err.Error(), "mine.yaml") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if theme.Style(Added).GetForeground() != builtin(Auto, true).Style(Added).GetForeground() {
			t.Errorf("%q: it did not fall back", text)
		}
	}
}
