package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"driftline/model"
)

// A typeRelation says how a target's type stands to the source's. A greater one outweighs a lesser.
type typeRelation int

const (
	sameType typeRelation = iota // or its ordinary counterpart on another engine
	widerType
	unknownType
	narrowerType
	otherType
)

// An enginePair has the engines of the two sides. Between two engines, a type that the
// target's lacks has an ordinary counterpart there: the nearest that holds all its values.
type enginePair struct{ source, target model.Engine }

func (e enginePair) differ() bool { return e.source != e.target }

// lands reports whether the target is another engine than the source, and one of these.
func (e enginePair) lands(engines ...model.Engine) bool {
	return e.differ() && slices.Contains(engines, e.target)
}

func (e enginePair) relate(source, target model.Column) typeRelation {
	from, to := bareType(source.Type), bareType(target.Type)
	switch {
	case from.Equal(to):
		return sameType
	case e.differ() && (e.isFlag(e.source, source) && e.isFlag(e.target, target)) &&
		(from.Kind == model.Boolean || to.Kind == model.Boolean):
		return sameType
	case e.source == model.SQLite && e.differ() && hasNoWidth(source, to):
		return unknownType
	}
	return e.relateTypes(from, to)
}

// bareType drops nullability, and looks through a Postgres domain.
func bareType(t model.Type) model.Type {
	t.NotNull = false
	for strings.HasPrefix(t.Name, "domain ") && t.Kind != model.Unknown {
		_, t.Name, _ = strings.Cut(t.Name, " of ")
	}
	return t
}

// isFlag reports whether a column is a boolean, or what its engine has in place of one.
func (enginePair) isFlag(engine model.Engine, column model.Column) bool {
	t := column.Type
	return t.Kind == model.Boolean ||
		engine == model.MySQL && (strings.HasPrefix(column.Native, "tinyint(1)") || t.Name == "bit(1)") ||
		engine == model.SQLite && t.Kind.IsInteger()
}

// hasNoWidth reports whether SQLite's word, which stands for 64 bits there, means the target's 32 elsewhere.
func hasNoWidth(source model.Column, target model.Type) bool {
	switch strings.ToLower(source.Native) {
	case "int", "integer", "int4":
		return target.Kind == model.Int32
	case "real", "float", "float4":
		return target.Kind == model.Float32
	}
	return false
}

func isJSON(t model.Type) bool { return t.Kind == model.JSON || t.Kind == model.JSONB }

func isNested(t model.Type) bool {
	return t.Kind == model.Array || t.Kind == model.Map || t.Kind == model.Struct
}

func isTemporal(t model.Type) bool {
	return t.Kind == model.Date || t.Kind == model.Time || t.Kind == model.Timestamp || t.Kind == model.Interval
}

func (e enginePair) relateTypes(from, to model.Type) typeRelation {
	from, to = bareType(from), bareType(to)
	isOpaque := func(t model.Type) bool { return t.Kind == model.Unknown || t.Kind == model.Null }
	switch {
	case from.Equal(to), isJSON(from) && isJSON(to), e.isStandIn(from, to):
		return sameType
	case isOpaque(from) || isOpaque(to):
		return e.relateUnknown(from, to)
	case from.Kind.IsNumeric() && to.Kind.IsNumeric():
		return e.relateNumbers(from, to)
	case isTemporal(from) && isTemporal(to):
		return e.relateTimes(from, to)
	case strings.HasPrefix(from.Name, "set(") && to.Kind == model.Array:
		return e.relateTexts(from, bareType(*to.Elem))
	case from.Kind != to.Kind:
		return otherType
	case from.Kind == model.String || from.Kind == model.Binary:
		return e.relateTexts(from, to)
	case isNested(from):
		return e.relateParts(from, to)
	case e.differ():
		return sameType
	}
	return unknownType // such as inet and cidr
}

