package rowtest

import (
	"regexp"
	"slices"
	"time"

	"driftline/model"
	"driftline/model/compare"
)

// replacements pairs each pattern that is drawn with one that means the same to Go.
var replacements = map[compare.Replacement]*regexp.Regexp{
	{From: `\d`, To: ""}:                 regexp.MustCompile(`\p{Nd}`),
	{From: `\s+`, To: " "}:               regexp.MustCompile(`[\s\p{Zs}]+`),
	{From: `[^a-z0-9]`, To: `\$$`}:       regexp.MustCompile(`[^a-z0-9]`),
	{From: `^(\w+)-(\w+)$`, To: "$2-$1"}: regexp.MustCompile(`^([\pL\p{Nd}_]+)-([\pL\p{Nd}_]+)$`),
	{From: `(?i)é|an|ant`, To: "<$0>"}:   regexp.MustCompile(`(?i)é|an|ant`),
	{From: `x*`, To: "-"}:                regexp.MustCompile(`x*`),
	{From: `^0+`, To: ""}:                regexp.MustCompile(`^0+`),
	{From: `.$`, To: "'"}:                regexp.MustCompile(`.$`),
}

// layouts pairs each format that is drawn with Go's.
var layouts = map[string]string{
	"%Y-%m-%d": "2006-1-2", "%d/%m/%Y": "2/1/2006", "%Y-%m-%dT%H:%M:%S.%f": "2006-1-2T15:04:05",
}

// assumedZone is the only zone that is drawn, and assumedOffset how far it is ahead of UTC.
const assumedZone, assumedOffset = "+01:00", time.Hour

func (d *drawing) rule(name string, from theme, source, target model.Type) compare.Rule {
	rule := compare.Rule{ColumnNames: []string{name}}
	hasText := source.Kind == model.String || target.Kind == model.String
	if d.oneIn(6) {
		rule.TreatNullAsEqual = new(d.oneIn(2))
	}
	if source.Kind == model.Array || target.Kind == model.Array {
		return rule
	}
	if d.Settings.MatchByMeaning && slices.Contains(from.types, "date") && d.oneIn(4) {
		rule.AssumeTimezone = assumedZone
	}
	if d.oneIn(5) && !slices.Contains(from.types, "date") {
		rule.NullValues = []any{"N/A", "", -999, 0.1, 2.5, int64(9007199254740993), false}
	}
	if hasText {
		d.addTextRules(&rule)
	}
	switch {
	case d.oneIn(12):
		rule.PadZeros = new(pick(d, 0, 4))
	case d.oneIn(2) && hasText && slices.Contains(from.types, "date"):
		rule.DatetimeFormat = pick(d, "%Y-%m-%d", "%d/%m/%Y", "%Y-%m-%dT%H:%M:%S.%f")
		rule.RegexReplace = nil
	case d.oneIn(5) && slices.Contains(from.types, "date"):
		rule.CastTo = pick(d, compare.CastDate, compare.CastDatetime, compare.CastString, compare.CastInt64)
		rule.RegexReplace = nil
	case d.oneIn(5) && slices.Contains(from.types, "int64"):
		rule.CastTo = pick(d, compare.CastInt64, compare.CastFloat64, compare.CastString, compare.CastBoolean)
	}
	if slices.Contains(from.types, "date") { // Go's layouts are stricter than the formats about what is left
		rule.RegexReplace, rule.CaseInsensitive = nil, nil
	}
	if d.oneIn(3) {
		rule.AbsoluteTolerance = new(pick(d, 0.01, 0.005, 1, 1e-7))
	}
	if d.oneIn(4) {
		rule.RelativeTolerance = new(pick(d, 0.29, 0.01, 1e-17, 3))
	}
	return rule
}

func (d *drawing) addTextRules(rule *compare.Rule) {
	if d.oneIn(3) {
		var all []compare.Replacement
		for replacement := range replacements {
			all = append(all, replacement)
		}
		slices.SortFunc(all, func(a, b compare.Replacement) int {
			return slices.Compare([]byte(a.From), []byte(b.From))
		})
		rule.RegexReplace = []compare.Replacement{pick(d, all...), pick(d, all...)}[:pick(d, 1, 1, 2)]
	}
	if d.oneIn(3) {
		rule.WhitespaceMode = pick(d, compare.TrimLeft, compare.TrimRight, compare.TrimBoth)
	}
	if d.oneIn(3) {
		rule.CaseInsensitive = new(true)
	}
	if d.oneIn(5) {
		rule.ValueMap = []compare.Replacement{
			{From: "M", To: "Mother"},
			{From: "M", To: "Male"},
			{From: "it's", To: `a\b`},
			{From: "ant", To: "tan"},
			{From: "tan", To: ""},
		}
	}
	if d.oneIn(8) {
		rule.MaxLevenshteinDistance = new(pick(d, 1, 2))
	} else if d.oneIn(10) {
		rule.MinJaroWinklerSimilarity = new(pick(d, 0.61, 0.87))
	}
}
