package screen

import (
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Terminals disagree on the width of a cluster such as an emoji with a skin tone,
// or a Devanagari syllable. Most add up its characters. A process has one terminal.
var byGrapheme atomic.Bool

// MeasureByGrapheme says whether the terminal gives each cluster one width, as those with mode 2027 do.
func MeasureByGrapheme(on bool) { byGrapheme.Store(on) }

func method() ansi.Method {
	if byGrapheme.Load() {
		return ansi.GraphemeWidth
	}
	return ansi.WcWidth
}

func cellsOf(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return method().StringWidth(text)
	}
	return len(text)
}
