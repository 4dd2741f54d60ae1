package odcsyaml

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/hidden"
	"driftline/model"
	"driftline/model/odcs"
)

var operators = []struct{ key, symbol string }{
	{"mustBe", "="}, {"mustNotBe", "!="}, {"mustBeGreaterThan", ">"}, {"mustBeGreaterOrEqualTo", ">="},
	{"mustBeLessThan", "<"}, {"mustBeLessOrEqualTo", "<="}, {"mustBeBetween", "between"},
	{"mustNotBeBetween", "not between"},
}

const (
	boundKeys = "mustBe mustNotBe mustBeGreaterThan mustBeGreaterOrEqualTo mustBeLessThan mustBeLessOrEqualTo " +
		"mustBeBetween mustNotBeBetween"
	qualityKeys = "id name description type metric rule arguments validValues query engine implementation unit " +
		"severity dimension method businessImpact schedule scheduler tags authoritativeDefinitions customProperties " +
		boundKeys
)

// mildSeverities are those under which datacontract-cli lets a rule be broken.
var mildSeverities = []string{"info", "warning", "warn", "low", "minor", "trivial"}

// addQuality adds the quality rules of the property at path, or of the whole table if there is none.
func (r *objectReader) addQuality(holder field, path odcs.Path) {
	for _, f := range holder.key("quality").mappings() {
		faultsBefore := len(f.faults.problems)
		f.allowKeys(qualityKeys, place{"arguments", "missingValues pattern properties"})
		rule := odcs.Rule{Line: f.line, Warns: slices.Contains(mildSeverities,
			strings.ToLower(f.key("severity").text()))}
		if path != nil {
			rule.Columns, rule.Zone = []odcs.Path{path}, r.zoneOf(path)
		}
		metric := cmp.Or(f.key("metric").text(), f.key("rule").text())
		label := cmp.Or(f.key("name").text(), f.key("id").text(), firstLine(f.key("description").text()))
		var bounds []odcs.Bound
		switch kind := f.key("type").oneOf("library sql text custom"); {
		case kind == "sql", kind == "" && metric == "" && f.key("query").isSet():
			rule.Name, bounds = strings.TrimSpace("sql "+label), boundsOf(f)
			readQuery(f.key("query"), &rule)
		case kind == "custom":
			rule.Name = strings.TrimSpace("custom " + label)
			rule.WhyUnchecked = "it is for " + cmp.Or(f.key("engine").text(), "another engine") + "; write it as SQL"
		case kind == "text", kind == "" && metric == "":
			rule.Name, rule.WhyUnchecked = strings.TrimSpace("text "+label), "it is a description, which cannot be run"
		case metric == "":
			rule.Name = "library"
			f.key("metric").fail("is required")
		default:
			rule.Name = metric
			if r.readMetric(f, &rule); rule.WhyUnchecked == "" {
				bounds = boundsOf(f)
			}
		}
		spoil(&rule, f, faultsBefore)
		if len(bounds) == 0 {
			r.Rules = append(r.Rules, rule)
		}
		for _, rule.Bound = range bounds {
			r.Rules = append(r.Rules, rule)
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// boundsOf has a bound for each operator, since version 3.0 lets a rule have several.
func boundsOf(rule field) (bounds []odcs.Bound) {
	faultsBefore := len(rule.faults.problems)
	for _, operator := range operators {
		f, bound := rule.key(operator.key), odcs.Bound{Operator: operator.symbol}
		switch flag, isFlag := f.Bool(); {
		case !f.isSet():
			continue
		case strings.HasSuffix(operator.symbol, "between"):
			bound.Number, bound.Upper = rangeOf(f)
		case isFlag && flag:
			bound.Number = big.NewRat(1, 1)
		case isFlag:
			bound.Number = new(big.Rat)
		default:
			bound.Number = f.number()
		}
		if bound.Number != nil {
			bounds = append(bounds, bound)
		}
	}
	if len(bounds) == 0 && len(rule.faults.problems) == faultsBefore {
		rule.fail("needs a bound, such as mustBe: 0 or mustBeLessThan: 10")
	}
	return bounds
}

func rangeOf(f field) (lower, upper *big.Rat) {
	if ends := f.Texts(); f.IsList() && len(f.Items()) == 2 && len(ends) == 2 {
		lower, upper = numberOf(ends[0]), numberOf(ends[1])
	}
	if lower == nil || upper == nil || lower.Cmp(upper) > 0 {
		f.fail("must be two numbers, the lower first, as in [1, 10]")
		return nil, nil
	}
	return lower, upper
}

// olderMetrics has the names that version 3.0 gave as examples.
var olderMetrics = map[string]string{
	"nullCheck": "nullValues", "duplicateCount": "duplicateValues", "validValues": "invalidValues",
}

var metricNames = []string{"nullValues", "missingValues", "invalidValues", "duplicateValues", "rowCount"}

var argumentsOf = map[string][]string{
	"missingValues": {"missingValues"}, "invalidValues": {"validValues", "pattern"}, "duplicateValues": {"properties"},
}

// checkArguments refuses one that the metric does not take, since the rule would measure something else without it.
func checkArguments(arguments field, metric string) error {
	if !arguments.isSet() || !arguments.isMapping() {
		return nil
	}
	for key := range arguments.Members() {
		if known := argumentsOf[metric]; key.Value != "<<" && !slices.Contains(known, key.Value) {
			return arguments.key(key.Value).errorf("is not an argument of %s%s", metric, didYouMean(key.Value, known))
		}
	}
	return nil
}

func (r *objectReader) readMetric(f field, rule *odcs.Rule) {
	arguments := f.key("arguments")
	switch unit := strings.ToLower(f.key("unit").text()); unit {
	case "percent", "percentage", "%":
		rule.Percent = true
	case "", "rows", "row":
	default:
		rule.WhyUnchecked = f.key("unit").errorf("is %q, and driftline knows rows and percent", unit).Error()
	}
	metric := cmp.Or(olderMetrics[rule.Name], rule.Name)
	if err := checkArguments(arguments, metric); err != nil {
		rule.WhyUnchecked = err.Error()
	}
	switch metric {
	case "rowCount":
		rule.Metric, rule.Columns = odcs.RowCount, nil
		if rule.Percent {
			rule.WhyUnchecked = "a count of rows is no share of anything; leave out its unit"
		}
		return
	case "nullValues":
		rule.Metric = odcs.Missing
	case "missingValues":
		rule.Metric, rule.Missing = odcs.Missing, valuesOf(arguments.key("missingValues"))
	case "invalidValues":
		rule.Metric, rule.Limits = odcs.Invalid, validityOf(f)
		if rule.Limits == nil {
			rule.WhyUnchecked = arguments.errorf("needs validValues or a pattern").Error()
		}
	case "duplicateValues":
		rule.Metric = odcs.Duplicates
		if names := arguments.key("properties").Texts(); len(names) > 0 && rule.Columns == nil {
			for _, name := range names {
				rule.Columns = append(rule.Columns, r.pathOf(name))
			}
		} else if rule.Columns == nil {
			rule.WhyUnchecked = arguments.errorf("needs the properties that are to be unique together").Error()
		}
		return
	default:
		rule.WhyUnchecked = f.errorf("has the metric %q, and driftline runs %s%s", rule.Name,
			strings.Join(metricNames, ", "), didYouMean(rule.Name, metricNames)).Error()
		return
	}
	if rule.Columns == nil {
		rule.WhyUnchecked = f.errorf("%s measures one property, so it belongs under that property", rule.Name).Error()
	}
}

func valuesOf(list field) (values []string) {
	for _, item := range list.list() {
		values = appendValue(values, item)
	}
	return values
}

func validityOf(rule field) (limits []odcs.Limit) {
	arguments := rule.key("arguments")
	for _, valid := range []field{arguments.key("validValues"), rule.key("validValues")} {
		if valid.isSet() {
			limits = append(limits, odcs.Limit{Keyword: "enum", Values: valuesOf(valid)})
		}
	}
	if pattern := arguments.key("pattern"); pattern.isSet() {
		limits = append(limits, odcs.Limit{Keyword: "pattern", Values: []string{pattern.text()}})
	}
	return limits
}

// dollarPlaceholder is how version 3.0 spells a placeholder, which is no variable.
var dollarPlaceholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`\$(\{(?:object|model|table|property|field|column|schema|dataset|catalog|database|project)\})`)
})

func readQuery(f field, rule *odcs.Rule) {
	rule.Metric, rule.Written = odcs.Query, strings.TrimSpace(f.requiredText())
	var uses []hidden.Use
	var err error
	rule.SQL, err = sourceblock.Env{}.Expand(dollarPlaceholder().ReplaceAllString(rule.Written, "$1"), &uses)
	for _, use := range uses {
		if model.IsSecret(use.Name) { // which the query's result or error could give away
			err = fmt.Errorf("reads %s, which may be a secret", use.Name)
		}
	}
	if err != nil {
		rule.SQL, rule.WhyUnchecked = "", f.errorf("%v", err).Error()
	}
}
