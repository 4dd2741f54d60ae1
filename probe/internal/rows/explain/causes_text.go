package explain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"driftline/model/compare"
)

// textSuspects need no measure, so they are tried on every pair of texts, however rare they may be.
var textSuspects = []suspect{
	{kind: compare.CauseTruncated, fits: func(p pair) bool { return p.target != "" && isCut(p.source, p.target) }},
	{kind: compare.CauseWhitespace, fits: differsInWhitespace},
	{kind: compare.CauseLetterCase, fits: func(p pair) bool { return strings.EqualFold(p.source, p.target) }},
	{kind: compare.CauseUnicodeForm, fits: func(p pair) bool {
		return norm.NFC.String(p.source) == norm.NFC.String(p.target)
	}},
	{kind: compare.CauseWrongEncoding, detail: "in the target", fits: func(p pair) bool {
		return isMisread(p.source, p.target)
	}},
	{kind: compare.CauseWrongEncoding, detail: "in the source", fits: func(p pair) bool {
		return isMisread(p.target, p.source)
	}},
}

// differsInWhitespace allows for other spaces at the ends, and for other runs of them between words.
func differsInWhitespace(p pair) bool {
	for p.source != "" || p.target != "" {
		var source, target string
		source, p.source = firstWord(p.source)
		target, p.target = firstWord(p.target)
		if source != target {
			return false
		}
	}
	return true
}

func firstWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// isCut reports whether more than spaces are missing from the end. It allows for a cut inside a
// character, which a reader shows as U+FFFD.
func isCut(whole, part string) bool {
	start := strings.TrimSuffix(part, "\uFFFD")
	if start != part && utf8.RuneCountInString(part) >= utf8.RuneCountInString(whole) {
		return false
	}
	lost, isStart := strings.CutPrefix(whole, start)
	return isStart && strings.TrimSpace(lost) != ""
}

// codePages are those that text is most often read as by mistake.
var codePages = []*charmap.Charmap{
	charmap.Windows1252, charmap.ISO8859_1, charmap.Windows1250, charmap.Windows1251,
	charmap.CodePage437, charmap.CodePage850, charmap.Macintosh,
}

// isMisread reports whether garbled is what a wrong encoding makes of text.
func isMisread(text, garbled string) bool {
	if utf8.RuneCountInString(text) == len(text) { // which every one of them reads alike
		return false
	}
	if hasLostLetters(text, garbled) {
		return true
	}
	western := codePages[0]
	for _, page := range codePages {
		once := decode(page, text)
		if once == garbled || decode(page, once) == garbled {
			return true
		}
		if stored, err := page.NewEncoder().String(text); err == nil && decode(western, stored) == garbled {
			return true
		}
	}
	return false
}

// decode reads a byte that the page lacks as the control character of that number, as Windows and MySQL do.
func decode(page *charmap.Charmap, bytes string) string {
	var text strings.Builder
	for _, b := range []byte(bytes) {
		r := page.DecodeByte(b)
		if r == utf8.RuneError {
			r = rune(b)
		}
		text.WriteRune(r)
	}
	return text.String()
}

// hasLostLetters reports whether garbled has "?" or U+FFFD for each character of text that it
// lacks, or for each of that character's bytes, and none of those is ASCII.
func hasLostLetters(text, garbled string) bool {
	isReplaced := func(byBytes bool) bool {
		rest := garbled
		for _, r := range text {
			if after, isKept := strings.CutPrefix(rest, string(r)); isKept {
				rest = after
				continue
			}
			marks := 1
			if byBytes {
				marks = utf8.RuneLen(r)
			}
			for range marks {
				mark, size := utf8.DecodeRuneInString(rest)
				if r < utf8.RuneSelf || size == 0 || mark != '?' && mark != utf8.RuneError {
					return false
				}
				rest = rest[size:]
			}
		}
		return rest == ""
	}
	return isReplaced(false) || isReplaced(true)
}
