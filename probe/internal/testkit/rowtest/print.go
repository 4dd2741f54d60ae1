package rowtest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// String shows a case in a failing test.
func (c Case) String() string {
	rules, _ := json.Marshal(c.Settings.Rules)
	return fmt.Sprintf("keys %q, by meaning %t, strict %t, NULLs match %t, rules %s\nsource %s\ntarget %s",
		c.Settings.PrimaryKeys, c.Settings.MatchByMeaning, c.Settings.StrictTypes, c.Settings.DefaultTreatNullAsEqual,
		unsetField.ReplaceAll(rules, nil), c.Source, c.Target)
}

// String shows a table's columns and its first rows.
func (t Table) String() string {
	lines := []string{t.Schema.String()}
	for _, row := range t.Rows[:min(len(t.Rows), 8)] {
		line := ""
		for _, text := range row {
			if text == nil {
				line += " NULL"
			} else {
				line += " " + strconv.Quote(*text)
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Shrink drops every row that a case does not need in order to go on failing.
func Shrink(c Case, fails func(Case) bool) Case {
	for _, table := range []*Table{&c.Source, &c.Target} {
		for step := len(table.Rows); step > 0; step /= 2 {
			for at := 0; at < len(table.Rows); {
				all := table.Rows
				table.Rows = slices.Concat(all[:at], all[min(at+step, len(all)):])
				if !fails(c) {
					table.Rows, at = all, at+step
				}
			}
		}
	}
	return c
}

var unsetField = regexp.MustCompile(`,"\w+":(null|""|false)`)
