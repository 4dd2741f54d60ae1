package model

import "github.com/agnivade/levenshtein"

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
