package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftline/model"
)

// unlimitedText is the length from which a text type is its engine's way of declaring no limit.
const unlimitedText = 65535

var namedCapacities = map[string]int{
	"tinytext": 255, "mediumtext": 1<<24 - 1, "longtext": math.MaxInt32,
	"tinyblob": 255, "mediumblob": 1<<24 - 1, "longblob": math.MaxInt32,
	"name": 63,
}

// capacity is the length of the longest value of a text or binary type.
func capacity(t model.Type) int {
	longest := 0
	for _, label := range t.Labels() {
		longest = max(longest, utf8.RuneCountInString(label))
	}
	switch {
	case longest > 0 && !strings.HasPrefix(t.Name, "set("):
		return longest
	case t.Length > 0:
		return t.Length
	case namedCapacities[t.Name] > 0:
		return namedCapacities[t.Name]
	}
	return unlimitedText
}

// relateTexts relates two text types, or two binary ones.
func (e enginePair) relateTexts(from, to model.Type) typeRelation {
	fromLabels, toLabels := from.Labels(), to.Labels()
	if toLabels != nil {
		isLost := func(label string) bool { return !slices.Contains(toLabels, label) }
		if fromLabels == nil || slices.ContainsFunc(fromLabels, isLost) {
			return narrowerType
		}
		return bySize(len(fromLabels), len(toLabels))
	}
	if to.Kind != from.Kind {
		return otherType
	}
	fromLength, toLength := e.limit(e.source, from), e.limit(e.target, to)
	if toLength < fromLength {
		return narrowerType
	}
	if fromLabels != nil && !e.differ() {
		return widerType
	}
	hasLengths := slices.Contains([]model.Engine{model.Postgres, model.Redshift, model.MySQL}, e.target)
	if e.differ() && toLength == unlimitedText && (!hasLengths || from.Kind == model.Binary) {
		return sameType
	}
	return bySize(fromLength, toLength)
}

// limit is a type's capacity. Between engines, every large one is the same.
func (e enginePair) limit(engine model.Engine, t model.Type) int {
	switch length := capacity(t); {
	case e.differ():
		return min(length, unlimitedText)
	case length == unlimitedText && t.Length == 0 && engine != model.MySQL:
		return math.MaxInt32
	default:
		return length
	}
}

// sizeIn reads the 3 of "bit(3)".
func sizeIn(name string) int {
	_, digits, _ := strings.Cut(strings.TrimSuffix(name, ")"), "(")
	size, _ := strconv.Atoi(digits)
	return size
}

// repertoires ranks MySQL's character sets. Each holds every character of those with a lower rank.
// One that is not listed is of some languages only, and comes between ASCII and these.
var repertoires = map[string]int{
	"ascii": -1, "utf8": 1, "utf8mb3": 1, "ucs2": 1, "utf8mb4": 2, "utf16": 2, "utf16le": 2, "utf32": 2, "gb18030": 2,
}

// losesCharacters reports whether one character set lacks some of another's. Either may be unknown, and so empty.
func losesCharacters(from, to string) bool {
	if from == "" || to == "" || from == to {
		return false
	}
	return repertoires[to] < repertoires[from] || repertoires[to] == 0 && repertoires[from] == 0
}
