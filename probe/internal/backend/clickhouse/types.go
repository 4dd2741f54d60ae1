package clickhouse

import (
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func scalarOf(words string) model.Type {
	switch words {
	case "int8", "int16", "int32", "int64", "int128", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
		"string", "decimal", "uuid":
		return model.Type{Kind: model.Kind(words)}
	case "uint128":
		return model.Type{Kind: model.Decimal, Precision: 39, HasScale: true, Name: "UInt128"}
	case "int256":
		return model.Type{Kind: model.Decimal, Precision: 77, HasScale: true, Name: "Int256"}
	case "uint256":
		return model.Type{Kind: model.Decimal, Precision: 78, HasScale: true, Name: "UInt256"}
	case "bfloat16":
		return model.Type{Kind: model.Float32, Name: "BFloat16"}
	case "fixedstring":
		return model.Type{Kind: model.String, Name: "FixedString"}
	case "date": // which ends in 2149
		return model.Type{Kind: model.Date, Name: "Date"}
	case "ipv4", "ipv6":
		return model.Type{Kind: model.INET, Name: "IPv" + words[3:]}
	}
	return model.Type{
		Kind: map[string]model.Kind{"bool": model.Boolean, "date32": model.Date, "nothing": model.Null}[words],
	}
}

func typeOf(native string) model.Type {
	words, args, ok := warehouse.SplitType(native)
	if ok && len(args) > 0 && (words == "nullable" || words == "lowcardinality" || words == "simpleaggregatefunction") {
		t := typeOf(args[len(args)-1])
		t.NotNull = t.NotNull && words != "nullable"
		return t
	}
	t := warehouse.Scalar(native, scalarOf)
	switch {
	case !ok:
	case words == "array" && len(args) == 1, words == "map" && len(args) == 2:
		t = warehouse.Container(model.Kind(words), args, typeOf)
	case words == "tuple" && len(args) > 0:
		t = tupleOf(args)
	case words == "nested" && len(args) > 0:
		t = model.Type{Kind: model.Array, Elem: new(tupleOf(args))}
	case words == "datetime":
		t = timestampOf("0", args)
	case words == "datetime64" && len(args) > 0:
		t = timestampOf(args[0], args[1:])
	case words == "enum8" || words == "enum16":
		t = model.Type{Kind: model.String, Name: native}
	case words == "json":
		t = model.Type{Kind: model.JSON}
	}
	t.NotNull = words != "variant" && words != "dynamic" && words != "nothing"
	return t
}

func timestampOf(scale string, zone []string) model.Type {
	digits, _ := strconv.Atoi(scale)
	return model.Type{
		Kind:     model.Timestamp,
		Scale:    digits,
		HasScale: true,
		Zone:     strings.Trim(strings.Join(zone, ""), "'"),
	}
}

func tupleOf(args []string) model.Type {
	t := model.Type{Kind: model.Struct, NotNull: true}
	for i, arg := range args {
		name, native := cutName(arg)
		if name == "" {
			name = "f" + strconv.Itoa(i)
		}
		t.Fields = append(t.Fields, model.Column{Name: name, Type: typeOf(native)})
	}
	return t
}

// cutName parts an element of a tuple into its name, if it has one, and its type.
func cutName(element string) (name, native string) {
	if !strings.HasPrefix(element, "`") {
		if name, native, named := strings.Cut(element, " "); named && !strings.Contains(name, "(") {
			return name, native
		}
		return "", element
	}
	var unquoted []byte
	for i := 1; i < len(element); i++ {
		if element[i] == '`' {
			return string(unquoted), strings.TrimSpace(element[i+1:])
		}
		if element[i] == '\\' && i+1 < len(element) {
			i++
		}
		unquoted = append(unquoted, element[i])
	}
	return "", element
}

// Xorq has no rules of its own to follow, since xorq has no back end for ClickHouse.
func (*server) Xorq(column model.Column) model.Type {
	return warehouse.Rewrite(column.Type, warehouse.AsXorq)
}
