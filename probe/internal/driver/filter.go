package driver

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"driftline/model"
)

// Where is the clause that applies a source's filter, or "". [CheckFilter] has made sure that the
// filter cannot reach outside its parentheses.
func Where(source model.Source) string {
	if source.Where == "" {
		return ""
	}
	return " WHERE (" + source.Where + ")"
}

// Subquery puts a query in parentheses. The line breaks end a comment on its last line.
func Subquery(query string) string { return "(\n" + strings.TrimRight(query, "; \t\r\n") + "\n)" }

// Filtered is a source's query, with its filter applied to the result.
func Filtered(source model.Source) string {
	if source.Where == "" {
		return source.Query
	}
	return "SELECT * FROM " + Subquery(source.Query) + " AS q" + Where(source)
}

var (
	clauseStart = regexp.MustCompile(`(?i)^\s*(where|select|with|from|insert|update|delete|drop)\s`)
	dollarQuote = regexp.MustCompile(`^\$\w*\$`)
	endsInWord  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\pL\pN_$]$`)
	})
	// escapePrefix ends the text before a string such as E'a\'b'.
	escapePrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\pL\pN_$])[eE]$`)
	})
	rawPrefix = regexp.MustCompile(`[rR]$`)
)

// CheckFilter says why a source's filter is not one expression, if it is not.
// What the expression means is left to the engine that runs it.
func CheckFilter(source model.Source) error {
	filter := source.Where
	switch {
	case filter == "":
		return nil
	case strings.TrimSpace(filter) == "":
		return errors.New("it is blank")
	case clauseStart.MatchString(filter):
		return fmt.Errorf("it starts with %s; give only the condition, as in id < 100",
			strings.ToUpper(strings.Fields(filter)[0]))
	}
	traits := source.Connection.Engine.Traits()
	depth := 0
	for at := 0; at < len(filter); at++ {
		switch rest := filter[at:]; rest[0] {
		case '\'', '"', '`':
			length := quotedLength(rest, traits.HasBackslashEscapes || escapePrefix().MatchString(filter[:at]))
			if length < 0 {
				return errors.New("a quote is never closed")
			}
			if err := checkQuoted(filter[:at], rest, length, source.Connection.Engine); err != nil {
				return err
			}
			at += length - 1
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		default:
			if err := checkSymbol(filter[:at], rest, depth, traits); err != nil {
				return err
			}
		}
		if depth < 0 {
			return errors.New("it closes a parenthesis that it did not open")
		}
	}
	if depth > 0 {
		return errors.New("a parenthesis is never closed")
	}
	return nil
}

// checkQuoted refuses quoted text that a warehouse would end elsewhere than after length bytes. No read-only
// transaction stands behind this check there, and BigQuery would run whatever statements follow.
func checkQuoted(before, rest string, length int, engine model.Engine) error {
	// Snowflake's names, and Databricks's names and raw strings, take a backslash as it is.
	isPlainText := rest[0] == '\'' && !rawPrefix.MatchString(before)
	switch {
	case engine == model.BigQuery && strings.HasPrefix(rest, strings.Repeat(rest[:1], 3)):
		return errors.New("it has text in triple quotes; use 'single quotes'")
	case engine.Traits().IsWarehouse && !isPlainText && quotedLength(rest, false) != length:
		return errors.New("it has a backslash before a quote, outside plain 'single quotes'")
	}
	return nil
}

// checkSymbol refuses what ends an expression, and what engines would not agree on.
func checkSymbol(before, rest string, depth int, traits model.Traits) error {
	// The engines that escape with a backslash are also those that may start a comment with # or //.
	isOtherComment := traits.HasBackslashEscapes && (rest[0] == '#' || strings.HasPrefix(rest, "//"))
	switch {
	case rest[0] == ';':
		return errors.New("it holds a semicolon")
	case rest[0] == ',' && depth == 0:
		return errors.New("it is a list; join conditions with AND or OR")
	case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "/*"), isOtherComment:
		return errors.New("it holds a comment")
	case dollarQuote.MatchString(rest) && !endsInWord().MatchString(before):
		return errors.New("it quotes text with dollar signs; use 'single quotes'")
	}
	return nil
}

// quotedLength is the length of the quoted text or name that text starts with, or -1 if it has no end.
// A doubled quote reads as two texts side by side, which comes to the same.
func quotedLength(text string, backslashEscapes bool) int {
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == text[0]:
			return at + 1
		case text[at] == '\\' && backslashEscapes:
			at++
		}
	}
	return -1
}
