package textual

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/dlclark/regexp2"
)

// A Regex is one entry of regex_replace, in the dialect of Rust's regex crate.
type Regex struct {
	// Tree is the pattern, with every class spelled out.
	Tree *syntax.Regexp

	replacement string
	linear      *regexp.Regexp
	// Go's \b knows only ASCII letters, so a pattern that has one reads other text with this.
	unicodeWords *regexp2.Regexp
}

// CompileRegex compiles a pattern and what replaces its matches.
func CompileRegex(pattern, replacement string) (*Regex, error) {
	translated, err := translateRegex(pattern)
	if err != nil {
		return nil, err
	}
	r := &Regex{replacement: replacement}
	if r.Tree, err = syntax.Parse(translated, syntax.Perl); err != nil {
		return nil, explainRegex(err)
	}
	if r.linear, err = regexp.Compile(translated); err != nil {
		return nil, explainRegex(err)
	}
	if Uses(r.Tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary) {
		r.unicodeWords, err = regexp2.Compile(backtracking(r.Tree), regexp2.None)
	}
	return r, err
}

// explainRegex drops the quotation of the pattern, which is the translated one.
func explainRegex(err error) error {
	if fault, ok := err.(*syntax.Error); ok { //nolint:errorlint // the parser wraps nothing
		return fmt.Errorf("%s", fault.Code)
	}
	return err
}

// Uses reports whether any part of a pattern is one of these operations.
func Uses(tree *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, tree.Op) ||
		slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return Uses(sub, ops...) })
}

// ReplaceAll replaces every match in text.
func (r *Regex) ReplaceAll(text string) string {
	if r.unicodeWords == nil || isASCII(text) {
		return r.linear.ReplaceAllString(text, r.replacement)
	}
	var offsets []int
	for offset := range text {
		offsets = append(offsets, offset)
	}
	offsets = append(offsets, len(text))

	var result []byte
	end := -1
	match, _ := r.unicodeWords.FindStringMatch(text) // only a timeout is an error, and there is none
	for ; match != nil; match, _ = r.unicodeWords.FindNextMatch(match) {
		spans := slices.Repeat([]int{-1}, 2*(r.linear.NumSubexp()+1))
		for i, group := range match.Groups() {
			if len(group.Captures) > 0 {
				spans[2*i], spans[2*i+1] = offsets[group.Index], offsets[group.Index+group.Length]
			}
		}
		if spans[1] == end { // an empty match where the last one ended
			continue
		}
		result = append(result, text[max(end, 0):spans[0]]...)
		result, end = r.linear.ExpandString(result, r.replacement, text, spans), spans[1]
	}
	return string(result) + text[max(end, 0):]
}

// backtracking spells a pattern for regexp2, with groups by number only.
func backtracking(tree *syntax.Regexp) string {
	subs := make([]string, len(tree.Sub))
	for i, sub := range tree.Sub {
		subs[i] = backtracking(sub)
	}
	if ranges, ok := CharacterSet(tree); ok {
		return spellSet(ranges)
	}
	word := `[\w\p{Mc}\p{Me}\p{Nl}]`
	switch tree.Op {
	case syntax.OpLiteral:
		for _, c := range tree.Rune {
			subs = append(subs, backtracking(&syntax.Regexp{Op: tree.Op, Flags: tree.Flags, Rune: []rune{c}}))
		}
	case syntax.OpCapture:
		return "(" + subs[0] + ")"
	case syntax.OpAlternate:
		return "(?:" + strings.Join(subs, "|") + ")"
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return "(?:" + subs[0] + ")" + Quantifier(tree)
	case syntax.OpWordBoundary:
		return fmt.Sprintf("(?:(?<=%[1]s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))", word)
	case syntax.OpNoWordBoundary:
		return fmt.Sprintf("(?:(?<=%[1]s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))", word)
	}
	return strings.Join(subs, "") + map[syntax.Op]string{
		syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`, syntax.OpBeginLine: `(?m:^)`, syntax.OpEndLine: `(?m:$)`,
		syntax.OpNoMatch: `(?!)`,
	}[tree.Op]
}
