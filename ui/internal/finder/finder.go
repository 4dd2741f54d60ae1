// Package finder ranks names by a few of their letters, for the palette.
package finder

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/sahilm/fuzzy"
)

// A Target is something to find. Its name matches loosely, and its detail only by the start of a word.
type Target struct{ Name, Detail string }

// A Match is a target that holds every word of a query.
type Match struct {
	Index       int
	tier, score int
}

// The tiers say how a word was found. A higher one wins whatever the score, so that a name typed out comes first.
const (
	scattered = iota
	inDetail
	inName
	startsName
	wholeName
)

// Find lists the targets that hold each word of query, the best first. Ties keep the order of targets.
func Find(query string, targets []Target) []Match {
	matches := make([]Match, len(targets))
	for i := range matches {
		matches[i].Index = i
	}
	words := strings.Fields(strings.ToLower(query))
	for _, word := range words {
		matches = narrow(matches, word, targets)
	}
	if whole := strings.Join(words, " "); len(words) > 1 {
		for i, match := range matches {
			if strings.EqualFold(targets[match.Index].Name, whole) {
				matches[i].tier = len(words) * wholeName
			}
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(b.tier-a.tier, b.score-a.score, a.Index-b.Index) })
	return matches
}

// narrow keeps the matches that hold one more word.
func narrow(matches []Match, word string, targets []Target) []Match {
	kept := make([]Match, 0, len(matches))
	var rest []Match
	var names []string
	for _, match := range matches {
		if tier := tierOf(word, targets[match.Index]); tier > scattered {
			match.tier += tier
			kept = append(kept, match)
		} else {
			rest, names = append(rest, match), append(names, targets[match.Index].Name)
		}
	}
	for _, found := range fuzzy.FindNoSort(word, names) {
		match := rest[found.Index]
		match.score += found.Score
		kept = append(kept, match)
	}
	return kept
}

func tierOf(word string, target Target) int {
	switch name := strings.ToLower(target.Name); {
	case name == word:
		return wholeName
	case strings.HasPrefix(name, word):
		return startsName
	case strings.Contains(name, word):
		return inName
	}
	for other := range strings.FieldsSeq(strings.ToLower(target.Detail)) {
		if strings.HasPrefix(other, word) {
			return inDetail
		}
	}
	return scattered
}

// Parts cuts a name into runs, and says of each whether query matched it.
func Parts(query, name string) iter.Seq2[string, bool] {
	matched := make([]bool, len(name))
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		// Lower case may take other bytes, which would shift the places.
		if lower := strings.ToLower(name); len(lower) == len(name) && strings.Contains(lower, word) {
			copy(matched[strings.Index(lower, word):], slices.Repeat([]bool{true}, len(word)))
			continue
		}
		for _, found := range fuzzy.FindNoSort(word, []string{name}) {
			for _, at := range found.MatchedIndexes {
				matched[at] = true
			}
		}
	}
	return func(yield func(string, bool) bool) {
		start := 0
		for at := 0; at < len(name); {
			cluster, _ := ansi.FirstGraphemeCluster(name[at:], ansi.GraphemeWidth)
			if at += len(cluster); at < len(name) && matched[at] == matched[start] {
				continue
			}
			if !yield(name[start:at], matched[start]) {
				return
			}
			start = at
		}
	}
}
