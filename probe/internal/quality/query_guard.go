package quality

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"driftline/model"
)

// A token is a word, a quoted name, a text or one symbol.
type token struct {
	text string
	// word is text in lower case, or a quoted name without its quotes.
	word string
}

func (t token) isText() bool { return strings.HasPrefix(t.text, "'") }
func (t token) isQuoted() bool {
	return strings.HasPrefix(t.text, `"`) || strings.HasPrefix(t.text, "`")
}
func (t token) isWord() bool { return wordStart.MatchString(t.text) }

var (
	sqlToken = regexp.MustCompile(`(?s)\s+|--[^\r\n]*|/\*.*?\*/|'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`" +
		`|[\w\x{80}-\x{10FFFF}][\w$\x{80}-\x{10FFFF}]*|.`)
	wordStart = regexp.MustCompile(`^[\w\x{80}-\x{10FFFF}]`)
	// escapedQuote is where engines, and the modes of one engine, part ways on where quoted text ends.
	escapedQuote = regexp.MustCompile(`(?:^|[^\\])(?:\\\\)*\\['"` + "`]")
	digits       = regexp.MustCompile(`^\d+$`)
)

// readOnly returns a query without its comments, if it is one SELECT that calls only functions which are
// known to compute and do nothing else. A read-only transaction is not enough, since most warehouses have
// none, and since inside one a function can still read a file or fetch a URL. Whatever is in doubt is refused.
func readOnly(query string, engine model.Engine) (string, error) {
	var tokens []token
	var plain strings.Builder
	for _, text := range sqlToken.FindAllString(strings.TrimRight(query, "; \t\r\n"), -1) {
		if strings.HasPrefix(text, "--") || strings.HasPrefix(text, "/*") {
			text = " "
		}
		plain.WriteString(text)
		if strings.TrimSpace(text) != "" {
			tokens = append(tokens, token{text, strings.ToLower(strings.Trim(text, "\"`"))})
		}
	}
	text := plain.String()
	if n := len(tokens); n > 0 && tokens[n-1].text == ";" { // before a closing comment
		tokens, text = tokens[:n-1], strings.TrimRight(text, "; \t\r\n")
	}
	first := slices.IndexFunc(tokens, func(t token) bool { return t.text != "(" })
	if first < 0 || !slices.Contains([]string{"select", "with", "from"}, tokens[first].word) {
		return "", notRun("it is not a SELECT")
	}
	g := queryGuard{tokens, engine}
	depth := 0
	for i, t := range tokens {
		depth += map[string]int{"(": 1, ")": -1}[t.text]
		if depth < 0 {
			break
		}
		if fault := g.faultAt(i); fault != "" {
			return "", notRun(fault)
		}
	}
	if depth != 0 {
		return "", notRun("its parentheses do not pair up")
	}
	return text, nil
}

func notRun(why string) error {
	return refusal("the query was not run, since a rule is one SELECT that only reads: %s", why)
}

type queryGuard struct {
	tokens []token
	engine model.Engine
}

func (g queryGuard) at(i int) token {
	if i < 0 || i >= len(g.tokens) {
		return token{}
	}
	return g.tokens[i]
}

func (g queryGuard) isLocal() bool { return g.engine == model.Files || g.engine.Traits().IsFile }

// faultAt says what is wrong with one token, if anything is.
func (g queryGuard) faultAt(i int) string {
	t, next := g.at(i), g.at(i+1)
	switch {
	case t.text == "'" || t.text == `"` || t.text == "`":
		return "a quote is never closed"
	case t.isText() || t.isQuoted():
		return g.quotedFault(i)
	case !t.isWord():
		return g.symbolFault(i)
	case g.at(i-1).text == "." && next.text != "(":
		return g.fieldFault(t)
	case writingWords[t.word] && (next.text != "(" || !knownFunctions[t.word]), t.word == "for" &&
		lockingWords[next.word]:
		return "it has the word " + strings.ToUpper(t.word) + "; if that is a name, quote it"
	case g.engine == model.ClickHouse && (t.word == "settings" || t.word == "apply"):
		return "it has the word " + strings.ToUpper(t.word)
	case next.text == "(":
		return g.callFault(i)
	}
	return ""
}

