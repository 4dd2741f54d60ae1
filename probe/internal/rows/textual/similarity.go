package textual

import "github.com/agnivade/levenshtein"

// Levenshtein counts the code points that must be added, dropped or replaced to make a into b.
func Levenshtein(a, b string) int { return levenshtein.ComputeDistance(a, b) }

// JaroWinkler scores the likeness of two texts from 0 to 1, by code points.
func JaroWinkler(first, second string) float64 {
	a, b := []rune(first), []rune(second)
	reach := max(max(len(a), len(b))/2-1, 0)
	inA, inB := make([]bool, len(a)), make([]bool, len(b))
	common := 0
	for i := range a {
		for j := max(i-reach, 0); j <= min(i+reach, len(b)-1) && !inA[i]; j++ {
			if !inB[j] && a[i] == b[j] {
				inA[i], inB[j] = true, true
				common++
			}
		}
	}
	if common == 0 {
		return 0
	}
	outOfOrder, j := 0, 0
	for i := range a {
		if inA[i] {
			for !inB[j] {
				j++
			}
			if a[i] != b[j] {
				outOfOrder++
			}
			j++
		}
	}
	n := float64(common)
	jaro := (n/float64(len(a)) + n/float64(len(b)) + float64(common-outOfOrder/2)/n) / 3
	prefix := 0
	for prefix < min(4, len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	if jaro > 0.7 {
		jaro += float64(float64(prefix) * 0.1 * (1 - jaro))
	}
	return jaro
}
