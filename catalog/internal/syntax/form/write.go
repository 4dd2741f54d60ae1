package form

import "reflect"

// Changed lists the bound fields whose values are not those of defaults, which is the same declaration.
func (fields Fields) Changed(defaults Fields) (changed []Entry[any]) {
	for i, field := range fields {
		if field.value != nil && !reflect.DeepEqual(field.value(), defaults[i].value()) {
			changed = append(changed, Entry[any]{field.name, field.value()})
		}
	}
	return changed
}
