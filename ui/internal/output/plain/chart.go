package plain

import (
	"math"
	"slices"
)

// Heights scales numbers to whole heights, from 0 for the least to top for the greatest. The scale
// reaches down to zero, so that a small wobble looks small. Only the scale's foot is at height 0.
func Heights(values []float64, top int) []int {
	heights := make([]int, len(values))
	if len(values) == 0 {
		return heights
	}
	least, greatest := min(0, slices.Min(values)), slices.Max(values)
	for i, value := range values {
		if value > least {
			heights[i] = max(1, int(math.Round((value-least)/(greatest-least)*float64(top))))
		}
	}
	return heights
}

// Sparkline draws one character for each number.
func Sparkline(values []float64) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	line := make([]rune, len(values))
	for i, height := range Heights(values, len(bars)-1) {
		line[i] = bars[height]
	}
	return string(line)
}
