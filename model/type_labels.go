package model

import (
	"regexp"
	"strings"
	"sync"
)

var (
	enumOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:set|enum\d*|enum (?:"(?:[^"]|"")*"|[^(]*))\(`)
	})
	// Postgres quotes its labels as names, and the others as text. ClickHouse follows each with its number.
	enumLabel = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'((?:[^']|'')*)'(?: = -?\d+)?|"((?:[^"]|"")*)"|([^\s,()]+)`)
	})
)

// Labels lists the values of an enum or a set, and is nil for any other type.
func (t Type) Labels() []string {
	opening := enumOpening().FindString(t.Name)
	if opening == "" {
		return nil
	}
	labels := []string{}
	for _, match := range enumLabel().FindAllStringSubmatch(t.Name[len(opening):], -1) {
		labels = append(labels, strings.ReplaceAll(match[1], "''", "'")+strings.ReplaceAll(match[2], `""`, `"`)+match[3])
	}
	return labels
}
