package textual

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A set of characters is a sorted list of first and last runes, as in [syntax.Regexp].

// CharacterSet gives the set that a pattern matches, if it matches exactly one character.
func CharacterSet(tree *syntax.Regexp) (ranges []rune, ok bool) {
	switch {
	case tree.Op == syntax.OpCharClass:
		return tree.Rune, true
	case tree.Op == syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}, true
	case tree.Op == syntax.OpAnyCharNotNL:
		return complement([]rune{'\n', '\n'}), true
	case tree.Op != syntax.OpLiteral || len(tree.Rune) != 1:
		return nil, false
	}
	c := tree.Rune[0]
	ranges = []rune{c, c}
	for other := unicode.SimpleFold(c); other != c &&
		tree.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
		ranges = Union(ranges, []rune{other, other})
	}
	return ranges, true
}

// Quantifier spells how often a repetition repeats.
func Quantifier(tree *syntax.Regexp) string {
	text := map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[tree.Op]
	if text == "" {
		text = strings.Replace(fmt.Sprintf("{%d,%d}", tree.Min, tree.Max), "-1", "", 1)
	}
	if tree.Flags&syntax.NonGreedy != 0 {
		text += "?"
	}
	return text
}

func spellRanges(ranges []rune, character func(rune) string) string {
	var text strings.Builder
	for pair := range slices.Chunk(ranges, 2) {
		text.WriteString(character(pair[0]))
		if pair[1] > pair[0] {
			text.WriteString("-" + character(pair[1]))
		}
	}
	return text.String()
}

func spellSet(ranges []rune) string {
	if len(ranges) == 0 {
		return `[^\x00-\x{10FFFF}]`
	}
	return "[" + spellRanges(ranges, func(c rune) string { return fmt.Sprintf(`\x{%X}`, c) }) + "]"
}

// SpellClass spells a set for an engine whose text has no NUL, given how it spells a character.
func SpellClass(ranges []rune, character func(rune) string) string {
	open := "["
	if len(ranges) > 0 && ranges[len(ranges)-1] == unicode.MaxRune && len(complement(ranges)) > 0 {
		open, ranges = "[^", complement(ranges)
	}
	return open + spellRanges(intersection(ranges, []rune{1, unicode.MaxRune}), character) + "]"
}

// Overlap reports whether two sets share a character.
func Overlap(a, b []rune) bool { return len(intersection(a, b)) > 0 }

// Union gives the characters of either set.
func Union(a, b []rune) (merged []rune) {
	pairs := slices.Collect(slices.Chunk(slices.Concat(a, b), 2))
	slices.SortFunc(pairs, slices.Compare)
	for _, pair := range pairs {
		if last := len(merged) - 1; last > 0 && pair[0] <= merged[last]+1 {
			merged[last] = max(merged[last], pair[1])
		} else {
			merged = append(merged, pair...)
		}
	}
	return merged
}

func complement(ranges []rune) (rest []rune) {
	next := rune(0)
	for pair := range slices.Chunk(ranges, 2) {
		if pair[0] > next {
			rest = append(rest, next, pair[0]-1)
		}
		next = pair[1] + 1
	}
	if next <= unicode.MaxRune {
		rest = append(rest, next, unicode.MaxRune)
	}
	return rest
}

func intersection(a, b []rune) []rune { return complement(Union(complement(a), complement(b))) }

func setOf(tables ...*unicode.RangeTable) (ranges []rune) {
	add := func(first, last, stride rune) {
		if stride == 1 {
			ranges = append(ranges, first, last)
			return
		}
		for c := first; c <= last; c += stride {
			ranges = append(ranges, c, c)
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return Union(ranges, nil)
}

// perlClasses are \d, \s and \w as Unicode defines them.
var perlClasses = sync.OnceValue(func() map[rune][]rune {
	classes := map[rune][]rune{
		'd': setOf(unicode.Nd),
		's': setOf(unicode.White_Space),
		'w': setOf(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc,
			unicode.Join_Control),
	}
	for _, name := range "dsw" {
		classes[unicode.ToUpper(name)] = complement(classes[name])
	}
	return classes
})