// isStandIn reports whether one side's engine lacks the other's kind of type, and has this one in its place.
func (e enginePair) isStandIn(from, to model.Type) bool {
	isText := to.Kind == model.String && to.Labels() == nil
	holds := func(length int) bool { return isText && capacity(to) >= length }
	switch {
	case !e.differ():
		return false
	case from.Kind == model.UUID:
		return holds(36) || to.Kind == model.Binary && to.Length == 16
	case to.Kind == model.UUID:
		return from.Kind == model.String && from.Length == 36 || from.Kind == model.Binary && from.Length == 16
	case from.Kind == model.INET || from.Kind == model.MACAddr:
		return holds(39)
	case isJSON(from):
		return holds(unlimitedText) && !e.lands(model.Postgres, model.MySQL, model.DuckDB)
	case isNested(from):
		return isJSON(to) && e.lands(model.MySQL, model.SQLite) || isText && e.lands(model.SQLite)
	case isTemporal(from):
		return isText && e.lands(model.SQLite)
	}
	return false
}

func (e enginePair) relateUnknown(from, to model.Type) typeRelation {
	isVague := func(t model.Type) bool {
		return t.Kind == model.Null || t.Name == "untyped" || strings.HasPrefix(t.Name, "domain ")
	}
	switch {
	case e.differ() && from.Name != "" && strings.EqualFold(from.Name, to.Name):
		return sameType
	case e.differ() || isVague(from) || isVague(to):
		return unknownType
	case strings.HasPrefix(from.Name, "bit varying") && strings.HasPrefix(to.Name, "bit varying"):
		return bySize(cmp.Or(sizeIn(from.Name), math.MaxInt), cmp.Or(sizeIn(to.Name), math.MaxInt))
	}
	return otherType
}

// bySize relates two types of one family by how much each holds.
func bySize[T cmp.Ordered](from, to T) typeRelation {
	switch {
	case to < from:
		return narrowerType
	case to > from:
		return widerType
	}
	return sameType
}

// A span is the values of an integer or a decimal: how far they go on each side of zero, in bits,
// and how many digits they have after the point.
type span struct{ below, above, scale float64 }

var integerWidths = map[model.Kind]float64{
	model.Int8: 8, model.Int16: 16, model.Int32: 32, model.Int64: 64, model.Int128: 128,
	model.Uint8: 8, model.Uint16: 16, model.Uint32: 32, model.Uint64: 64,
}

func spanOf(t model.Type) span {
	if t.Name == "money" {
		t.Precision, t.Scale = 19, 2
	}
	bits, isInteger := integerWidths[t.Kind]
	switch {
	case t.Name == "mediumint":
		bits = 24
	case t.Name == "year":
		return span{above: 12}
	case strings.HasPrefix(t.Name, "bit("):
		return span{above: float64(sizeIn(t.Name))}
	case !isInteger && t.Precision == 0:
		return span{math.Inf(1), math.Inf(1), math.Inf(1)}
	case !isInteger:
		bits = float64(t.Precision-t.Scale) * math.Log2(10)
		if t.Name == "unsigned" {
			return span{0, bits, float64(t.Scale)}
		}
		return span{bits, bits, float64(t.Scale)}
	}
	if strings.HasPrefix(string(t.Kind), "uint") {
		return span{above: bits}
	}
	return span{below: bits - 1, above: bits - 1}
}

func (s span) against(to span) typeRelation {
	return max(bySize(s.below, to.below), bySize(s.above, to.above), bySize(s.scale, to.scale))
}

// floatSpan has no bounds, except for a type such as MySQL's double(7,2), which rounds and refuses as a decimal does.
func floatSpan(t model.Type) span {
	digits := model.Type{Kind: model.Decimal}
	_, sizes, _ := strings.Cut(t.Name, "(")
	if _, err := fmt.Sscanf(sizes, "%d,%d", &digits.Precision, &digits.Scale); err != nil {
		digits.Precision = 0
	}
	return spanOf(digits)
}

var significandBits = map[model.Kind]float64{model.Float16: 11, model.Float32: 24, model.Float64: 53}

