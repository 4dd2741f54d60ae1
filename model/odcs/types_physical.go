package odcs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
)

// A physical is a type as a contract or a catalog spells it.
type physical struct {
	model.Type
	// words name it in lower case, without what follows in brackets: its sizes, or else its parts.
	words string
	sizes []int
	parts []string
}

var (
	decoration = regexp.MustCompile(`["` + "`" + `]| not null\b| zerofill\b| signed\b|pg_catalog\.| collate .*`)
	wrapper    = regexp.MustCompile(`^(?:nullable\(|lowcardinality\(|simpleaggregatefunction\(\w+, ?)(.*)\)$`)
	labelOrNot = regexp.MustCompile(`'[^']*'|[^']+`)
	equalsSign = regexp.MustCompile(` ?= ?`)
	listSuffix = regexp.MustCompile(`^(.+?)(?: ?\[(\d*)\]| array)$`)
	brackets   = regexp.MustCompile(`^([^(<]*)[(<](.*)[)>]([^)>]*)$`)
)

// evenOut puts a type in lower case and without decoration. An enum's labels stay as they are.
func evenOut(text string) string {
	text = labelOrNot.ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(part string) string {
		if part[0] == '\'' {
			return part
		}
		return equalsSign.ReplaceAllString(strings.ToLower(part), "=")
	})
	return decoration.ReplaceAllString(text, "")
}

func splitType(text string) (p physical) {
	text = evenOut(text)
	for wrapper.MatchString(text) {
		text = wrapper.ReplaceAllString(text, "$1")
	}
	if m := listSuffix.FindStringSubmatch(text); m != nil {
		p = physical{words: "array", parts: []string{m[1]}}
		if size, err := strconv.Atoi(m[2]); err == nil {
			p.sizes = []int{size}
		}
		return p
	}
	m := brackets.FindStringSubmatch(text)
	if m == nil {
		return physical{words: text}
	}
	p.words = strings.Join(strings.Fields(m[1]+" "+m[3]), " ")
	for _, part := range splitList(m[2]) {
		if size, err := strconv.Atoi(part); err == nil {
			p.sizes = append(p.sizes, size)
		} else {
			p.parts = append(p.parts, part)
		}
	}
	return p
}

