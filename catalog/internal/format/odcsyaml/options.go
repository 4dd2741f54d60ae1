package odcsyaml

import (
	"fmt"
	"maps"
	"strings"

	"driftline/model"
)

// optionsProperty names the custom property that has a file reader's options, for which the standard has no fields.
const optionsProperty = "readerOptions"

// refusedOptions says why a contract cannot give each of these.
var refusedOptions = map[string]string{
	"n_rows":          "would leave rows out, and a rule is about them all",
	"storage_options": "cannot be in a contract, whose credentials come from variables that start with DATACONTRACT_",
}

// readerOptions reads those of a server or a table. The reader itself refuses any that it lacks.
func readerOptions(owner field) map[string]any {
	options := map[string]any{}
	for _, custom := range owner.key("customProperties").Items() {
		if custom.Get("property").Text() != optionsProperty {
			continue
		}
		given := field{custom, owner.path + "." + optionsProperty, custom.Line, owner.faults}.key("value")
		if !given.isMapping() {
			continue
		}
		for name := range given.Pairs() {
			if why := refusedOptions[name]; why != "" {
				given.key(name).fail("%s", why)
			} else {
				options[name] = given.key(name).optionValue()
			}
		}
	}
	return options
}

// optionValue has one of the types of [model.Source.Options].
func (f field) optionValue() any {
	switch number := numberOf(f.Text()); {
	case !f.isSet():
		return nil
	case f.IsMap():
		values := map[string]any{}
		for name := range f.Pairs() {
			values[name] = f.key(name).optionValue()
		}
		return values
	case f.IsList():
		values := []any{}
		for _, item := range f.list() {
			values = append(values, item.optionValue())
		}
		return values
	case f.Tag == "!!bool":
		return strings.EqualFold(f.Text(), "true")
	case f.Tag == "!!int" && number != nil && number.Num().IsInt64():
		return number.Num().Int64()
	}
	return f.Text()
}

// addOptions lays options over those of each place that is a file.
func addOptions(places []model.Source, options map[string]any) {
	for _, place := range places {
		if place.Connection.Engine == model.Files {
			maps.Copy(place.Options, options)
		}
	}
}

type customProperty struct {
	Property string         `yaml:"property"`
	Value    map[string]any `yaml:"value"`
}

// describeOptions spells the options of a source that the rest of a contract does not imply.
func describeOptions(source model.Source) ([]customProperty, error) {
	for name := range source.Options {
		if why := refusedOptions[name]; why != "" {
			return nil, fmt.Errorf("the option %s %s", name, why)
		}
	}
	options := maps.Clone(source.Options)
	maps.DeleteFunc(options, func(name string, value any) bool {
		return name == "sheet_name" ||
			name == "hive_partitioning" && value == true && strings.Contains(source.Paths[0], "*")
	})
	if len(options) == 0 || source.Connection.Engine != model.Files {
		return nil, nil
	}
	return []customProperty{{optionsProperty, options}}, nil
}
