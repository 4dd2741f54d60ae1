package rowtest

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"driftline/model"
	"driftline/model/compare"
)

func apply(step compare.Step, v value) value {
	text, _ := v.(string)
	//exhaustive:enforce
	switch step.Op {
	case compare.OpNullValues:
		if slices.ContainsFunc(step.Values, func(sentinel string) bool {
			return identify(parse(sentinel, step.From)) == identify(v)
		}) {
			return nil
		}
	case compare.OpRegexReplace:
		for _, replacement := range step.Replacements {
			text = replacements[replacement].ReplaceAllString(text, replacement.To)
		}
		return text
	case compare.OpTrim:
		if step.Trim != compare.TrimRight {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if step.Trim != compare.TrimLeft {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return text
	case compare.OpLowercase:
		return strings.ToLower(strings.NewReplacer("İ", "i\u0307", "ΟΣ", "ος").Replace(text))
	case compare.OpValueMap:
		for _, entry := range step.Replacements {
			if entry.From == text {
				return entry.To
			}
		}
	case compare.OpPadZeros:
		characters, at := []rune(spell(v, step.From)), 0
		if len(characters) > 0 && strings.ContainsRune("+-", characters[0]) {
			at = 1
		}
		for len(characters) < step.Width {
			characters = slices.Insert(characters, at, '0')
		}
		return string(characters)
	case compare.OpParseTime:
		if instant, ok := parseInstant(text, layouts[step.Format]); ok {
			return instant.Truncate(time.Microsecond)
		}
		return nil
	case compare.OpCast:
		return convert(v, step.From, step.To)
	case compare.OpUnpad:
		return strings.TrimRight(text, " ")
	case compare.OpAssumeTimezone:
		return v.(time.Time).Add(-assumedOffset)
	case compare.OpTimezone:
	case compare.OpKeyForm:
		form, _ := readingOf(step.Key.Side, step.Key.Source, step.Key.Target, step.Key.Match).form(v)
		return form
	}
	return v
}

// convert gives nil for a value that has no counterpart.
func convert(v value, from, to model.Type) value {
	text, isText := v.(string)
	switch to.Kind {
	case model.String:
		return spell(v, from)
	case model.Boolean:
		return float(number(v, from)) != 0
	case model.Date, model.Timestamp:
		unit, layout := time.Microsecond, "2006-1-2T15:04:05"
		if to.Kind == model.Date {
			unit, layout = 24*time.Hour, "2006-1-2"
		}
		instant, ok := v.(time.Time)
		if isText {
			instant, ok = parseInstant(text, layout)
		}
		if !ok {
			return nil
		}
		return instant.Truncate(unit)
	}
	v = number(v, from)
	if isText {
		v = readNumber(text, to)
	}
	if inexact, ok := v.(float64); v == nil ||
		to.Kind == model.Int64 && ok && (math.IsNaN(inexact) || math.IsInf(inexact, 0)) {
		return nil
	} else if to.Kind == model.Float64 {
		return float(v)
	} else if ok {
		v = new(big.Rat).SetFloat64(inexact)
	}
	if whole := new(big.Int).Quo(v.(*big.Rat).Num(), v.(*big.Rat).Denom()); whole.IsInt64() {
		return new(big.Rat).SetInt(whole)
	}
	return nil
}

var (
	integerText = regexp.MustCompile(`^[+-]?\d+$`)
	decimalText = regexp.MustCompile(`(?i)^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$`)
	specialText = regexp.MustCompile(`(?i)^[+-]?(inf|infinity|nan)$`)
)

func readNumber(text string, as model.Type) value {
	switch {
	case as.Kind.IsFloat() && (decimalText.MatchString(text) || specialText.MatchString(text)):
		if strings.HasSuffix(strings.ToLower(text), "nan") {
			return math.NaN()
		}
		number, _ := strconv.ParseFloat(text, map[model.Kind]int{model.Float32: 32, model.Float64: 64}[as.Kind])
		return number
	case as.Kind == model.Decimal && decimalText.MatchString(text), as.Kind.IsInteger() &&
		integerText.MatchString(text):
		return rat(text)
	}
	return nil
}

// number gives a boolean as 0 or 1, and an instant as the ticks of its type.
func number(v value, t model.Type) value {
	switch v := v.(type) {
	case bool:
		return big.NewRat(map[bool]int64{true: 1}[v], 1)
	case time.Time:
		return big.NewRat(map[int]int64{
			0: v.Unix() / 86400,
			3: v.UnixMilli(),
			6: v.UnixMicro(),
			9: v.UnixNano(),
		}[t.Scale], 1)
	}
	return v
}

func float(v value) float64 {
	if exact, ok := v.(*big.Rat); ok {
		v, _ = exact.Float64()
	}
	return v.(float64)
}

func spell(v value, t model.Type) string {
	switch v := v.(type) {
	case bool:
		return strconv.FormatBool(v)
	case *big.Rat:
		decimals, _ := v.FloatPrec()
		return v.FloatString(max(decimals, t.Scale))
	case time.Time:
		if t.Kind == model.Date {
			return v.Format(time.DateOnly)
		}
		return v.Format(time.DateTime+"."+strings.Repeat("0", t.Scale)) + map[string]string{"UTC": "+00:00"}[t.Zone]
	case float64:
		bits, least, most := 64, -5, 15
		if t.Kind == model.Float32 {
			bits, least, most = 32, -6, 12
		}
		digits, power, isFinite := strings.Cut(strconv.FormatFloat(v, 'e', -1, bits), "e")
		exponent, _ := strconv.Atoi(power)
		plain := strconv.FormatFloat(v, 'f', -1, bits)
		switch {
		case !isFinite:
			return strings.NewReplacer("+", "", "I", "i").Replace(plain)
		case exponent < least || exponent > most:
			return digits + "e" + power[:1] + strings.TrimLeft(power[1:], "0")
		case v == math.Trunc(v):
			return plain + ".0"
		default:
			return plain
		}
	}
	return v.(string)
}

func similar(match compare.Match, a, b []rune) bool {
	return slices.Equal(a, b) || distance(a, b) <= match.MaxLevenshteinDistance ||
		match.MinJaroWinklerSimilarity > 0 && jaroWinkler(a, b) >= match.MinJaroWinklerSimilarity
}

func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func jaroWinkler(a, b []rune) float64 {
	reach, taken := max(max(len(a), len(b))/2-1, 0), make([]bool, len(b))
	var common []rune
	for i, c := range a {
		for j := max(i-reach, 0); j < min(i+reach+1, len(b)); j++ {
			if !taken[j] && b[j] == c {
				taken[j] = true
				common = append(common, c)
				break
			}
		}
	}
	n, swapped := 0, 0
	for j, c := range b {
		if taken[j] {
			n++
			if common[n-1] != c {
				swapped++
			}
		}
	}
	if n == 0 {
		return 0
	}
	jaro := (float64(n)/float64(len(a)) + float64(n)/float64(len(b)) + float64(n-swapped/2)/float64(n)) / 3
	prefix := 0
	for jaro > 0.7 && prefix < min(4, len(a), len(b)) && a[prefix] == b[prefix] {
		prefix++
	}
	return jaro + float64(prefix)*0.1*(1-jaro)
}
