package sqldb

import (
	"regexp"
	"slices"
	"strings"

	"driftline/model"
)

// This file reads the SQL in which some catalogs keep their checks and indexes.

// A Token is one word, quoted name, literal or sign of a statement.
type Token struct {
	Text       string
	start, end int
}

// Tokens is a run of the tokens of one statement.
type Tokens struct {
	statement string
	List      []Token
}

const (
	commentPattern = `--[^\n]*|/\*.*?(?:\*/|$)`
	quotedPattern  = `'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`"
	wordPattern    = `[\w$\x{80}-\x{10FFFF}]+|\S`
)

var tokenPatterns = map[model.Engine]*regexp.Regexp{
	model.SQLite: regexp.MustCompile(`(?s)` + commentPattern + `|\[[^\]]*\]|` + quotedPattern + `|` + wordPattern),
	model.DuckDB: regexp.MustCompile(`(?s)` + quotedPattern + `|` + wordPattern),
	model.MySQL:  regexp.MustCompile(`(?s)'(?:[^'\\]|''|\\.)*'|` + quotedPattern + `|` + wordPattern),
}

// Tokenize splits SQL from the catalog of SQLite, DuckDB or MySQL, and drops its comments.
func Tokenize(engine model.Engine, statement string) Tokens {
	tokens := Tokens{statement: statement}
	for _, at := range tokenPatterns[engine].FindAllStringIndex(statement, -1) {
		text := statement[at[0]:at[1]]
		if !strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "/*") {
			tokens.List = append(tokens.List, Token{text, at[0], at[1]})
		}
	}
	return tokens
}

// Name is the token without its quotes.
func (t Token) Name() string {
	if len(t.Text) < 2 {
		return t.Text
	}
	switch quote, inside := t.Text[:1], t.Text[1:len(t.Text)-1]; quote {
	case "[":
		return inside
	case `"`, "`", "'":
		return strings.ReplaceAll(inside, quote+quote, quote)
	}
	return t.Text
}

// String is the SQL from the first token to the last, as it was written.
func (t Tokens) String() string {
	if len(t.List) == 0 {
		return ""
	}
	return t.statement[t.List[0].start:t.List[len(t.List)-1].end]
}

// From drops the tokens before position i.
func (t Tokens) From(i int) Tokens { return Tokens{t.statement, t.List[min(i, len(t.List)):]} }

// Find returns the position of the first keyword or sign that is outside brackets, or -1.
func (t Tokens) Find(word string) int {
	depth := 0
	for i, token := range t.List {
		if depth == 0 && strings.EqualFold(token.Text, word) {
			return i
		}
		switch token.Text {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return -1
}

// Bracketed returns what is inside the first pair of round brackets, and what follows them.
func (t Tokens) Bracketed() (inside, rest Tokens) {
	opening := t.Find("(")
	inside = t.From(opening + 1)
	closing := inside.Find(")")
	if opening < 0 || closing < 0 {
		return Tokens{}, Tokens{}
	}
	return Tokens{t.statement, inside.List[:closing]}, inside.From(closing + 1)
}

// Split cuts a list at the commas that are outside brackets.
func (t Tokens) Split() []Tokens {
	var items []Tokens
	for comma := t.Find(","); comma >= 0; comma = t.Find(",") {
		items = append(items, Tokens{t.statement, t.List[:comma]})
		t = t.From(comma + 1)
	}
	return append(items, t)
}

// Columns lists the columns of a table that the tokens mention, each once.
func (t Tokens) Columns(schema model.Schema) []string {
	var names []string
	for i, token := range t.List {
		isCall := i+1 < len(t.List) && t.List[i+1].Text == "("
		if isCall || token.Text[0] == '\'' {
			continue
		}
		if name, found := FindColumn(schema, token.Name()); found && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// FindColumn spells a column's name as the table does, for an engine that ignores letter case.
func FindColumn(schema model.Schema, name string) (spelled string, found bool) {
	if schema.Index(name) >= 0 {
		return name, true
	}
	i := slices.IndexFunc(schema, func(column model.Column) bool { return strings.EqualFold(column.Name, name) })
	if i < 0 {
		return name, false
	}
	return schema[i].Name, true
}

// IndexOf reads a CREATE INDEX statement on a table with this schema.
func IndexOf(statement Tokens, name string, unique bool, schema model.Schema) model.Constraint {
	index := model.Constraint{Kind: model.Index, Name: name}
	if unique {
		index.Kind = model.UniqueKey
	}
	keys, rest := statement.Bracketed()
	for _, key := range keys.Split() {
		if len(key.List) == 0 {
			continue
		}
		column, isColumn := FindColumn(schema, key.List[0].Name())
		options := key.From(1)
		isPlain := len(options.List) == 0 || options.Find("collate") == 0 ||
			options.Find("asc") == 0 || options.Find("desc") == 0
		if !isColumn || !isPlain {
			index.Columns, index.Expression = keys.Columns(schema), keys.String()
			break
		}
		index.Columns = append(index.Columns, column)
	}
	if where := rest.Find("where"); where >= 0 {
		index.Where = rest.From(where + 1).String()
	}
	return index
}

// TriggerOf reads when a CREATE TRIGGER statement fires.
func TriggerOf(statement Tokens, name string) model.Constraint {
	trigger := model.Constraint{Kind: model.Trigger, Name: name, Timing: "before"}
	for _, token := range statement.List {
		switch word := strings.ToLower(token.Text); word {
		case "after":
			trigger.Timing = word
		case "instead":
			trigger.Timing = "instead of"
		case "insert", "update", "delete":
			trigger.Events = []string{word}
			return trigger
		}
	}
	return trigger
}

// StructureOf starts a structure with what a listing says of its table.
func StructureOf(table model.Table) model.Structure {
	structure := model.Structure{Table: table.Name, Kind: table.Kind, Schema: table.Schema}
	if len(table.PrimaryKey) > 0 {
		structure.Constraints = []model.Constraint{{Kind: model.PrimaryKey, Columns: table.PrimaryKey}}
	}
	return structure
}
