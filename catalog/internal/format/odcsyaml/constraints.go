package odcsyaml

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model/odcs"
)

// none is the bound of a constraint, which no row may break.
func none() odcs.Bound { return odcs.Bound{Operator: "=", Number: new(big.Rat)} }

func (r *objectReader) forbid(name string, line int, metric odcs.Metric, columns ...odcs.Path) *odcs.Rule {
	r.Rules = append(r.Rules, odcs.Rule{Name: name, Line: line, Metric: metric, Columns: columns, Bound: none()})
	return &r.Rules[len(r.Rules)-1]
}

// addConstraints adds the rules that a property states outside its quality.
func (r *objectReader) addConstraints(f field, path odcs.Path, p *odcs.Property) {
	isKey := f.key("primaryKey").flag()
	switch {
	case p.Required:
		r.forbid("required", f.key("required").line, odcs.Missing, path)
	case isKey:
		r.forbid("primaryKey, not NULL", f.key("primaryKey").line, odcs.Missing, path)
	}
	if f.key("unique").flag() {
		r.forbid("unique", f.key("unique").line, odcs.Duplicates, path)
	}
	if isKey && len(path) == 1 {
		position, _ := strconv.Atoi(f.key("primaryKeyPosition").Text())
		r.key = append(r.key, keyPart{path, position, f.key("primaryKey").line})
	} else if isKey {
		r.forbid("primaryKey", f.key("primaryKey").line, odcs.Duplicates, path)
	}
	if options := f.key("logicalTypeOptions"); options.isSet() && options.isMapping() {
		r.addOptions(options, path)
	}
	if enum := f.key("enum"); enum.isSet() {
		var values []string
		for _, item := range enum.list() {
			if item.IsMap() {
				item = item.key("value")
			}
			values = appendValue(values, item)
		}
		r.limit(r.forbid("enum", enum.line, odcs.Invalid, path), odcs.Limit{Keyword: "enum", Values: values})
	}
}

// appendValue leaves NULL out, which no list of values decides.
func appendValue(values []string, f field) []string {
	if flag, isFlag := f.Bool(); isFlag && f.Text() != strings.ToLower(f.Text()) {
		values = append(values, strconv.FormatBool(flag)) // and as it was written, for a column of text
	}
	if f.isSet() {
		return append(values, f.text())
	}
	return values
}

func (r *objectReader) limit(rule *odcs.Rule, limits ...odcs.Limit) {
	rule.Limits, rule.Zone = limits, r.zoneOf(rule.Columns[0])
}

func (r *objectReader) zoneOf(path odcs.Path) *time.Location {
	f, named := r.zones[path.String()]
	if !named {
		return nil
	}
	zone, err := time.LoadLocation(f.text())
	if err != nil {
		f.fail("must be a time zone, such as Europe/Paris")
	}
	return zone
}

const (
	// limitKeys are the options that limit a value.
	limitKeys = "minLength maxLength pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf " +
		"minItems maxItems uniqueItems minProperties maxProperties"
	optionKeys = limitKeys + " format required timezone defaultTimezone dimensions " +
		"elementType distanceMetric embeddingModel embeddingModelVersion normalized"
)

func (r *objectReader) addOptions(options field, path odcs.Path) {
	options.allowKeys(optionKeys)
	if zone := options.key("defaultTimezone"); zone.isSet() {
		r.zones[path.String()] = zone
	}
	for keyword := range strings.FieldsSeq(optionKeys) {
		f := options.key(keyword)
		if !f.isSet() {
			continue
		}
		switch keyword {
		case "required":
			for _, name := range f.list() {
				r.forbid("required", name.line, odcs.Missing, path.Into(name.text()))
			}
		case "minProperties", "maxProperties":
			r.forbid(keyword+" "+f.count(), f.line, odcs.Invalid, path).WhyUnchecked =
				"driftline does not count the properties of an object"
		case "format", "timezone", "elementType", "normalized":
			r.Unproved = append(r.Unproved, path.String()+": "+keyword+" "+f.text())
		case "defaultTimezone", "dimensions", "distanceMetric", "embeddingModel", "embeddingModelVersion":
		default:
			r.addOption(options, keyword, path)
		}
	}
}

