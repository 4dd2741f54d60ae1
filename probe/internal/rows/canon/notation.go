package canon

import (
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// Evidence is what text shows of its notation. That of a column is the union of its values'.
type Evidence int64

const (
	fitsOnlyFirst  Evidence = 1 << iota // some value has only the first of two readings
	fitsOnlySecond                      // some value has only the second
	needsNotation                       // some value is not read without a notation
)

// A Survey finds which of two notations a column of text is in.
type Survey struct {
	// Sides lists the sides that are text.
	Sides []compare.Side
	// Examine gives the evidence of one value.
	Examine func(text string) Evidence

	first, second compare.Notation
}

// NewSurvey gives false if no text has two readings under this meaning.
func NewSurvey(meaning *compare.Meaning) (survey Survey, ok bool) {
	source, target := meaning.Source, meaning.Target
	if isText(source) {
		survey.Sides = append(survey.Sides, compare.Source)
	}
	if isText(target) {
		survey.Sides = append(survey.Sides, compare.Target)
	}
	either := func(test func(model.Type) bool) bool { return test(source) || test(target) }
	switch {
	case survey.Sides == nil:
	case either(func(t model.Type) bool { return isInstant(t) || t.Name == compare.HoldsInstants }):
		survey.Examine, survey.first, survey.second = examineDate, compare.DayFirst, compare.MonthFirst
	case either(func(t model.Type) bool { return t.Kind.IsNumeric() }):
		survey.Examine, survey.first, survey.second = examineNumber, compare.DecimalPoint, compare.DecimalComma
	case either(func(t model.Type) bool { return t.Kind == model.Binary }):
		survey.Examine, survey.first = examineBytes, compare.ByteEscapes
	}
	return survey, survey.Examine != nil
}

// Notation returns the one notation that a column's evidence allows, or "" if it needs none or allows two.
func (s Survey) Notation(evidence Evidence) compare.Notation {
	switch evidence {
	case needsNotation | fitsOnlyFirst:
		return s.first
	case needsNotation | fitsOnlySecond:
		return s.second
	}
	return ""
}

func evidenceOf(fitsFirst, fitsSecond, isPlain bool) (evidence Evidence) {
	switch {
	case !fitsFirst && !fitsSecond:
		return 0
	case !fitsSecond:
		evidence = fitsOnlyFirst
	case !fitsFirst:
		evidence = fitsOnlySecond
	}
	if !isPlain {
		evidence |= needsNotation
	}
	return evidence
}

func examineDate(text string) Evidence {
	if len(text) < len("1/2/2024") || !strings.ContainsAny(text[1:3], "-/.") {
		return 0
	}
	_, dayFirst := textual.ReadInstant(text, compare.DayFirst)
	_, monthFirst := textual.ReadInstant(text, compare.MonthFirst)
	return evidenceOf(dayFirst, monthFirst, dayFirst && monthFirst)
}

func examineNumber(text string) Evidence {
	if !strings.ContainsAny(text, ".,") {
		return 0
	}
	fits := func(notation compare.Notation) bool {
		_, outcome := numberReader(model.Type{}, model.Type{}, notation)(text)
		return outcome != Failed
	}
	return evidenceOf(fits(compare.DecimalPoint), fits(compare.DecimalComma), fits(""))
}

func examineBytes(text string) Evidence {
	if !strings.Contains(text, `\x`) {
		return 0
	}
	_, isEscaped := textual.ReadEscapedBytes(text)
	_, isHex := textual.ReadHexBytes(text)
	return evidenceOf(isEscaped, isHex, false)
}
