package avrofile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/avro"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"

	"driftline/model/redact"
)

// A kind is an Avro type as the row engine takes it.
type kind struct {
	model.Type
	holds func(decoded any) bool // tells a union's branches apart
	store func(decoded any) any
}

type field struct {
	kind
	name, native string
}

// namedTypes holds the types defined so far. One still being defined is nil.
type namedTypes map[string]*kind

func fullName(node *avro.SchemaNode) string {
	if node.Namespace == "" || strings.Contains(node.Name, ".") {
		return node.Name
	}
	return node.Namespace + "." + node.Name
}

func (named namedTypes) fieldsOf(record *avro.SchemaNode) ([]field, error) {
	fields := make([]field, len(record.Fields))
	for i, f := range record.Fields {
		k, err := named.kindOf(&f.Type, record.Namespace)
		if err != nil {
			return nil, redact.Errorf("field %s: %w", f.Name, err)
		}
		fields[i] = field{kind: k, name: f.Name, native: nativeName(f.Type)}
	}
	return fields, nil
}

func nativeName(node avro.SchemaNode) string {
	names := []string{}
	for _, branch := range node.Branches {
		names = append(names, nativeName(branch))
	}
	if len(names) > 0 {
		return strings.Join(names, " | ")
	}
	return strings.TrimSpace(node.Type + " " + node.LogicalType)
}

func schemaOf(fields []field) model.Schema {
	schema := make(model.Schema, len(fields))
	for i, f := range fields {
		schema[i] = model.Column{Name: f.name, Type: f.Type, Native: f.native}
	}
	return schema
}

// inner drops what is not kept of a type inside another.
func inner(k kind) *model.Type {
	k.NotNull = false
	return &k.Type
}

func (named namedTypes) kindOf(node *avro.SchemaNode, namespace string) (k kind, err error) {
	if node.Name != "" {
		named[fullName(node)] = nil
		defer func() { named[fullName(node)] = &k }()
	}
	switch node.Type {
	case "union":
		return named.union(node, namespace)
	case "record", "error":
		k, err = named.record(node)
	case "array":
		k, err = named.kindOf(node.Items, namespace)
		k = listOf(k)
	case "map":
		k, err = named.kindOf(node.Values, namespace)
		k = mapOf(k)
	default:
		var isScalar bool
		if k, isScalar = scalarOf(node); !isScalar {
			return named.lookUp(node.Type, namespace)
		}
	}
	k.NotNull = k.Kind != model.Null
	return k, err
}

func (named namedTypes) lookUp(name, namespace string) (kind, error) {
	k, ok := named[namespace+"."+name]
	if !ok {
		k = named[name]
	}
	if k == nil {
		return kind{}, redact.Errorf("the type %s holds itself, which no column's type can", name)
	}
	return *k, nil
}

func listOf(item kind) kind {
	return convert(model.Type{Kind: model.Array, Elem: inner(item)}, func(items []any) any {
		for i := range items {
			items[i] = item.store(items[i])
		}
		return items
	})
}

func mapOf(value kind) kind {
	return convert(model.Type{Kind: model.Map, Key: &model.Type{Kind: model.String}, Elem: inner(value)}, func(
		values map[string]any,
	) any {
		entries := make([]any, 0, len(values))
		for _, key := range slices.Sorted(maps.Keys(values)) {
			entries = append(entries, map[string]any{
				arrowrows.FieldName(0): arrowrows.Text(key),
				arrowrows.FieldName(1): value.store(values[key]),
			})
		}
		return entries
	})
}

func structType(fields []field) model.Type {
	t := model.Type{Kind: model.Struct}
	for _, f := range fields {
		t.Fields = append(t.Fields, model.Column{Name: f.name, Type: *inner(f.kind)})
	}
	return t
}

func (named namedTypes) record(node *avro.SchemaNode) (kind, error) {
	fields, err := named.fieldsOf(node)
	k := convert(structType(fields), func(values map[string]any) any {
		if len(fields) == 0 {
			return "{}"
		}
		stored := make(map[string]any, len(fields))
		for i, f := range fields {
			stored[arrowrows.FieldName(i)] = f.store(values[f.name])
		}
		return stored
	})
	k.holds = func(decoded any) bool {
		values, ok := decoded.(map[string]any)
		return ok && len(values) == len(fields) && !slices.ContainsFunc(fields, func(f field) bool {
			value, has := values[f.name]
			return !has || !f.holds(value)
		})
	}
	return k, err
}

// union is its one branch beside null, or else a struct with a value in one field.
func (named namedTypes) union(node *avro.SchemaNode, namespace string) (kind, error) {
	var branches []field
	for i := range node.Branches {
		branch := &node.Branches[i]
		k, err := named.kindOf(branch, namespace)
		if err != nil {
			return kind{}, err
		} else if k.Kind != model.Null {
			branches = append(branches, field{kind: k, name: cmp.Or(branch.Name, branch.Type)})
		}
	}
	branchOf := func(decoded any) int {
		return slices.IndexFunc(branches, func(b field) bool { return b.holds(decoded) })
	}
	k := kind{Type: structType(branches), holds: func(decoded any) bool {
		return decoded == nil || branchOf(decoded) >= 0
	}}
	k.store = func(decoded any) any {
		switch {
		case decoded == nil:
			return nil
		case len(branches) == 1:
			return branches[0].store(decoded)
		}
		chosen := branchOf(decoded)
		return arrowrows.Choice(len(branches), chosen, branches[chosen].store(decoded))
	}
	if len(branches) == 0 {
		k.Type = model.Type{Kind: model.Null}
	} else if len(branches) == 1 {
		k.Type = branches[0].Type
	}
	k.NotNull = len(branches) == len(node.Branches)
	return k, nil
}
