package ui

import (
	"image/color"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/vt"
	"github.com/lucasb-eyer/go-colorful"

	"driftline/ui/internal/demo"
)

// contrast is WCAG 2's ratio.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		rgb, _ := colorful.MakeColor(c)
		_, y, _ := rgb.Xyz()
		return y + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

// The themes' own test takes each role alone. This one takes what is painted: on the selection,
// reversed, behind a dialog, and in a terminal that has only 256 colours.
func TestAllPaintedTextHasEnoughContrast(t *testing.T) {
	p := demoProject(t)
	opts := p.here()
	opts.Tips = demo.Tips
	s := p.start(opts).finish()
	reported := map[[2]color.Color]bool{}
	for _, keys := range append(tour, "esc : o") {
		s.press(keys)
		for _, theme := range []string{"dark", "light"} {
			s.e.useTheme(theme)
			terminal := vt.NewEmulator(s.e.width, s.e.height)
			_, err := terminal.WriteString(strings.ReplaceAll(s.e.View().Content, "\n", "\r\n"))
			p.must(err)
			for at := range s.e.width * s.e.height {
				cell := terminal.CellAt(at%s.e.width, at/s.e.width)
				pair := [2]color.Color{cell.Style.Fg, cell.Style.Bg}
				if strings.Contains(" ╭╮╰╯─│┏┓┗┛━┃█·■├└…→‹›", cell.Content) || reported[pair] {
					continue
				}
				reported[pair] = true
				for _, profile := range []colorprofile.Profile{colorprofile.TrueColor, colorprofile.ANSI256} {
					if ratio := contrast(profile.Convert(pair[0]), profile.Convert(pair[1])); ratio < 4.5 {
						t.Errorf("%s in %s after %q: %q is %v at %.1f:1", theme, profile, keys, cell.Content, pair, ratio)
					}
				}
			}
		}
	}
}
