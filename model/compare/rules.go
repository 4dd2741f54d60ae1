package compare

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dlclark/regexp2"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"driftline/model"
)

// A ruleBook finds the one rule that governs a column.
type ruleBook struct {
	Settings
	patterns    []*regexp2.Regexp // by rule; nil where there is none
	firstNaming map[string]int
	renameTo    map[string]string
	renamedFrom map[string]string
	// looseTo and looseFrom pair a source's name, once renamed, with the target's other spelling of it.
	looseTo, looseFrom map[string]string
}

func newRuleBook(settings Settings) (*ruleBook, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	book := &ruleBook{Settings: settings.normalized(), looseTo: map[string]string{}, looseFrom: map[string]string{}}
	for _, rule := range book.Rules {
		pattern, _ := compilePattern(rule.Pattern) // Validate has tried it
		book.patterns = append(book.patterns, pattern)
	}
	book.indexNames()
	return book, nil
}

// indexNames finds the first rule that lists each name, and the first that renames it.
func (b *ruleBook) indexNames() {
	b.firstNaming, b.renameTo, b.renamedFrom = map[string]int{}, map[string]string{}, map[string]string{}
	for i, rule := range b.Rules {
		for _, name := range rule.ColumnNames {
			keepFirst(b.firstNaming, name, i)
		}
		if rule.renames() && keepFirst(b.renameTo, rule.ColumnNames[0], rule.RenameTo) {
			keepFirst(b.renamedFrom, rule.RenameTo, rule.ColumnNames[0])
		}
	}
}

func (r Rule) renames() bool { return r.RenameTo != "" && len(r.ColumnNames) == 1 }

func keepFirst[V any](m map[string]V, key string, value V) (isFirst bool) {
	_, taken := m[key]
	if !taken {
		m[key] = value
	}
	return !taken
}

// alignedName is the name under which a side's column meets the other side's.
func (b *ruleBook) alignedName(side Side, stored string) string {
	name := b.normalizeName(stored)
	if side == Target {
		return name
	}
	if renamed, ok := b.renameTo[name]; ok {
		name = renamed
	}
	if respelled, ok := b.looseTo[name]; ok {
		return respelled
	}
	return name
}

// governing returns the position of the rule for an aligned name, or -1.
func (b *ruleBook) governing(name string) (int, error) {
	names := []string{name}
	if from, ok := b.looseFrom[name]; ok {
		names = append(names, from)
	}
	first := len(b.Rules)
	for _, name := range names {
		if i, ok := b.naming(name); ok {
			first = min(first, i)
		}
	}
	if first < len(b.Rules) {
		return first, nil
	}
	for i := range b.patterns {
		for _, name := range names {
			if selected, err := b.selects(i, name); selected || err != nil {
				return i, err
			}
		}
	}
	return -1, nil
}

// naming finds the first rule that lists a name, or else the name that it was renamed from.
func (b *ruleBook) naming(name string) (rule int, ok bool) {
	from, isRenamed := b.renamedFrom[name]
	to, isRenamedAway := b.renameTo[name]
	// In a swap or a chain, a rule that lists this name means the column renamed away from it.
	meansAnother := isRenamed && isRenamedAway && to != name
	if rule, ok = b.firstNaming[name]; ok && !meansAnother {
		return rule, true
	}
	rule, ok = b.firstNaming[from]
	return rule, ok && isRenamed
}

func (b *ruleBook) selects(rule int, name string) (bool, error) {
	if b.patterns[rule] == nil {
		return false, nil
	}
	match, err := b.patterns[rule].FindStringMatch(name)
	if err != nil {
		return false, configErrorf("the pattern %q backtracks for too long on the column %q; simplify it",
			b.Rules[rule].Pattern, name)
	}
	return match != nil && match.Index == 0, nil
}

// rule returns the rule at a position, or one that sets nothing for -1.
func (b *ruleBook) rule(i int) Rule {
	if i < 0 {
		return Rule{}
	}
	return b.Rules[i]
}

func (b *ruleBook) unused(source, target model.Schema) []UnusedRule {
	var names []string
	for _, column := range source {
		aligned := b.alignedName(Source, column.Name)
		names = append(names, b.normalizeName(column.Name), aligned)
		if from, ok := b.looseFrom[aligned]; ok {
			names = append(names, from)
		}
	}
	for _, column := range target {
		names = append(names, b.alignedName(Target, column.Name))
	}
	var unused []UnusedRule
	for i, rule := range b.Rules {
		for _, name := range rule.ColumnNames {
			if !slices.Contains(names, name) {
				unused = append(unused, UnusedRule{Rule: i, Name: name, Nearest: model.Nearest(name, names)})
			}
		}
		selected := func(name string) bool { ok, _ := b.selects(i, name); return ok }
		if rule.Pattern != "" && !slices.ContainsFunc(names, selected) {
			unused = append(unused, UnusedRule{Rule: i, Pattern: rule.Pattern})
		}
	}
	return unused
}

// String words u as a sentence for people.
func (u UnusedRule) String() string {
	if u.Pattern != "" {
		return fmt.Sprintf("rules -> %d: the pattern %q matches no column", u.Rule, u.Pattern)
	}
	return fmt.Sprintf("rules -> %d: neither side has a column %q; the nearest is %q", u.Rule, u.Name, u.Nearest)
}

// normalized returns s with the names in it spelled as the headers will be.
func (s Settings) normalized() Settings {
	all := func(names []string) []string {
		normal := make([]string, len(names))
		for i, name := range names {
			normal[i] = s.normalizeName(name)
		}
		return normal
	}
	s.PrimaryKeys, s.Rules = all(s.PrimaryKeys), slices.Clone(s.Rules)
	for i, rule := range s.Rules {
		s.Rules[i].ColumnNames, s.Rules[i].RenameTo = all(rule.ColumnNames), s.normalizeName(rule.RenameTo)
	}
	return s
}

func (s Settings) normalizeName(name string) string {
	if !s.NormalizeColumnNames {
		return name
	}
	isPythonSpace := func(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }
	return cases.Lower(language.Und).String(strings.TrimFunc(name, isPythonSpace))
}

// pythonSyntax finds what Python spells unlike regexp2, and the escapes that could hide it.
var pythonSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|\(\?P<|\(\?P=\w+\)|\{,\d*\}`)
})

// compilePattern compiles a Python regular expression. An empty one gives nil.
func compilePattern(pattern string) (*regexp2.Regexp, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := regexp2.Compile(pythonSyntax().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == `\Z`:
			return `\z`
		case token == `\_`:
			return "_"
		case token == "(?P<":
			return "(?<"
		case token[0] == '(':
			return `\k<` + token[len("(?P="):len(token)-1] + ">"
		case token[0] == '{':
			return "{0" + token[1:]
		}
		return token
	}), regexp2.None)
	if err == nil {
		compiled.MatchTimeout = 2 * time.Second
	}
	return compiled, err
}
