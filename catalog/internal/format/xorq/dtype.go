package xorq

import (
	"fmt"
	"strconv"
	"strings"

	"driftline/model"
)

// maxTypes bounds the columns and nested types of one entry, which a few
// dtype_refs could otherwise multiply without end.
const maxTypes = 200_000

// schemaOf decodes the schema that a relation refers to.
func (g *graph) schemaOf(relation *node) (model.Schema, error) {
	ref := relation.Get("schema_ref").Text()
	if schema, ok := g.decoded[ref]; ok {
		return schema, nil
	}
	if !g.schemas[ref].IsMap() {
		return nil, fmt.Errorf("line %d: schema_ref %q has no definition", relation.Line, ref)
	}
	schema := model.Schema{}
	for name, dtype := range g.schemas[ref].Pairs() {
		t, err := g.decodeType(dtype, 0)
		if err != nil {
			return nil, fmt.Errorf("column %.80q: %w", name, err)
		}
		schema = append(schema, model.Column{Name: name, Type: t})
	}
	g.decoded[ref] = schema
	return schema, nil
}

func (g *graph) decodeType(dtype *node, depth int) (t model.Type, err error) {
	g.typeBudget--
	if g.typeBudget < 0 {
		return t, fmt.Errorf("the entry's types have more than %d parts", maxTypes)
	}
	if depth > model.MaxTypeDepth {
		return t, fmt.Errorf("its type holds itself, or nests deeper than %d levels", model.MaxTypeDepth)
	}
	if ref := dtype.Get("dtype_ref"); ref.IsScalar() {
		if dtype = g.dtypes[ref.Text()]; dtype == nil {
			return t, fmt.Errorf("dtype_ref %q has no definition", ref.Text())
		}
	}
	name := dtype.Get("type").Text()
	nullable, stated := dtype.Get("nullable").Bool()
	t = model.Type{Kind: model.Kind(strings.ToLower(name)), NotNull: stated && !nullable}

	switch t.Kind {
	case model.Decimal:
		if t.Precision, _, err = size(dtype, "precision"); err == nil {
			t.Scale, t.HasScale, err = size(dtype, "scale")
		}
	case model.Timestamp:
		t.Zone = dtype.Get("timezone").Text()
		t.Scale, t.HasScale, err = size(dtype, "scale")
	case model.Interval:
		t.Unit = dtype.Get("unit").Get("value").Text()
	case model.JSON:
		if binary, _ := dtype.Get("binary").Bool(); binary {
			t.Kind = model.JSONB
		}
	case model.Array:
		t.Elem, err = g.decodePart(dtype.Get("value_type"), depth)
	case model.Map:
		if t.Key, err = g.decodePart(dtype.Get("key_type"), depth); err == nil {
			t.Elem, err = g.decodePart(dtype.Get("value_type"), depth)
		}
	case model.Struct:
		t.Fields, err = g.decodeFields(dtype.Get("fields"), depth)
	default:
		t.Kind, err = plainKind(name, dtype)
	}
	return t, err
}

func (g *graph) decodePart(dtype *node, depth int) (*model.Type, error) {
	t, err := g.decodeType(dtype, depth+1)
	return &t, err
}

func (g *graph) decodeFields(fields *node, depth int) (model.Schema, error) {
	var schema model.Schema
	for name, dtype := range fields.Pairs() {
		if name == "op" && dtype.IsScalar() {
			continue
		}
		g.typeBudget -= len(name) / 100 // a long name repeats with its type
		t, err := g.decodeType(dtype, depth+1)
		if err != nil {
			return nil, err
		}
		schema = append(schema, model.Column{Name: name, Type: t})
	}
	return schema, nil
}

// plainKind names a type that holds no other type and has no size.
func plainKind(name string, dtype *node) (model.Kind, error) {
	word := strings.ToLower(name)
	if geotype := dtype.Get("geotype"); geotype.IsScalar() {
		word += ":" + geotype.Text()
	}
	if srid := dtype.Get("srid"); srid.IsScalar() {
		word += ";" + srid.Text()
	}
	if t, err := model.ParseType(word); err != nil || string(t.Kind) != word {
		return "", fmt.Errorf("its type %.40q is not one that driftline knows; a newer xorq may have written the entry",
			name)
	}
	return model.Kind(word), nil
}

func size(dtype *node, key string) (n int, stated bool, err error) {
	value := dtype.Get(key)
	if value.IsNull() {
		return 0, false, nil
	}
	if n, err = strconv.Atoi(value.Text()); err != nil {
		return 0, false, fmt.Errorf("its %s is not a whole number", key)
	}
	return n, true, nil
}
