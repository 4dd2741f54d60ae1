package odcsyaml

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"driftline/model/odcs"
)

var freshnessNames = []string{"latency", "freshness"}

const levelKeys = "id property value valueExt unit element driver description scheduler schedule customProperties " +
	"authoritativeDefinitions"

// addServiceLevels makes a rule of each promise of freshness. The other service levels are left unproved.
func addServiceLevels(root field, objects []*objectReader) {
	if len(objects) == 0 {
		return
	}
	var others []string
	for _, f := range root.key("slaProperties").mappings() {
		name := f.key("property").requiredText()
		if word := strings.ToLower(name); word != "ly" && !slices.Contains(freshnessNames, word) {
			if hint := didYouMean(name, freshnessNames); hint != "" {
				objects[0].Rules = append(objects[0].Rules, odcs.Rule{
					Name: name, Line: f.line,
					WhyUnchecked: f.key("property").errorf("is %q, which driftline cannot check%s", name, hint).Error(),
				})
			} else if name != "" && !slices.Contains(others, name) {
				others = append(others, name)
			}
			continue
		}
		elements := cmp.Or(f.key("element").text(), root.key("slaDefaultElement").text())
		for element := range strings.SplitSeq(elements, ",") {
			addFreshness(f, strings.TrimSpace(element), objects)
		}
	}
	if len(others) > 0 {
		objects[0].Unproved = append(objects[0].Unproved, "the service levels "+strings.Join(others, ", "))
	}
}

func addFreshness(f field, element string, objects []*objectReader) {
	faultsBefore := len(f.faults.problems)
	f.allowKeys(levelKeys)
	rule := odcs.Rule{Name: f.key("property").Text(), Line: f.line, Metric: odcs.Age}
	if seconds := secondsOf(f); seconds != nil {
		rule.Bound = odcs.Bound{Operator: "<=", Number: seconds}
	}
	at, path := findElement(objects, element)
	if _, isProperty := objects[0].paths[element]; at < 0 && len(objects) == 1 && isProperty {
		at, path = 0, objects[0].pathOf(element)
	}
	if at < 0 {
		at = 0
		rule.WhyUnchecked = f.key("element").errorf("must name the time of loading as object.property, "+
			"with an object of this contract, such as %s", objects[0].Name).Error()
	} else {
		rule.Columns, rule.Zone = []odcs.Path{path}, objects[at].zoneOf(path)
	}
	spoil(&rule, f, faultsBefore)
	objects[at].Rules = append(objects[at].Rules, rule)
}

const day = 24 * 60 * 60

// durationUnits are in the order of a duration in ISO 8601.
var durationUnits = []struct {
	names   string
	seconds int64
}{
	{"y yr year years", 365 * day}, {"mo month months", 30 * day}, {"w week weeks", 7 * day}, {"d day days", day},
	{"h hr hour hours", 60 * 60}, {"m min minute minutes", 60}, {"s sec second seconds", 1},
}

var (
	isoDuration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(`^P(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:#H)?(?:#M)?(?:#S)?)?$`,
			"#", `(\d+(?:\.\d+)?)`))
	})
	numberAndUnit = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-zA-Z]*)$`)
)

// secondsOf reads a number and its unit, which is days if there is none, or a duration such as PT6H.
func secondsOf(level field) *big.Rat {
	value := level.key("value")
	times := func(digits string, seconds int64) *big.Rat {
		return new(big.Rat).Mul(numberOf(cmp.Or(digits, "0")), big.NewRat(seconds, 1))
	}
	text := strings.ToUpper(value.Text())
	if m := isoDuration().FindStringSubmatch(text); m != nil && strings.Join(m[1:], "") != "" {
		total := new(big.Rat)
		for i, unit := range durationUnits {
			total.Add(total, times(m[i+1], unit.seconds))
		}
		return total
	}
	m := numberAndUnit.FindStringSubmatch(value.Text())
	if m == nil {
		value.fail("must be a number, with a unit beside it, or a duration such as PT6H")
		return nil
	}
	name := strings.ToLower(cmp.Or(m[2], level.key("unit").text(), "d"))
	for _, unit := range durationUnits {
		if slices.Contains(strings.Fields(unit.names), name) {
			return times(m[1], unit.seconds)
		}
	}
	level.key("unit").fail("is %q, and must be one of s, m, h, d, w, mo and y", name)
	return nil
}
