package xorqread

import (
	"math"
	"strconv"
	"strings"

	"driftline/model"
)

// A columnSample gathers what the values of one CSV column have shown.
type columnSample struct {
	values, gaps         int
	notInteger, notFloat bool
	notBoolean           bool
	negative, aboveInt64 bool
	belowInt64           bool
	aboveUint64          bool // seen while every value was still an integer
	declared             *model.Type
	breaksDeclaredType   bool
}

func isGap(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "-NaN", "-nan", "None", "<NA>",
		"#N/A", "#NA", "#N/A N/A", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN":
		return true
	}
	return false
}

func (c *columnSample) add(cell string) {
	if c.declared != nil && !readsAs(cell, *c.declared) {
		c.breaksDeclaredType = true
	}
	if isGap(cell) {
		c.gaps++
		return
	}
	c.values++
	c.notBoolean = c.notBoolean || !isBoolean(cell)
	c.notFloat = c.notFloat || !isFloat(cell)
	if !c.notInteger {
		c.addInteger(trimBlanks(cell))
	}
}

func (c *columnSample) addInteger(text string) {
	digits, negative := cutSign(text)
	if !allDigits(digits) {
		c.notInteger = true
		return
	}
	magnitude, err := strconv.ParseUint(digits, 10, 64)
	c.negative = c.negative || negative
	c.aboveInt64 = c.aboveInt64 || !negative && magnitude > math.MaxInt64
	c.belowInt64 = c.belowInt64 || negative && magnitude > -math.MinInt64
	c.aboveUint64 = c.aboveUint64 || !negative && err != nil
}

func (c *columnSample) dtype() model.Type {
	if c.declared != nil && !c.breaksDeclaredType {
		return *c.declared
	}
	return model.Type{Kind: c.inferredKind()}
}

func (c *columnSample) inferredKind() model.Kind {
	integers := !c.notInteger
	switch {
	case c.values+c.gaps == 0:
		return model.Null
	case c.aboveUint64, integers && c.belowInt64, integers && c.aboveInt64 && (c.gaps > 0 || c.negative):
		return model.String
	case integers && c.aboveInt64:
		return model.Uint64
	case integers && c.gaps == 0:
		return model.Int64
	case !c.notFloat:
		return model.Float64
	case !c.notBoolean:
		return model.Boolean
	}
	return model.String
}

func isBoolean(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

func isFloat(cell string) bool {
	if word, _ := cutSign(cell); strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") {
		return true
	}
	// Go alone would also take hex, underscores and NaN.
	text := trimBlanks(cell)
	if strings.Trim(text, "0123456789+-.eE") != "" {
		return false
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func trimBlanks(text string) string { return strings.Trim(text, " \t\n\v\f\r") }

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
