package compare

import (
	"encoding/hex"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"driftline/model"
)

// compareDefaults judges what fills a column in on each side: a default, a sequence or an expression.
func (d *structureDiff) compareDefaults(source, target model.Constraint) FindingKind {
	if source.Kind != target.Kind {
		if isImplicit(source) {
			return ""
		}
		if isImplicit(target) {
			return DefaultLost
		}
		return DefaultChanged
	}
	if d.Source.Engine == d.Target.Engine && isImplicit(target) && !isImplicit(source) {
		return DefaultChanged // without AUTOINCREMENT, SQLite gives a deleted row's number again
	}
	from := readDefault(d.Source, source)
	to := readDefault(d.Target, target)
	switch {
	case from.isKnown == to.isKnown && from.meaning == to.meaning:
		return ""
	case from.isKnown && to.isKnown:
		return DefaultChanged
	case d.Source.Engine == d.Target.Engine && withoutBrackets(from.meaning) != withoutBrackets(to.meaning):
		return DefaultChanged
	}
	d.unchecked.add("the expression that fills in", source.Columns[0])
	return ""
}

func isImplicit(c model.Constraint) bool { return c.Counter != nil && c.Counter.Implicit }

// withoutBrackets drops the brackets that MySQL prints in an expression and MariaDB does not.
var withoutBrackets = strings.NewReplacer("( ", "", " )", "").Replace

// A reading is a default in a form that every engine's spelling of it shares, if it isKnown.
// Otherwise it is the expression's words and signs, one space apart.
type reading struct {
	meaning string
	isKnown bool
}

var sqlTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(?i:[bx]|_\w+)?'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" +
		`|::|0x[[:xdigit:]]*|\d*\.?\d+(?:[eE][+-]?\d+)?|[\pL\w$]+|\S`)
})

// knownCalls gives one name to each engine's ways of asking for the time or a random UUID.
var knownCalls = map[string]string{
	"current_timestamp": "now", "now": "now", "localtimestamp": "now", "transaction_timestamp": "now",
	"get_current_timestamp": "now", "current_localtimestamp": "now", "datetime ( 'now' )": "now",
	"current_date": "today", "curdate": "today", "today": "today", "date ( 'now' )": "today",
	"current_time": "time", "curtime": "time", "localtime": "time", "time ( 'now' )": "time",
	"uuid": "uuid", "uuidv4": "uuid", "gen_random_uuid": "uuid", "uuid_generate_v4": "uuid",
	"public . uuid_generate_v4": "uuid",
}

var callSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \( (\d )?\)$`) })

func readDefault(table model.Structure, c model.Constraint) reading {
	tokens := unwrap(tokensOf(table, c.Expression))
	text := strings.Join(tokens, " ")
	if call, known := knownCalls[callSuffix().ReplaceAllString(text, "")]; known {
		return reading{call + "()", true}
	}
	var t model.Type
	if i := table.Schema.Index(c.Columns[0]); i >= 0 {
		t = table.Schema[i].Type
	}
	if len(tokens) == 2 && (tokens[0] == "-" || tokens[0] == "+") {
		tokens = []string{tokens[0] + tokens[1]}
	}
	if len(tokens) == 1 {
		if value, isConstant := constantOf(table.Engine, tokens[0], t); isConstant {
			return reading{"=" + value, true}
		}
	}
	return reading{meaning: text}
}

// tokensOf splits an expression, and drops what two engines spell unalike: the letter case of words,
// the quotes of names, a literal's character set, and the table's own schema before a function.
func tokensOf(table model.Structure, expression string) []string {
	_, schema, _ := table.Table.Parts()
	var tokens []string
	for _, token := range sqlTokens().FindAllString(expression, -1) {
		prefix, literal, isLiteral := strings.Cut(token, "'")
		switch {
		case token[0] == '"' && table.Engine == model.SQLite && len(token) > 1 && token == expression:
			token = "'" + token[1:len(token)-1] + "'" // which SQLite takes for text
		case token[0] == '"' || token[0] == '`':
			token = strings.ToLower(strings.Trim(token, token[:1]))
		case isLiteral && strings.HasPrefix(prefix, "_"):
			token = "'" + literal
		case isLiteral:
			token = strings.ToLower(prefix) + "'" + literal
		default:
			token = strings.ToLower(token)
		}
		if last := len(tokens) - 1; token == "." && last >= 0 && strings.EqualFold(tokens[last], schema) {
			tokens = tokens[:last]
			continue
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// unwrap takes off the brackets and the casts that enclose a whole expression.
func unwrap(tokens []string) []string {
	last := len(tokens) - 1
	if last < 2 {
		return tokens
	}
	if tokens[0] == "(" && outermost(tokens[1:], ")") == last-1 {
		return unwrap(tokens[1:last])
	}
	if tokens[0] == "cast" && tokens[1] == "(" && outermost(tokens[2:], ")") == last-2 {
		if as := outermost(tokens[2:], "as"); as > 0 {
			return unwrap(tokens[2 : 2+as])
		}
	}
	// Postgres and DuckDB put any longer expression in brackets, so a type's name runs to the end.
	isOperator := func(token string) bool { return strings.ContainsAny(token[:min(1, len(token))], "+-*/|'") }
	if cast := outermost(tokens, "::"); cast > 0 && !slices.ContainsFunc(tokens[cast:], isOperator) {
		return unwrap(tokens[:cast])
	}
	return tokens
}

// outermost finds the first token that is outside brackets, or gives -1.
func outermost(tokens []string, wanted string) int {
	depth := 0
	for i, token := range tokens {
		switch {
		case depth == 0 && token == wanted:
			return i
		case token == "(":
			depth++
		case token == ")":
			depth--
		}
	}
	return -1
}

var unescapeMySQL = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00", `\Z`, "\x1a").Replace

// constantOf gives the value of a literal in a column of type t.
func constantOf(engine model.Engine, token string, t model.Type) (value string, isConstant bool) {
	prefix, quoted, isQuoted := strings.Cut(token, "'")
	value = strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), "''", "'")
	switch {
	case token == "true" || token == "false":
		return canonical(token, model.Type{Kind: model.Boolean}), true
	case strings.HasPrefix(token, "0x"):
		return fromHex(token[2:])
	case !isQuoted:
		_, isNumber := new(big.Float).SetString(token)
		return canonical(token, t), isNumber
	case prefix == "x":
		return fromHex(value)
	case prefix == "b", t.Kind == model.Unknown && strings.HasPrefix(t.Name, "bit"):
		bits, isNumber := new(big.Int).SetString(value, 2)
		return bits.String(), isNumber
	case engine == model.MySQL:
		value = unescapeMySQL(value)
	case t.Kind == model.Binary && strings.HasPrefix(value, `\x`):
		return fromHex(strings.ReplaceAll(value, `\x`, ""))
	}
	return canonical(value, t), true
}

func fromHex(digits string) (string, bool) {
	bytes, err := hex.DecodeString(digits)
	return string(bytes), err == nil
}

var truthValues = map[string]string{"t": "1", "true": "1", "f": "0", "false": "0"}

// canonical gives one spelling to each value of type t.
func canonical(value string, t model.Type) string {
	switch {
	case t.Kind == model.Boolean && truthValues[strings.ToLower(value)] != "":
		return truthValues[strings.ToLower(value)]
	case t.Kind.IsNumeric():
		if number, _, err := big.ParseFloat(value, 10, 512, big.ToNearestEven); err == nil {
			return number.Text('g', 100)
		}
	case t.Kind == model.Timestamp || t.Kind == model.Date || t.Kind == model.Time:
		return canonicalTime(value)
	case isJSON(t):
		var document any
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.UseNumber()
		if decoder.Decode(&document) == nil {
			sorted, _ := json.Marshal(document)
			return string(sorted)
		}
	case t.Kind == model.Array && strings.HasPrefix(value, "{"): // as MySQL spells a SET
		return strings.ReplaceAll(strings.Trim(value, "{}"), `"`, "")
	}
	return value
}

func canonicalTime(value string) string {
	for _, layout := range []string{time.DateTime + "Z07:00", time.DateTime + "Z07", time.DateTime, time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(value, "T", " ", 1)); err == nil {
			return strings.TrimSuffix(at.UTC().Format(time.DateTime+".999999999"), " 00:00:00")
		}
	}
	if at, err := time.Parse(time.TimeOnly, value); err == nil {
		return at.Format(time.TimeOnly + ".999999999")
	}
	return value
}
