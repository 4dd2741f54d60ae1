package screen

import (
	"math/rand/v2"
	"strings"
	"testing"

	"driftline/themes"
)

func TestLinesKeepToTheirWidthAndTheirGraphemes(t *testing.T) {
	graphemes := []string{"a", "b", " ", "名", "e\u0301", "🇯🇵", "❤️", "👍🏽", "क्षि", "\x1b", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		MeasureByGrapheme(i%2 == 0)
		var line Line
		for range random.IntN(4) {
			text := ""
			for range random.IntN(12) {
				text += graphemes[random.IntN(len(graphemes))]
			}
			line = Cat(line, Plain(text))
		}
		width := 2 + random.IntN(20)
		for name, cut := range map[string]Line{
			"Clip":       line.Clip(width),
			"ClipMiddle": line.ClipMiddle(width),
			"ClipStart":  line.ClipStart(width),
		} {
			text := cut.String()
			if cut.Width() > width || strings.Count(text, "e") != strings.Count(text, "\u0301") ||
				strings.Count(text, "🇯") != strings.Count(text, "🇵") {
				t.Fatalf("%s(%d) of %q is %q", name, width, line, text)
			}
		}
		if got := line.Fit(width).Overlay(1, Plain("x")); got.Width() != width {
			t.Fatalf("%q at %d is %q", line, width, got)
		}
		wrapped := Cat(line.Wrap(width)...).String()
		if strings.ReplaceAll(wrapped, " ", "") != strings.ReplaceAll(line.String(), " ", "") {
			t.Fatalf("wrapping %q at %d gives %q", line, width, wrapped)
		}
	}
}

func TestAnyMismatchLeavesAMarkOnItsBar(t *testing.T) {
	if got := Bar(themes.Text, 1, 1e12, 4).String() + Bar(themes.Text, 0, 9, 2).String() + Bar(themes.Text, 9, 9, 2).
		String(); got != "■·····■■" {
		t.Error(got)
	}
}
