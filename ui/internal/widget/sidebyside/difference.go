package sidebyside

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// difference divides text into what it shares with other at each end, and the
// rest. It keeps words and numbers whole, so that 18 against 12 is not 8 against 2.
func difference(text, other string) (before, differing, after string) {
	own, others := words(text), words(other)
	start, end := 0, 0
	for start < min(len(own), len(others)) && own[start] == others[start] {
		start++
	}
	for start+end < min(len(own), len(others)) && own[len(own)-1-end] == others[len(others)-1-end] {
		end++
	}
	return strings.Join(own[:start], ""), strings.Join(own[start:len(own)-end], ""), strings.Join(own[len(own)-end:],
		"")
}

// A longer word is split, so that a change deep in a hash or a blob can be shown.
const longestWord = 12

func words(text string) []string {
	var words []string
	length := 0
	for start, at := 0, 0; at < len(text); {
		cluster, _ := ansi.FirstGraphemeCluster(text[at:], ansi.GraphemeWidth)
		first, _ := utf8.DecodeRuneInString(cluster)
		inWord := unicode.IsLetter(first) || unicode.IsDigit(first)
		if !inWord || length == 0 || length == longestWord {
			words = append(words, "")
			start = at
			length = 0
		}
		at += len(cluster)
		words[len(words)-1] = text[start:at]
		if inWord {
			length++
		}
	}
	return words
}

// bracketed returns text with the part that differs from other in brackets.
// If it must be cut to width, that part stays in sight.
func bracketed(text, other string, width int) screen.Line {
	before, differing, after := difference(text, other)
	var marked screen.Line
	if differing != "" {
		marked = screen.Text(themes.Retyped, "["+differing+"]").Bold()
	}
	return around(screen.Plain(before), marked, screen.Plain(after), width)
}

// Excerpt returns a function that draws text in role, cut to a width of at most widest around where it
// differs from other.
func Excerpt(role themes.Role, text, other string, widest int) func(width int) screen.Line {
	before, differing, after := difference(text, other)
	start := screen.Text(role, before).ClipStart(widest + 1)
	middle := screen.Text(role, differing).Bold()
	end := screen.Text(role, after)
	return func(width int) screen.Line { return around(start, middle, end, min(width, widest)) }
}

func around(before, middle, after screen.Line, width int) screen.Line {
	if whole := screen.Cat(before, middle, after); whole.Width() <= width {
		return whole
	}
	room := max(width-middle.Width()-min(after.Width(), 3), 1)
	return screen.Cat(before.ClipStart(room), middle, after).Clip(width)
}