// splitList cuts at the commas that are outside brackets.
func splitList(text string) (parts []string) {
	depth, start := 0, 0
	for i, c := range text + "," {
		switch {
		case c == '(' || c == '<':
			depth++
		case c == ')' || c == '>':
			depth--
		case c == ',' && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return parts
}

// synonyms lead to a name that [model.DBTType] knows.
var synonyms = byWord(map[string]string{
	"serial, serial4, signed": "integer",
	"bigserial, serial8":      "bigint",
	"smallserial, serial2":    "smallint",
	"int3, middleint":         "mediumint",
	"varbit":                  "bit varying",
	"bitstring":               "bit",
	"varint":                  "bignum",
	"geomcollection":          "geometrycollection",
	"int1":                    "tinyint",
	"tinyint unsigned":        "uint8",
	"smallint unsigned":       "uint16",
	"int unsigned, uint":      "uint32",
	"integer unsigned":        "uint32",
	"bigint unsigned":         "uint64",
	"dec, fixed, decimal128":  "decimal",
	"logical":                 "boolean",
	"str, utf8, large_string": "string",
	"nchar":                   "char",
	"binary varying, varbyte": "varbinary",
	"date32":                  "date",
	"timestampntz":            "timestamp_ntz",
	"datetime2, datetime64":   "datetime",
	"timestamp_s":             "timestamp_ntz",
	"timestamp_ms":            "timestamp_ntz",
	"timestamp_us":            "timestamp_ntz",
	"timestamp_ns":            "timestamp_ntz",
	"nvarchar, nvarchar2, varchar2, char varying, nchar varying, national character varying": "varchar",
	"timestamp_ltz, timestampltz, timestamp with local time zone":                            "timestamptz",
})

var containers = byWord(map[string]model.Kind{
	"array, list":                        model.Array,
	"struct, record, row, object, tuple": model.Struct,
	"map":                                model.Map,
})

func byWord[T any](lists map[string]T) map[string]T {
	index := map[string]T{}
	for list, value := range lists {
		for word := range strings.SplitSeq(list, ", ") {
			index[word] = value
		}
	}
	return index
}

func parsePhysical(engine model.Engine, text string) physical {
	p := splitType(text)
	p.words = cmp.Or(synonyms[p.words], p.words)
	if engine == model.MySQL && (p.words == "year" || strings.HasPrefix(p.words, "mediumint")) {
		p.sizes = nil // a width for display, which only MariaDB still prints
	}
	switch mostFloat32Bits := 24; {
	case containers[p.words] != "":
		p.Kind = containers[p.words]
	case p.words == "float" && len(p.sizes) == 1 && engine != model.Snowflake:
		p.Kind = model.Float64
		if p.sizes[0] <= mostFloat32Bits {
			p.Kind = model.Float32
		}
	case p.words == "real" && engine == model.MySQL:
		p.Kind = model.Float64
	default:
		p.Type = model.DBTType(engine, p.words)
	}
	return p
}

// judgePhysical lets synonyms agree, and counts a size only if it is declared.
func (r typeRules) judgePhysical(declared string, live model.Column) agreement {
	want, native := parsePhysical(r.engine, declared), parsePhysical(r.engine, live.Native)
	if r.engine == model.Files {
		native = physical{}
	}
	if want.Kind == model.Array && len(want.sizes) == 1 && live.Type.Kind == model.String { // as in varchar[50]
		sizes := want.sizes
		if want = parsePhysical(r.engine, want.parts[0]); sizes[0] < 1<<31-1 {
			want.sizes = sizes
		}
	}
	isOwn := r.isOwn(native) && !isDomain(live.Type)
	live.Type = baseOfDomain(live.Type)
	isNamedAlike := isSameName(want.words, native.words) || isSameName(want.words, splitType(live.Type.Name).words)
	switch {
	case isNamedAlike && slices.Equal(want.sizes, native.sizes) && slices.Equal(want.parts, native.parts):
		return agrees
	case want.words == "enum" && r.engine == model.Postgres && len(want.parts) == 0:
		return agreesIf(strings.HasPrefix(live.Type.Name, "enum "))
	case containers[want.words] != "":
		return r.judgeContainer(want, native, live.Type)
	case want.Kind == model.Unknown && isNamedAlike:
		return agreesIf(len(want.sizes)+len(want.parts) == 0)
	case want.Kind == model.Unknown && live.Type.Kind == model.Array && strings.HasPrefix(want.words, "_"):
		return r.judgePhysical(want.words[1:], model.Column{Type: *live.Type.Elem}) // as Postgres names an array
	case want.Kind == model.Unknown && r.isOwn(want):
		return differs
	case want.Kind == model.Unknown:
		return unknown
	case r.engine == model.Databricks && native.words == "string" && want.Kind == model.String && len(want.sizes) > 0:
		return unknown // Spark may describe a char or a varchar as a string
	case !isNamedAlike && isOwn && !r.standsFor(want, native):
		return differs
	case !isNamedAlike && !r.isSameKind(want, native, live.Type):
		return differs
	}
	return agreesIf(r.hasSizes(want, native, live.Type))
}

func isDomain(t model.Type) bool { return strings.HasPrefix(t.Name, "domain ") }

// baseOfDomain gives one of Postgres's domains the name of the type that it is built on.
func baseOfDomain(t model.Type) model.Type {
	for isDomain(t) {
		_, t.Name, _ = strings.Cut(t.Name, " of ")
	}
	return t
}

func (r typeRules) isSameKind(want, native physical, live model.Type) bool {
	sameFamily := LogicalType(want.Type) == LogicalType(live)
	switch {
	case r.engine == model.SQLite && (live.Kind.IsInteger() || live.Kind.IsFloat()): // which has one of each
		return sameFamily
	case r.engine == model.Files && want.words == "integer":
		return sameFamily
	case r.engine == model.Files && want.words == "number":
		return live.Kind.IsNumeric()
	case r.engine == model.Snowflake && want.Kind == model.Decimal && strings.Contains(want.words, "int"):
		return live.Kind == model.Decimal && live.Scale == 0
	case r.engine == model.MySQL && want.Kind == model.Boolean:
		return live.Kind == model.Int8
	case live.Kind == model.String && (want.Kind == model.JSON || want.Kind == model.JSONB || want.Kind == model.UUID):
		return r.engine == model.Files || native.words == "longtext" && want.Kind == model.JSON // as in MariaDB
	case r.engine == model.Files && live.Kind == model.JSON && want.words == "string": // as Parquet stores it
		return true
	case want.Kind != live.Kind:
		return false
	case want.Kind == model.String:
		return r.isSameText(want, native, live)
	case want.Kind == model.Timestamp, want.Kind == model.Time:
		return r.leavesZoneOpen(want) || (want.Zone == "") == (live.Zone == "")
	}
	return true
}

// leavesZoneOpen is false where the declared name is the engine's own for just one of its two timestamps.
func (r typeRules) leavesZoneOpen(want physical) bool {
	switch r.engine {
	case model.BigQuery, model.Databricks:
		return false
	case model.MySQL:
		return want.words == "timestamp"
	case model.Trino: // which always spells out a precision
		return len(want.sizes) == 0 && (want.words == "timestamp" || want.words == "datetime")
	}
	return want.words == "timestamp" || want.words == "datetime"
}

func (r typeRules) isSameText(want, native physical, live model.Type) bool {
	switch {
	case want.words == "string", !slices.Contains([]model.Engine{
		model.Postgres, model.Redshift, model.MySQL, model.Trino, model.Databricks,
	}, r.engine):
		return true
	case (want.Name == "char") != (live.Name == "char"):
		return false
	case want.words == "text" && (r.engine == model.Postgres || r.engine == model.MySQL):
		return live.Length == 0 || native.words == "text" // which promises that there is no limit
	}
	return true
}

func (r typeRules) hasSizes(want, native physical, live model.Type) bool {
	if len(want.sizes) == 0 {
		return true
	}
	switch size := want.sizes[0]; want.Kind {
	case model.Decimal:
		return size == live.Precision && cmp.Or(want.sizes[1:]...) == live.Scale
	case model.Time, model.Timestamp:
		return !live.HasScale || size == live.Scale
	case model.String, model.Binary:
		dropsLengths := r.engine == model.Files || r.engine == model.DuckDB || r.engine == model.ClickHouse
		return size == live.Length || slices.Equal(want.sizes, native.sizes) || dropsLengths && live.Length == 0
	}
	return true // a width for display, as in int(11)
}

// mayHold reports whether a live type that has no kind could still be some kind of container.
func (r typeRules) mayHold(native physical, container model.Kind) bool {
	switch {
	case native.Kind == container, strings.Contains(native.words, "vec"):
		return true
	case native.Kind != "" && native.Kind != model.Unknown, r.engine == model.Postgres && container == model.Array:
		return false
	}
	return !r.isOwn(native)
}

func (r typeRules) judgeContainer(want, native physical, live model.Type) agreement {
	part := func(declared string, live *model.Type) agreement {
		return r.judgePhysical(declared, model.Column{Type: *live})
	}
	switch {
	case r.engine == model.Snowflake && live.Kind == model.JSON && live.Name != "":
		if containers[splitType(live.Name).words] != want.Kind {
			return differs
		}
		return min(unknown, agreesIf(len(want.parts) == 0))
	case want.words == "object" && LogicalType(live) == "object" && len(want.parts) == 0:
		return agrees
	case live.Kind == model.Unknown && r.mayHold(native, want.Kind):
		return unknown
	case want.Kind != live.Kind, len(want.sizes) == 1 && live.Length > 0 && want.sizes[0] != live.Length:
		return differs
	case len(want.parts) == 0:
		return agrees
	case want.Kind == model.Array:
		element := want.parts[0]
		for r.engine == model.Postgres && listSuffix.MatchString(element) { // which keeps no count of dimensions
			element = listSuffix.ReplaceAllString(element, "$1")
		}
		if r.engine == model.Postgres && len(native.parts) == 1 { // whose name for a user's type is only there
			return r.judgePhysical(element, model.Column{Type: *live.Elem, Native: native.parts[0]})
		}
		return part(element, live.Elem)
	case want.Kind == model.Map && len(want.parts) == 2:
		return max(part(want.parts[0], live.Key), part(want.parts[1], live.Elem))
	}
	worst := agreesIf(len(want.parts) == len(live.Fields))
	for _, field := range want.parts {
		end := strings.IndexAny(field, ": ")
		at := Find(live.Fields, field[:max(end, 0)])
		if at < 0 {
			return differs
		}
		worst = max(worst, part(strings.TrimLeft(field[end:], ": "), &live.Fields[at].Type))
	}
	return worst
}
