package caveat

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// Of lists what one comparison did not prove.
func Of(s compare.Summary) (l List) {
	for _, finding := range s.Structure {
		l.addFinding(finding)
	}
	if s.OnlyKeys > 0 {
		l.add(Partial, "Rechecked only", plain.Count(s.OnlyKeys, "key")+" that differed before, and no other row")
	}
	l.add(LeftOut, "Not compared, only in the source", names(s.SourceOnly)...)
	l.add(LeftOut, "Not compared, only in the target", names(s.TargetOnly)...)
	l.add(LeftOut, "Not compared, ignored by a rule", names(s.Ignored)...)
	l.add(LeftOut, "Setting ignored", s.ConfigWarnings...)
	l.addFilters(s.Filters)
	for _, key := range s.RejectedKeys {
		why := cmp.Or(key.Refusal, fmt.Sprintf("repeated values: %d in the source, %d in the target",
			key.Repeated.Source, key.Repeated.Target))
		l.add(Pairing, "Declared key not used", strings.Join(names(key.Columns), ", ")+" ("+why+")")
	}
	for _, what := range s.NotChecked {
		l.add(NotChecked, "Not checked", what)
	}
	l.addForgiven(s)
	for _, warning := range s.Warnings {
		l.add(Lossy, "Warning", warning.String())
	}
	l.addPairings("Paired", slices.Concat(s.Pairings, renames(s)))
	return l.sorted()
}

func names(given []string) (spelled []string) {
	for _, name := range given {
		spelled = append(spelled, plain.Name(name))
	}
	return spelled
}

// FindingWords spells a kind of finding for people, as in "type narrowed".
func FindingWords(kind compare.FindingKind) string {
	return strings.NewReplacer("not_null", "NOT NULL", "unique", "unique key", "_", " ").Replace(string(kind))
}

func (l *List) addFinding(f compare.Finding) {
	kind := Differs
	if f.IsLoss() {
		kind = Lost
	}
	subject := strings.Join(names(f.Columns), ", ")
	words := cmp.Or(FindingWords(f.Kind), "structure")
	declared := f.Source + " to " + f.Target
	if f.Source == "" || f.Target == "" {
		declared = withoutThing(f.Source+f.Target, words)
	}
	switch {
	case subject == "":
		subject = declared
	case declared != "":
		subject += " (" + declared + ")"
	}
	l.add(kind, strings.ToUpper(words[:1])+words[1:], subject)
}

// withoutThing drops the words of a declaration that its finding has said, as "default" in "default lost".
func withoutThing(declared, finding string) string {
	thing := strings.ToLower(finding[:max(0, strings.LastIndex(finding, " "))])
	if rest, ok := strings.CutPrefix(declared+" ", thing+" "); ok && !strings.HasPrefix(rest, "(") {
		return strings.TrimSpace(rest)
	}
	return declared
}

func (l *List) addFilters(filters []compare.Filter) {
	if len(filters) == 2 && filters[0].Where == filters[1].Where {
		l.add(Filter, "Filter on both sides", filters[0].Where)
		return
	}
	for _, filter := range filters {
		l.add(Filter, "Filter on the "+string(filter.Side), filter.Where)
	}
}

func (l *List) addForgiven(s compare.Summary) {
	for _, rule := range s.Forgiven {
		cells, n := "cells that were not counted", int64(math.MaxInt64)
		if rule.Cells != nil {
			cells, n = plain.Count(*rule.Cells, "cell"), *rule.Cells
		}
		subject := plain.Name(rule.Column) + " (" + strings.Join(rule.Settings, ", ") + ") forgave " + cells
		*l = append(*l, Caveat{Kind: Rule, Label: "Rule", Subjects: []string{subject}, forgiven: n})
	}
	if s.Accepted > 0 {
		l.add(Rule, "Accepted by the baseline", plain.Count(s.Accepted, "differing row"))
	}
	if s.TotalMismatches() > 0 && s.MismatchRatio() <= s.Threshold {
		threshold := strconv.FormatFloat(100*s.Threshold, 'g', 10, 64) + "%"
		l.add(Rule, "Within the threshold of "+threshold, plain.Count(s.TotalMismatches(), "differing row"))
	}
	if s.Settled > 0 {
		l.add(Rule, "Settled", plain.Count(s.Settled, "row")+" differed at first, and agreed when read again")
	}
}

// renames lists the columns that the settings paired under two names.
func renames(s compare.Summary) (pairings []compare.Pairing) {
	for _, column := range s.Columns {
		if column.SourceName != "" && NamePairing(s, column) == "" {
			pairings = append(pairings, compare.Pairing{
				Column: column.Name, Source: column.SourceName, Target: column.Name, How: "as configured",
			})
		}
	}
	return pairings
}

// NamePairing says how the engine paired a column's two names, as in "by letter case", or is "".
func NamePairing(s compare.Summary, column compare.ColumnSummary) string {
	for _, pairing := range s.Pairings {
		if pairing.Column == column.Name && pairing.Source == cmp.Or(column.SourceName, column.Name) {
			return pairing.How
		}
	}
	return ""
}

// addPairings has one caveat for each way of pairing.
func (l *List) addPairings(label string, pairings []compare.Pairing) {
	var ways []string
	subjects := map[string][]string{}
	for _, p := range pairings {
		subject := plain.Name(p.Source) + " with " + plain.Name(p.Target)
		if p.Column != p.Source && p.Column != p.Target { // they are its types
			subject = plain.Name(p.Column) + " (" + p.Source + " against " + p.Target + ")"
		}
		if subjects[p.How] == nil {
			ways = append(ways, p.How)
		}
		subjects[p.How] = append(subjects[p.How], subject)
	}
	for _, how := range ways {
		l.add(Pairing, label+" "+how, subjects[how]...)
	}
}
