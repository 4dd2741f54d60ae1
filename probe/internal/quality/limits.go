package quality

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/odcs"
)

// never is a condition that no row meets, on every engine.
const never = "(1 = 0)"

var comparisons = map[string]string{
	"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<",
	"minLength": ">=", "maxLength": "<=", "minItems": ">=", "maxItems": "<=",
}

// keeps is true of the values that keep a limit, and false of all others but NULL.
// The family is the logical type that the value is declared to have, if that is known.
func (d dialect) keeps(v value, limit odcs.Limit, family string, zone *time.Location) (string, error) {
	if limit.Keyword == "enum" {
		return d.isListed(v, limit.Values, family, zone)
	}
	argument := limit.Values[0]
	switch limit.Keyword {
	case "logicalType":
		return d.isOfFamily(v, argument)
	case "pattern":
		return d.matches(v, argument)
	case "minLength", "maxLength":
		text, err := d.asText(v)
		return fmt.Sprintf(cmp.Or(d.length, "length(%s)"), text) + " " + comparisons[limit.Keyword] + " " + argument,
			err
	case "minItems", "maxItems", "uniqueItems":
		return d.keepsItems(v, limit.Keyword, argument)
	}
	read := d.parsed(v, cmp.Or(family, familyOfBound(argument)), zone)
	condition, err := d.keepsBound(read, limit.Keyword, argument, zone)
	if read.sql != v.sql { // what does not parse keeps no bound
		condition = "coalesce(" + condition + ", false)"
	}
	return condition, err
}

// familyOfBound says how to read text inside a nested value, for which only the bound gives a clue.
func familyOfBound(argument string) string {
	if _, isInstant := parseInstant(argument, nil); isInstant {
		return "timestamp"
	}
	return ""
}

// isListed compares text as it was written and, if it stands for another type, also by what it means.
func (d dialect) isListed(v value, listed []string, family string, zone *time.Location) (string, error) {
	written, err := d.among(v, listed, zone)
	if read := d.parsed(v, family, zone); err == nil && read.sql != v.sql {
		meant, err := d.among(read, listed, zone)
		return fmt.Sprintf("(%s OR coalesce(%s, false))", written, meant), err
	}
	return written, err
}

func (d dialect) isOfFamily(v value, family string) (string, error) {
	switch read := d.parsed(v, family, nil); {
	case read.sql != v.sql:
		return "(" + read.sql + ") IS NOT NULL", nil
	case odcs.LogicalType(v.Type) == family, v.isTemporal(), v.Kind.IsNumeric() && family == "number":
		return "NOT " + never, nil
	case d.holdsNumber(v) && family == "integer":
		return d.unlessNaN(v, fmt.Sprintf("%[1]s = floor(%[1]s)", v.sql)), nil
	}
	return "", v.refuse("logical type")
}

func (d dialect) unlessNaN(v value, condition string) string {
	if d.isNumber != "" && (v.Kind.IsFloat() || v.Kind == model.Decimal && d.engine == model.Postgres) {
		return condition + " AND " + fmt.Sprintf(d.isNumber, v.sql)
	}
	return condition
}

func (d dialect) keepsBound(v value, keyword, argument string, zone *time.Location) (string, error) {
	if v.isTemporal() && keyword != "multipleOf" {
		literal, err := d.temporal(argument, v, zone)
		return v.sql + " " + comparisons[keyword] + " " + literal, err
	}
	number, isNumber := parseNumber(argument)
	switch {
	case !d.holdsNumber(v):
		return "", v.refuse(keyword)
	case !isNumber:
		return "", refusal("%q is not a number, and the column holds numbers", argument)
	case !v.Kind.IsFloat() && isTooFine(number):
		return "", refusal("%s has more than the %d digits that an engine compares exactly", argument, mostDigits)
	case keyword != "multipleOf":
		return d.unlessNaN(v, v.sql+" "+comparisons[keyword]+" "+d.number(number, v)), nil
	case v.Kind.IsFloat():
		return "", v.refuse(keyword)
	}
	return fmt.Sprintf(cmp.Or(d.remainder, "mod(%s, %s)"), v.sql, d.number(number, v)) + " = 0", nil
}

// mostDigits is the precision of the widest decimal. An engine takes a longer fraction for a float.
const mostDigits = 38

func isTooFine(number *big.Rat) bool {
	scale, _ := number.FloatPrec()
	return scale > 0 && len(strings.TrimLeft(number.FloatString(scale), "-0"))-len(".") > mostDigits
}

func (d dialect) keepsItems(v value, keyword, argument string) (string, error) {
	if v.Kind != model.Array {
		return "", v.refuse("items")
	}
	if keyword == "uniqueItems" {
		repeats, err := d.fill(d.repeats, "compare the items of a list", v.sql)
		return "NOT " + repeats, err
	}
	count, err := d.fill(d.countItems, "count the items of a list", v.sql)
	return count + " " + comparisons[keyword] + " " + argument, err
}
