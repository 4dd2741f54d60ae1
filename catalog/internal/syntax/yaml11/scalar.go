package yaml11

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

type scalarPatterns struct{ integer, float, date *regexp.Regexp }

var patterns = sync.OnceValue(func() scalarPatterns {
	const base60 = `(:[0-5]?\d)+`
	return scalarPatterns{
		integer: regexp.MustCompile(`^[-+]?(0b_*[01][01_]*|0x_*[[:xdigit:]][[:xdigit:]_]*|0[0-7_]*|[1-9][\d_]*(` +
			base60 + `)?)$`),
		float: regexp.MustCompile(`^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*` + base60 +
			`\.[\d_]*)$`),
		date: regexp.MustCompile(`^\d{4}-(\d\d-\d\d|\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$`),
	}
})

// longestNumber keeps the parsing of digits, which is quadratic, quick.
const longestNumber = 1000

// Plain returns what a scalar with no quotes and no tag stands for.
func Plain(text string) any {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1)
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1)
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	}
	switch {
	case len(text) > longestNumber || !strings.ContainsAny(text[:1], "+-.0123456789"):
		return text
	case patterns().integer.MatchString(text):
		return integer(text)
	case patterns().float.MatchString(text):
		return float(text)
	case patterns().date.MatchString(text):
		return Date(text)
	}
	return text
}

// places splits a number into its sign and its base-60 places, of which most numbers have one.
func places(text string) (sign int, digits []string) {
	sign = 1
	if text[0] == '-' {
		sign = -1
	}
	return sign, strings.Split(strings.ReplaceAll(strings.TrimLeft(text, "+-"), "_", ""), ":")
}

func integer(text string) any {
	sign, digits := places(text)
	total, _ := new(big.Int).SetString(digits[0], 0)
	for _, place := range digits[1:] {
		n, _ := strconv.ParseInt(place, 10, 64)
		total.Mul(total, big.NewInt(60)).Add(total, big.NewInt(n))
	}
	if total.Mul(total, big.NewInt(int64(sign))).IsInt64() {
		return total.Int64()
	}
	return total
}

func float(text string) float64 {
	sign, digits := places(text)
	total := 0.0
	for _, place := range digits {
		n, _ := strconv.ParseFloat(place, 64) // out of range is infinite
		total = total*60 + n
	}
	return float64(sign) * total
}

// tagged returns what a scalar with an explicit tag stands for.
func tagged(tag, text string) (any, bool) {
	plain := Plain(text)
	switch tag {
	case "!!str":
		return text, true
	case "!!null":
		return nil, true
	case "!!bool":
		value, ok := Plain(strings.ToLower(text)).(bool)
		return value, ok
	case "!!int":
		_, small := plain.(int64)
		_, large := plain.(*big.Int)
		return plain, small || large
	case "!!float":
		if _, ok := plain.(float64); ok {
			return plain, true
		}
		value, err := strconv.ParseFloat(text, 64)
		return value, err == nil
	}
	return nil, false
}
