package model

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate with the least edit distance to word, the
// first on a tie, or "" if there is none. It words "did you mean" hints.
func Nearest[S ~string](word S, candidates []S) S {
	const longestCompared = 256 // keeps a hostile name from costing quadratic time
	word = word[:min(len(word), longestCompared)]
	var nearest S
	least := -1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(string(word), string(candidate)); least < 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return nearest
}

// Near is [Nearest] without regard to letter case, or "" if even the nearest
// candidate is too far from word to be what was meant.
func Near(word string, candidates []string) string {
	lower := make([]string, len(candidates))
	for i, candidate := range candidates {
		lower[i] = strings.ToLower(candidate)
	}
	word = strings.ToLower(word)
	nearest := Nearest(word, lower)
	if word == "" || nearest == "" || len(word) > 2*len(nearest)+2 {
		return ""
	}
	isPart := min(len(word), len(nearest)) > 3 && (strings.Contains(nearest, word) || strings.Contains(word, nearest))
	if !isPart && levenshtein.ComputeDistance(word, nearest) > (len(nearest)+4)/4 {
		return ""
	}
	return candidates[slices.Index(lower, nearest)]
}
