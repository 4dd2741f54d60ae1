package canon

import (
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// A partConverter gives the form of a value inside a list or struct. It
// never fails: a part that does not convert is marked in the form.
type partConverter func(textual.Node) (form string, isLossy bool)

func (convert partConverter) orNull(node textual.Node) (string, bool) {
	if node.Null {
		return "null", false
	}
	return convert(node)
}

func unconverted(text string) string { return "?" + strconv.Quote(text) }

// nested converts a column of which at least one side is a list, struct or map.
func (c *compiler) nested(source, target model.Type) (s, t Converter) {
	whole := func(convert partConverter, t model.Type) Converter {
		return func(text string) (string, Outcome) {
			node := textual.Node{Text: text}
			if isNested(t) {
				node = textual.ReadStored(text, t)
			}
			return lossyIf(convert(node))
		}
	}
	sourcePart, targetPart := c.parts(source, target)
	return whole(sourcePart, source), whole(targetPart, target)
}

func (c *compiler) parts(source, target model.Type) (s, t partConverter) {
	switch {
	case source.Kind == model.Null || target.Kind == model.Null:
		return scalarPart(fail), scalarPart(fail)
	case !isNested(source) && !isNested(target):
		sourceScalar, targetScalar := c.scalars(source, target)
		return scalarPart(sourceScalar), scalarPart(targetScalar)
	case !isNested(source):
		s, t = c.parts(shapeOfText(source, target), target)
		return splitting(s, source, target), t
	case !isNested(target):
		s, t = c.parts(source, shapeOfText(target, source))
		return s, splitting(t, target, source)
	case source.Kind == model.Struct:
		return c.structs(source, target)
	}
	isUnordered := func(t model.Type) bool { return t.Kind == model.Map || t.Name == compare.HoldsSet }
	sorted := isUnordered(source) || isUnordered(target)
	s, t = c.parts(*textual.Entries(source).Elem, *textual.Entries(target).Elem)
	return list(s, sorted), list(t, sorted)
}

func scalarPart(convert Converter) partConverter {
	return func(node textual.Node) (string, bool) {
		form, outcome := convert(node.Text)
		if outcome == Failed {
			return unconverted(node.Text), false
		}
		return strconv.Quote(form), outcome == Lossy
	}
}

// shapeOfText is the type of text once it is split as a value of a nested type: that type, with text for each scalar.
func shapeOfText(text, nested model.Type) model.Type {
	if !isNested(nested) {
		return model.Type{Kind: model.String}
	}
	shape := model.Type{Kind: nested.Kind}
	if text.Name == compare.HoldsSet {
		shape.Name = compare.HoldsSet
	}
	if nested.Key != nil {
		shape.Key = new(shapeOfText(model.Type{}, *nested.Key))
	}
	if nested.Elem != nil {
		shape.Elem = new(shapeOfText(model.Type{}, *nested.Elem))
	}
	for _, field := range nested.Fields {
		shape.Fields = append(shape.Fields, model.Column{Name: field.Name, Type: shapeOfText(model.Type{}, field.Type)})
	}
	return shape
}

// splitting converts text that spells a value of a nested type.
func splitting(convert partConverter, text, nested model.Type) partConverter {
	isSet := text.Name == compare.HoldsSet && nested.Kind == model.Array && !isNested(*nested.Elem)
	return func(node textual.Node) (string, bool) {
		if isSet {
			return convert(members(node.Text))
		}
		split, ok := textual.ReadNested(node.Text, nested)
		if !ok {
			return unconverted(node.Text), false
		}
		return convert(split)
	}
}

func members(set string) (node textual.Node) {
	if set == "" {
		return node
	}
	for member := range strings.SplitSeq(set, ",") {
		node.Items = append(node.Items, textual.Node{Text: member})
	}
	return node
}

func list(convert partConverter, sorted bool) partConverter {
	return func(node textual.Node) (_ string, anyLossy bool) {
		forms := make([]string, len(node.Items))
		for i, item := range node.Items {
			form, isLossy := convert.orNull(item)
			forms[i], anyLossy = form, anyLossy || isLossy
		}
		if sorted {
			slices.Sort(forms)
		}
		return "[" + strings.Join(forms, ",") + "]", anyLossy
	}
}

// A field is one side of a struct's field.
type field struct {
	name     string
	position int
	convert  partConverter
}

// structs pairs fields by name. One that only a side has must be NULL there.
func (c *compiler) structs(source, target model.Type) (s, t partConverter) {
	var sourceFields, targetFields []field
	for i, own := range source.Fields {
		convert := scalarPart(fail)
		if j := target.Fields.Index(own.Name); j >= 0 {
			other := field{name: own.Name, position: j}
			convert, other.convert = c.parts(own.Type, target.Fields[j].Type)
			targetFields = append(targetFields, other)
		}
		sourceFields = append(sourceFields, field{own.Name, i, convert})
	}
	for j, own := range target.Fields {
		if source.Fields.Index(own.Name) < 0 {
			targetFields = append(targetFields, field{own.Name, j, scalarPart(fail)})
		}
	}
	return structOf(sourceFields), structOf(targetFields)
}

func structOf(fields []field) partConverter {
	return func(node textual.Node) (_ string, anyLossy bool) {
		var forms []string
		for _, field := range fields {
			if value := node.Items[field.position]; !value.Null {
				form, isLossy := field.convert(value)
				forms = append(forms, strconv.Quote(field.name)+":"+form)
				anyLossy = anyLossy || isLossy
			}
		}
		return "{" + strings.Join(forms, ",") + "}", anyLossy
	}
}