func (g queryGuard) symbolFault(i int) string {
	t, next := g.at(i), g.at(i+1)
	hasOtherComments := g.engine.Traits().HasBackslashEscapes
	switch {
	case t.text == ";":
		return "it holds a second statement"
	case t.text == "/" && next.text == "*":
		return "a comment is never closed"
	case hasOtherComments && (t.text == "#" || t.text == "/" && next.text == "/"):
		return "it holds # or //; start a comment with --"
	case t.text == "$", t.text == `\`, t.text == "\x00", t.text == "&" && g.at(i-1).word == "u",
		t.text == "@" && g.engine != model.Postgres && !g.isLocal():
		return "it holds " + strings.Trim(t.text, "\x00") + " outside quotes"
	case t.text == "{" && placeholder().MatchString("{"+next.word+g.at(i+2).text):
		return "{" + next.word + "} stands for nothing here"
	}
	return ""
}

func (g queryGuard) quotedFault(i int) string {
	t, before := g.at(i), g.at(i-1)
	startsTable := (before.word == "from" && g.at(i-2).word != "distinct" || before.word == "join") && before.isWord()
	isSnowflakeStage := g.engine == model.Snowflake && strings.HasPrefix(t.text, "'@") &&
		(startsTable || before.text == "," || before.text == "(")
	switch {
	case escapedQuote.MatchString(t.text) && (!g.isLocal() || before.word == "e"):
		return "it has a backslash before a quote; double the quote instead"
	case g.engine == model.BigQuery && (strings.HasPrefix(t.text, "'''") || strings.HasPrefix(t.text, `"""`)):
		return "it has text in triple quotes"
	case t.text[0] == '`' && g.engine.Traits().NameQuote != "`" && g.engine != model.SQLite:
		return "it has a name in backticks; use double quotes"
	case isSnowflakeStage, t.isText() && startsTable && g.engine == model.ClickHouse,
		g.engine == model.Databricks && t.isQuoted() && before.text == "." && strings.ContainsAny(t.text, "/:"):
		return "it names a file or a URL"
	case t.isQuoted() && g.at(i+1).text == "(":
		return g.callFault(i)
	case t.isQuoted() && before.text == ".":
		return g.fieldFault(t)
	}
	return ""
}

// reachesOut matches the functions of Postgres that act on one argument, and so can be called as if they were a field.
var reachesOut = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(pg_|dblink|ts_stat$|lo_(import|unlink|creat|create|get)$|http(_get|_head|_delete)?$)`)
})

func (g queryGuard) fieldFault(t token) string {
	if t.word == "nextval" || g.engine == model.Postgres && reachesOut().MatchString(t.word) {
		return "it may call " + t.text
	}
	return ""
}

// callFault judges a name that a parenthesis follows.
func (g queryGuard) callFault(i int) string {
	t, before := g.at(i), g.at(i-1)
	isQualified := before.text == "." && g.at(i-2).word != "pg_catalog" && g.at(i-2).word != "safe"
	switch {
	case before.isWord() && before.word == "as", g.namesColumnsOfWith(i): // a type, or the name of a table
		return ""
	case t.isWord() && !isQualified && (digits.MatchString(t.text) || isKnownFunction(t.text)):
		return ""
	}
	return "it calls " + t.text + ", which is not among the functions that driftline knows to only compute; " +
		"call it in a view, and query that"
}

// namesColumnsOfWith finds the t in "WITH t(a, b) AS (".
func (g queryGuard) namesColumnsOfWith(i int) bool {
	end := i + slices.IndexFunc(g.tokens[i:], func(t token) bool { return t.text == ")" })
	before := g.at(i - 1)
	return end > i && (before.word == "with" || before.word == "recursive" || before.text == ",") &&
		!slices.ContainsFunc(g.tokens[i+2:end], func(t token) bool { return t.text == "(" || t.isText() }) &&
		g.at(end+1).word == "as" && g.at(end+2).text == "(" &&
		g.startsQuery(end+3)
}

// startsQuery tells a query from the columns that a function is said to give, as in "f(x) AS (values text)".
func (g queryGuard) startsQuery(i int) bool {
	t := g.at(i)
	return t.isWord() && (t.word == "select" || t.word == "values" && g.at(i+1).text == "(")
}
