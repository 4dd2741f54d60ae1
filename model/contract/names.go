package contract

import (
	"regexp"
	"slices"
	"strings"
)

// snakeCase spells a name as dlt does: "OrderID" is "order_id" and "Net %" is "netx".
func snakeCase(name string) string {
	parts := strings.Split(name, "__")
	for i, part := range parts {
		parts[i] = snakePart(strings.TrimSpace(part))
	}
	return strings.Join(parts, "__")
}

var (
	symbolLetters   = strings.NewReplacer("+", "x", "*", "x", "-", "_", "@", "a", "|", "l")
	otherSymbols    = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	wordAfterAny    = regexp.MustCompile(`([^_])([A-Z][a-z]+)`)
	upperAfterLower = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func snakePart(part string) string {
	if !isPlainLower(part) { // most names need no regular expression
		part = otherSymbols.ReplaceAllString(symbolLetters.Replace(part), "_")
		part = wordAfterAny.ReplaceAllString(part, "${1}_${2}")
		part = strings.ToLower(upperAfterLower.ReplaceAllString(part, "${1}_${2}"))
	}
	if startsWithDigit(part) {
		part = "_" + part
	}
	stem := strings.TrimRight(part, "_")
	part = stem + strings.Repeat("x", len(part)-len(stem))
	for strings.Contains(part, "__") {
		part = strings.ReplaceAll(part, "__", "_")
	}
	return part
}

func isPlainLower(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

func startsWithDigit(name string) bool { return name != "" && '0' <= name[0] && name[0] <= '9' }

// lowerASCII folds only A to Z, which is what "ignoring case" means to SQLLoad.
func lowerASCII(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return name
	}
	lower := []byte(name)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c - 'A' + 'a'
		}
	}
	return string(lower)
}

// catalogName is how w's catalog spells a name that SQLLoad gave it.
func (w Warehouse) catalogName(name string) string {
	if w == Snowflake && isPlainLower(name) && !startsWithDigit(name) {
		return strings.ToUpper(name)
	}
	return name
}

// keepsSourceNames reports whether snake case is ruled out.
func (s Settings) keepsSourceNames() bool { return s.Naming == "source" || s.Naming == "sqlload" }

// resourceNames lists the names that a filled template may have loaded under,
// the likelier first. SQLLoad's default naming differs between its releases.
func (s Settings) resourceNames(filled string) []string {
	switch {
	case s.keepsSourceNames():
		return []string{strings.ToLower(filled)}
	case s.Naming != "":
		return []string{snakeCase(filled)}
	}
	return slices.Compact([]string{snakeCase(filled), strings.ToLower(filled)})
}

// isOwn reports whether the loader itself adds a column.
func (s Settings) isOwn(column string) bool {
	switch column = lowerASCII(column); column {
	case "_dlt_id", "_dlt_load_id", "_dlt_parent_id", "_dlt_list_idx", "_dlt_root_id":
		return s.Compat == "dlt" || s.Naming == "dlt"
	}
	return strings.HasPrefix(column, "_sqlload_")
}

// A matcher finds the column that a declared or source name loaded as.
type matcher struct {
	exact, folded map[string]int
	snake         bool
}

func (s Settings) newMatcher(columns []liveColumn) matcher {
	m := matcher{make(map[string]int, len(columns)), make(map[string]int, len(columns)), !s.keepsSourceNames()}
	for i, column := range slices.Backward(columns) {
		m.exact[column.name], m.folded[lowerASCII(column.name)] = i, i
	}
	return m
}

// find returns the position of the closest match.
func (m matcher) find(name string) (at int, ok bool) {
	if at, ok = m.exact[name]; ok {
		return at, true
	}
	if at, ok = m.folded[lowerASCII(name)]; ok || !m.snake {
		return at, ok
	}
	at, ok = m.folded[snakeCase(name)]
	return at, ok
}
