package rowsql

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// replace spells a replacement, if the server would find the very matches that the local engine does.
func (s *Server) replace(text string, regex *textual.Regex, written compare.Replacement) (string, error) {
	var fault string
	switch tree := regex.Tree; {
	case s.Regex.ReplaceAll == "":
		return "", errUnable
	case textual.Uses(tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary, syntax.OpBeginLine, syntax.OpEndLine,
		syntax.OpNoMatch):
		fault = "has a boundary of words or lines"
	case written.To != "" && canBeEmpty(tree), repeatsEmpty(tree):
		fault = "can match no text at all"
	case !s.Regex.Perl && !hasOneReading(tree):
		fault = "can match in more than one way"
	}
	if fault != "" {
		return "", fmt.Errorf(" with the pattern '%s', which %s", written.From, fault)
	}
	replacement, ok := s.replacement(regex.Tree, written.To)
	if !ok {
		return "", fmt.Errorf(" with the replacement '%s', which has a group above 9, or a digit after a group",
			written.To)
	}
	quoted, err := s.literals(s.pattern(regex.Tree), replacement)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(s.Regex.ReplaceAll, text, quoted[0], quoted[1]), nil
}

var reference = regexp.MustCompile(`^\$(?:\$|\{(\w+)\}|(\w+))`)

func (s *Server) replacement(tree *syntax.Regexp, template string) (spelled string, ok bool) {
	for afterGroup := false; template != ""; {
		m := reference.FindStringSubmatch(template)
		if m == nil || m[0] == "$$" {
			if afterGroup && template[0]-'0' <= 9 {
				return "", false
			}
			spelled, afterGroup = spelled+s.Regex.Escape.Replace(template[:1]), false
			template = template[1:]
			if m != nil {
				template = template[1:]
			}
			continue
		}
		group, err := strconv.Atoi(m[1] + m[2])
		if err != nil {
			group = slices.Index(tree.CapNames(), m[1]+m[2])
		}
		template = template[len(m[0]):]
		if group >= 0 && group <= tree.MaxCap() {
			text := fmt.Sprintf(s.Regex.Group, group)
			if group == 0 {
				text = s.Regex.WholeMatch
			}
			spelled, afterGroup = spelled+text, true
			if group > 9 {
				return "", false
			}
		}
	}
	return spelled, true
}

func (s *Server) pattern(tree *syntax.Regexp) string {
	if set, ok := textual.CharacterSet(tree); ok {
		return textual.SpellClass(set, s.Regex.Character)
	}
	parts := partsOf(tree)
	subs := make([]string, len(parts))
	for i, part := range parts {
		subs[i] = s.pattern(part)
	}
	switch tree.Op {
	case syntax.OpBeginText:
		return s.Regex.Start
	case syntax.OpEndText:
		return s.Regex.End
	case syntax.OpCapture:
		return "(" + subs[0] + ")"
	case syntax.OpAlternate:
		return "(?:" + strings.Join(subs, "|") + ")"
	}
	if !isRepetition(tree) {
		return strings.Join(subs, "")
	}
	if _, single := textual.CharacterSet(parts[0]); !single {
		subs[0] = "(?:" + subs[0] + ")"
	}
	return subs[0] + textual.Quantifier(tree)
}

// partsOf lists what a pattern is made of, splitting a literal into its characters.
func partsOf(tree *syntax.Regexp) []*syntax.Regexp {
	if tree.Op != syntax.OpLiteral {
		return tree.Sub
	}
	parts := make([]*syntax.Regexp, len(tree.Rune))
	for i := range parts {
		parts[i] = &syntax.Regexp{Op: tree.Op, Flags: tree.Flags, Rune: tree.Rune[i : i+1]}
	}
	return parts
}

func isRepetition(tree *syntax.Regexp) bool {
	return slices.Contains([]syntax.Op{syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat}, tree.Op)
}

func canBeEmpty(tree *syntax.Regexp) bool {
	_, single := textual.CharacterSet(tree)
	switch {
	case single, tree.Op == syntax.OpLiteral:
		return false
	case tree.Op == syntax.OpStar, tree.Op == syntax.OpQuest, tree.Op == syntax.OpRepeat && tree.Min == 0:
		return true
	case tree.Op == syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, canBeEmpty)
	}
	return !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
}

// repeatsEmpty reports whether a loop can go round on no text, where engines part ways.
func repeatsEmpty(tree *syntax.Regexp) bool {
	return isRepetition(tree) && canBeEmpty(tree.Sub[0]) || slices.ContainsFunc(tree.Sub, repeatsEmpty)
}

// hasOneReading reports whether the longest match is surely the first one too:
// the pattern is a run of classes, and none that repeats shares a character with what can follow it.
func hasOneReading(tree *syntax.Regexp) bool {
	var open []rune // the characters that an earlier repetition could still take
	var walk func(*syntax.Regexp) bool
	walk = func(part *syntax.Regexp) bool {
		atom := part
		if isRepetition(part) {
			atom = part.Sub[0]
		}
		set, single := textual.CharacterSet(atom)
		if !single {
			return atom == part && part.Op != syntax.OpAlternate &&
				!slices.ContainsFunc(partsOf(part), func(sub *syntax.Regexp) bool { return !walk(sub) })
		}
		if textual.Overlap(open, set) ||
			atom != part && (part.Flags&syntax.NonGreedy != 0 || max(part.Min, part.Max) > 255) {
			return false
		}
		if !canBeEmpty(part) {
			open = nil
		}
		if atom != part && (part.Op != syntax.OpRepeat || part.Min != part.Max) {
			open = textual.Union(open, set)
		}
		return true
	}
	return walk(tree)
}