func (e enginePair) relateNumbers(from, to model.Type) typeRelation {
	hasOneWidth := e.lands(model.SQLite, model.Snowflake, model.BigQuery)
	switch {
	case from.Kind.IsFloat() && to.Kind.IsFloat():
		relation := bySize(significandBits[from.Kind], significandBits[to.Kind])
		if relation == widerType && hasOneWidth {
			return sameType
		}
		if floatSpan(from).against(floatSpan(to)) == narrowerType {
			return narrowerType
		}
		return relation
	case to.Kind.IsFloat():
		if s := spanOf(from); s.scale > 0 || s.above > significandBits[to.Kind] {
			return narrowerType
		}
		return widerType
	case from.Kind.IsFloat():
		return max(widerType, bySize(math.Inf(1), spanOf(to).scale))
	case e.source == model.Snowflake && e.differ() && from.Precision == 38 && from.Scale == 0 && to.Kind.IsInteger():
		return unknownType // which is every integer of Snowflake's
	}
	relation := spanOf(from).against(spanOf(to))
	if relation == widerType && e.differ() && (hasOneWidth || e.isNearestInteger(from, to)) {
		return sameType
	}
	return relation
}

// isNearestInteger reports whether the target's engine has no smaller ordinary type that holds an integer.
func (e enginePair) isNearestInteger(from, to model.Type) bool {
	if !from.Kind.IsInteger() {
		return false
	}
	if from.Name == "year" {
		return to.Kind.IsInteger()
	}
	kinds := []model.Kind{model.Int8, model.Int16, model.Int32, model.Int64}
	if e.lands(model.Postgres, model.Redshift) {
		kinds = kinds[1:]
	}
	for _, kind := range kinds {
		if spanOf(from).against(spanOf(model.Type{Kind: kind})) != narrowerType {
			return to.Kind == kind
		}
	}
	return to.Kind == model.Decimal
}

var durationScales = map[string]int{"s": 0, "ms": 3, "us": 6, "ns": 9}

func (e enginePair) relateTimes(from, to model.Type) typeRelation {
	isSpan := func(engine model.Engine, t model.Type) bool {
		return t.Kind == model.Interval || t.Kind == model.Time && engine == model.MySQL
	}
	switch {
	case from.Kind == model.Timestamp && to.Kind == model.Date:
		return narrowerType
	case from.Kind == model.Date && to.Kind == model.Timestamp:
		return widerType
	case from.Kind == model.Interval || to.Kind == model.Interval:
		return e.relateSpans(from, to, isSpan(e.source, from) && isSpan(e.target, to))
	case from.Kind != to.Kind:
		return otherType
	}
	relation := sameType
	if from.HasScale && to.HasScale {
		relation = bySize(from.Scale, to.Scale)
	}
	if e.differ() && relation == widerType {
		return sameType
	}
	if e.differ() || (from.Zone == "") == (to.Zone == "") {
		return relation
	}
	// MySQL's type with a zone spans only 1970 to 2038. Elsewhere, it is the one that says more.
	if (to.Zone == "") == (e.source == model.MySQL) {
		return max(relation, widerType)
	}
	return narrowerType
}

func (e enginePair) relateSpans(from, to model.Type, areSpans bool) typeRelation {
	fromScale, isFromExact := durationScales[from.Unit]
	toScale, isToExact := durationScales[to.Unit]
	switch {
	case !areSpans:
		return otherType
	case isFromExact && isToExact:
		return bySize(fromScale, toScale)
	case e.differ():
		return sameType
	}
	return unknownType
}

// relateParts relates two arrays, maps or structs.
func (e enginePair) relateParts(from, to model.Type) typeRelation {
	relation := sameType
	if from.Key != nil {
		relation = e.relateTypes(*from.Key, *to.Key)
	}
	if from.Elem != nil {
		relation = max(relation, e.relateTypes(*from.Elem, *to.Elem))
	}
	if to.Length != 0 && to.Length != from.Length || len(to.Fields) > len(from.Fields) {
		relation = max(relation, bySize(len(from.Fields)+to.Length, len(to.Fields)))
	}
	for _, field := range from.Fields {
		i := slices.IndexFunc(to.Fields, func(other model.Column) bool { return sameName(field.Name, other.Name) })
		if i < 0 {
			return max(relation, narrowerType)
		}
		relation = max(relation, e.relateTypes(field.Type, to.Fields[i].Type))
	}
	return relation
}

// Widens reports whether a type holds every value of the one that it replaces on the same engine, and is as strict about NULL.
func Widens(from, to model.Type) bool {
	return from.NotNull == to.NotNull && enginePair{}.relateTypes(from, to) <= widerType
}
