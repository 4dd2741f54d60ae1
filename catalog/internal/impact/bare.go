package impact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	sqlComment = regexp.MustCompile(`--[^\n]*|(?s:/\*.*?\*/)`)
	sqlToken   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'[^']*'|[\pL\pN_$.]+|[(),]`)
	})
)

// bareTables lists the names with no schema that a FROM clause reads, and that are not the SQL's own CTEs.
// Which table each is depends on the session's search path, so it may be any of that name.
func bareTables(sql string) (names []string) {
	tokens := sqlToken().FindAllString(sqlComment.ReplaceAllString(unquoted(sql), " "), -1)
	var ctes []string
	inFrom := []bool{false} // for each open parenthesis
	for i, token := range tokens {
		depth := len(inFrom) - 1
		switch token {
		case "(":
			inFrom = append(inFrom, false)
		case ")":
			inFrom = inFrom[:max(depth, 1)]
		case "from", "join":
			inFrom[depth] = true
		case "select", "where", "group", "order", "window", "qualify":
			inFrom[depth] = false
		default:
			switch before := tokens[max(i-1, 0)]; {
			case strings.ContainsAny(token, ".,'"):
			case before == "from", before == "join", before == "," && inFrom[depth]:
				names = append(names, token)
			case before == "with", before == "recursive", before == "," && startsCTE(tokens[i+1:]):
				ctes = append(ctes, token)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(ctes, name) })
}

// startsCTE reports whether the tokens after a name define it, and do not give it an alias.
func startsCTE(rest []string) bool {
	return len(rest) > 1 && (rest[0] == "(" || rest[0] == "as" && slices.Contains([]string{"(", "materialized", "not"}, rest[1]))
}
