package rowsql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// mostKeysListed keeps a statement within the size that every server takes.
const mostKeysListed = 10000

var (
	// plainText needs no escape in any dialect, as a name or a literal, and means the same in any encoding.
	plainText   = regexp.MustCompile(`^[\w @.:+/-]+$`)
	plainNumber = regexp.MustCompile(`^-?\d+$`)
)

// AmongKeys is a filter for one side that passes every row that has one of some keys, and maybe others.
// Names are quoted with quote. It is empty if there is no quote, or no part of the key can be spelled so.
func AmongKeys(quote string, plan compare.Plan, side compare.Side, keys [][]compare.Value) string {
	if quote == "" || len(keys) == 0 || len(keys) > mostKeysListed {
		return ""
	}
	var conditions []string
	for i, column := range plan.Keys {
		operand := column.On(side)
		if len(operand.Steps) > 0 || !plainText.MatchString(operand.Name) {
			continue
		}
		if literals := plainLiterals(keys, i, operand.Type.Kind); literals != nil {
			conditions = append(conditions, fmt.Sprintf("%s%s%[1]s IN (%[3]s)", quote, operand.Name, list(literals)))
		}
	}
	return strings.Join(conditions, " AND ")
}

// plainLiterals spells part i of each key, or gives nil unless it can spell them all.
func plainLiterals(keys [][]compare.Value, i int, kind model.Kind) (literals []string) {
	for _, key := range keys {
		switch {
		case i >= len(key) || key[i].Null:
			return nil
		case kind.IsInteger() && plainNumber.MatchString(key[i].Text):
			literals = append(literals, key[i].Text)
		case kind == model.String && plainText.MatchString(key[i].Text):
			literals = append(literals, "'"+key[i].Text+"'")
		default:
			return nil
		}
	}
	slices.Sort(literals)
	return slices.Compact(literals)
}
