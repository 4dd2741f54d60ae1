package compare

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// An uncheckedList gathers what could not be compared, so that things of one sort share a phrase.
type uncheckedList struct {
	openings []string
	subjects map[string][]string
}

func (u *uncheckedList) add(opening, subject string) {
	if u.subjects == nil {
		u.subjects = map[string][]string{}
	}
	if u.subjects[opening] == nil {
		u.openings = append(u.openings, opening)
	}
	if !slices.Contains(u.subjects[opening], subject) {
		u.subjects[opening] = append(u.subjects[opening], subject)
	}
}

func (u *uncheckedList) phrases() []string {
	var phrases []string
	for _, opening := range u.openings {
		phrases = append(phrases, opening+" "+listInWords(u.subjects[opening]))
	}
	return phrases
}

// listInWords gives "a, b and c".
func listInWords(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// undeclared says what either side cannot declare, or would not show, as in
// "the target's constraints: a file declares none". It leaves out what the source has none of to lose.
func (d *structureDiff) undeclared() []string {
	source := unreadOf(d.Source, func(model.ConstraintKind) bool { return true })
	target := unreadOf(d.Target, func(kind model.ConstraintKind) bool {
		return d.Source.Unread[kind] != "" || len(d.Source.Of(kind)) > 0
	})
	var phrases []string
	for _, unread := range source {
		if slices.Contains(target, unread) {
			phrases = append(phrases, unread)
		} else {
			phrases = append(phrases, "the source's "+unread)
		}
	}
	for _, unread := range target {
		if !slices.Contains(source, unread) {
			phrases = append(phrases, "the target's "+unread)
		}
	}
	return phrases
}

// unreadOf gives a phrase such as "checks and triggers: REASON" for each reason.
func unreadOf(side model.Structure, matters func(model.ConstraintKind) bool) []string {
	var byReason uncheckedList
	for _, kind := range model.ConstraintKinds() {
		if reason := side.Unread[kind]; reason != "" && matters(kind) {
			byReason.add(reason, strings.Replace(string(kind)+"s", "indexs", "indexes", 1))
		}
	}
	if len(side.Unread) == len(model.ConstraintKinds()) {
		reason := side.Unread[model.PrimaryKey]
		switch {
		case len(side.Schema) == 0:
			return []string{"types and constraints: " + reason}
		case len(byReason.openings) == 1:
			return []string{"constraints: " + reason}
		}
	}
	var phrases []string
	for _, reason := range byReason.openings {
		phrases = append(phrases, fmt.Sprintf("%s: %s", listInWords(byReason.subjects[reason]), reason))
	}
	return phrases
}

// unseen says what either server may have kept from its user.
func (d *structureDiff) unseen() (phrases []string) {
	add := func(owner string, side model.Structure) {
		if side.HidesRows {
			phrases = append(phrases, owner+" rows that row-level security hides from this user")
		}
		if side.HidesTables && len(d.Migration) > 0 {
			phrases = append(phrases, owner+" other tables, if this user has no right on them")
		}
	}
	add("the source's", d.Source)
	add("the target's", d.Target)
	return phrases
}