func (r *objectReader) addOption(options field, keyword string, path odcs.Path) {
	f, faultsBefore := options.key(keyword), len(options.faults.problems)
	argument := f.text()
	switch exclusive := "exclusiveM" + keyword[1:]; keyword {
	case "minLength", "maxLength", "minItems", "maxItems":
		argument = f.count()
	case "uniqueItems":
		if !f.flag() {
			return
		}
	case "multipleOf":
		if number := f.number(); number != nil && number.Sign() <= 0 {
			f.fail("must be greater than 0")
		}
	case "minimum", "maximum":
		if isExclusive, _ := options.key(exclusive).Bool(); isExclusive { // as version 3.0 says it
			keyword = exclusive
		}
		checkBound(f)
	case "exclusiveMinimum", "exclusiveMaximum":
		if _, isFlag := f.Bool(); isFlag {
			return
		}
		checkBound(f)
	}
	name := keyword + " " + f.Text()
	if keyword == "uniqueItems" {
		name = keyword
	}
	rule := r.forbid(name, f.line, odcs.Invalid, path)
	r.limit(rule, odcs.Limit{Keyword: keyword, Values: []string{argument}})
	spoil(rule, f, faultsBefore)
}

func checkBound(f field) {
	if text := f.Text(); numberOf(text) == nil && (text == "" || text[0] < '0' || text[0] > '9') {
		f.fail("must be a number, a date or a time")
	}
}

// spoil keeps a rule from running if reading it found a fault.
func spoil(rule *odcs.Rule, f field, faultsBefore int) {
	if problems := f.faults.problems; len(problems) > faultsBefore {
		rule.WhyUnchecked = "line " + strconv.Itoa(problems[faultsBefore].Line) + " is not valid"
	}
}

// addKey has the primary key be unique, unless its one column is already.
func (r *objectReader) addKey() {
	slices.SortStableFunc(r.key, func(a, b keyPart) int { return a.position - b.position })
	var columns []odcs.Path
	for _, part := range r.key {
		columns = append(columns, part.path)
	}
	isStated := slices.ContainsFunc(r.Rules, func(rule odcs.Rule) bool {
		return rule.Name == "unique" && slices.EqualFunc(rule.Columns, columns, slices.Equal)
	})
	if len(columns) > 0 && !isStated {
		r.forbid("primaryKey", r.key[0].line, odcs.Duplicates, columns...)
	}
}

// A relationship is a foreign key, as it is written.
type relationship struct {
	line     int
	from, to []string
}

func (r *objectReader) noteRelationships(holder field, property string) {
	for _, f := range holder.key("relationships").mappings() {
		from := f.key("from").Texts()
		if property != "" {
			from = []string{property}
		}
		r.relationships = append(r.relationships, relationship{f.line, from, f.key("to").Texts()})
	}
}

// addRelationships adds a rule for each foreign key, once every object has been read.
func (r *objectReader) addRelationships(objects []*objectReader) {
	for _, link := range r.relationships {
		rule := r.forbid("refers to "+strings.Join(link.to, ", "), link.line, odcs.Orphans)
		for _, name := range link.from {
			rule.Columns = append(rule.Columns, r.pathOf(strings.TrimPrefix(name, r.Name+".")))
		}
		for i, element := range link.to {
			at, path := findElement(objects, element)
			if at < 0 || i > 0 && at != rule.Parent {
				rule.WhyUnchecked = "it refers to something other than object.property, of one object in this contract"
			}
			rule.Parent, rule.ParentColumns = at, append(rule.ParentColumns, path)
		}
		if len(link.from) != len(link.to) || len(link.to) == 0 {
			rule.WhyUnchecked = "its from and to must name equally many properties"
		}
	}
}

// findElement finds "object.property". The position is -1 if there is no such object.
func findElement(objects []*objectReader, element string) (at int, _ odcs.Path) {
	for at, object := range objects {
		for _, name := range []string{object.Name, object.PhysicalName} {
			if property, ok := strings.CutPrefix(element, name+"."); ok && name != "" {
				return at, object.pathOf(property)
			}
		}
	}
	return -1, nil
}
