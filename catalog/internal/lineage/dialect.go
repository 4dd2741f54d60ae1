package lineage

import (
	"regexp"
	"strings"
	"sync"

	"driftline/model"
)

const (
	blockComment   = `/\*(?s:.*?)\*/`
	lineComment    = `--[^\n]*`
	escapedString  = `'(?:[^'\\]|\\(?s:.)|'')*'`
	escapedQuotes  = `"(?:[^"\\]|\\(?s:.))*"`
	quotedName     = `"(?:[^"]|"")*"`
	backquotedName = "`[^`]*`"
	otherSyntax    = `::|:|\*\s*(?i:except)\s*\(\s*(?i:select\b)?|\b(?i:safe_cast)\b`
)

func tokens(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join(append(patterns, blockComment, lineComment, otherSyntax), "|"))
	})
}

// dialectTokens finds what an engine spells otherwise than DuckDB, and the quotes and comments that could hide it.
var dialectTokens = map[model.Engine]func() *regexp.Regexp{
	model.Snowflake:  tokens(escapedString, quotedName, `//[^\n]*`, `\$\$(?s:.*?)\$\$`),
	model.Redshift:   tokens(escapedString, quotedName),
	model.ClickHouse: tokens(escapedString, quotedName, backquotedName),
	model.Databricks: tokens(escapedString, escapedQuotes, backquotedName),
	model.BigQuery:   tokens(`'''(?s:.*?)'''`, `"""(?s:.*?)"""`, escapedString, escapedQuotes, backquotedName, `#[^\n]*`),
}

// AsDuckDB respells an engine's SQL so that DuckDB's parser finds the same names in it. It is not fit to run.
func AsDuckDB(engine model.Engine, sql string) string {
	if dialectTokens[engine] == nil {
		return sql
	}
	quotesText := engine == model.BigQuery || engine == model.Databricks
	return dialectTokens[engine]().ReplaceAllStringFunc(sql, func(token string) string {
		lower := strings.ToLower(token)
		switch first := token[0]; {
		case token == ":": // a path into a document, which DuckDB would take for an alias
			return "."
		case token == "::", first == '"' && !quotesText, first == '*' && strings.HasSuffix(lower, "select"):
			return token
		case first == '\'', first == '"', first == '$':
			return "''"
		case first == '`':
			name := strings.ReplaceAll(strings.Trim(token, "`"), `"`, `""`)
			if engine == model.BigQuery {
				name = strings.ReplaceAll(name, ".", `"."`)
			}
			return `"` + name + `"`
		case first == '*':
			return "* exclude ("
		case lower == "safe_cast":
			return "try_cast"
		}
		return " " // a comment
	})
}
