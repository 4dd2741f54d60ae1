package rowsql

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"

	"driftline/probe/internal/rows/textual"
)

// Finds is true of text that holds a match for a pattern. Whether there is one does not depend on which
// match an engine prefers, so this takes more patterns than a replacement does.
func (s *Server) Finds(text string, tree *syntax.Regexp) (string, error) {
	switch {
	case s.Regex.Finds == "":
		return "", fmt.Errorf("%s cannot match a pattern exactly", s.Name)
	case textual.Uses(tree, syntax.OpWordBoundary, syntax.OpNoWordBoundary, syntax.OpBeginLine, syntax.OpEndLine,
		syntax.OpNoMatch):
		return "", fmt.Errorf("%s has its own idea of the boundaries of words and lines", s.Name)
	}
	pattern := s.pattern(greedy(tree))
	if !s.Regex.Perl { // a literal character is always spelled as a class, so this can only open a group
		pattern = strings.ReplaceAll(pattern, "(?:", "(")
	}
	quoted, ok := s.String(pattern)
	if !ok {
		return "", errors.New(s.Name + " cannot hold the pattern")
	}
	return fmt.Sprintf(s.Regex.Finds, text, quoted), nil
}

// greedy returns a copy of a pattern with no lazy repetition.
func greedy(tree *syntax.Regexp) *syntax.Regexp {
	plain := *tree
	plain.Flags &^= syntax.NonGreedy
	plain.Sub = nil
	for _, sub := range tree.Sub {
		plain.Sub = append(plain.Sub, greedy(sub))
	}
	return &plain
}
