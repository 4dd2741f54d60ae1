package veridelta

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yamledit"
	"driftline/catalog/internal/wholefile"
	"driftline/model/compare"
)

// Revise returns the text of a configuration, and the same with the settings that revise makes of its own.
// Every other byte stays. It is an error unless the new text reads back as exactly those settings.
func Revise(path string, env sourceblock.Env, revise func(*compare.Migration)) (before, after []byte, err error) {
	if before, err = wholefile.Read(path, maxFileBytes); err != nil {
		return nil, nil, err
	}
	read := func(data []byte) (compare.Migration, error) {
		file, err := parse(path, data, env)
		return *cmp.Or(file.Migration, &compare.Migration{Config: file.Config}), err
	}
	old, err := read(before)
	if err != nil {
		return nil, nil, err
	}
	want, _ := read(before) // a copy that shares nothing
	revise(&want)

	r := rewrite{data: before}
	r.filter("source", old.Source.Where, want.Source.Where)
	r.filter("target", old.Target.Where, want.Target.Where)
	r.fields(nil, rootFields(&want.Settings).Changed(rootFields(&old.Settings)), old.Rules)
	if !slices.Equal(old.Exclude, want.Exclude) {
		r.set(yamledit.Path{"exclude_tables"}, want.Exclude)
	}
	r.tables(old.Tables, want.Tables)
	var got compare.Migration
	if r.err == nil {
		got, r.err = read(r.data)
	}
	if r.err == nil && !saysTheSame(got, want) {
		r.err = errors.New("some of its settings come from elsewhere in the file, as through a merge key")
	}
	if r.err != nil {
		return nil, nil, fmt.Errorf("%s must be changed by hand: %w", path, r.err)
	}
	return before, r.data, nil
}

// saysTheSame goes by spelling, so that it does not tell 1 from int64(1).
func saysTheSame(a, b compare.Migration) bool {
	spell := func(m compare.Migration) *yaml.Node {
		return nodeOf(ownFields(&m).Changed(ownFields(&compare.Migration{})))
	}
	return a.Source.Where == b.Source.Where && a.Target.Where == b.Target.Where && reflect.DeepEqual(spell(a), spell(b))
}

// A rewrite is a text that takes one change after another, until one fails.
type rewrite struct {
	data []byte
	err  error
}

// set takes the key out for a value that is empty.
func (r *rewrite) set(path yamledit.Path, value any) {
	switch v := reflect.ValueOf(value); {
	case r.err != nil:
	case v.IsZero() && v.Kind() != reflect.Bool:
		r.data, r.err = yamledit.Delete(r.data, path)
	default:
		r.data, r.err = yamledit.Set(r.data, path, nodeOf(value))
	}
}

func (r *rewrite) filter(side, old, want string) {
	switch path := (yamledit.Path{side, "where"}); want {
	case old:
	case "":
		r.set(path, "")
	default:
		r.set(path, sourceblock.Block{}.WithFilter(want).Node.Content[1])
	}
}

// fields sets the changed entries of the mapping at path.
func (r *rewrite) fields(path yamledit.Path, changed []form.Entry[any], oldRules []compare.Rule) {
	// The new ones come first, so that the mapping is never left empty.
	isEmpty := func(entry form.Entry[any]) bool { return reflect.ValueOf(entry.Value).IsZero() }
	for _, empty := range []bool{false, true} {
		for _, entry := range changed {
			switch rules, isRules := entry.Value.([]compare.Rule); {
			case isEmpty(entry) != empty:
			case isRules && len(rules) >= len(oldRules):
				r.rules(path.To(entry.Key), oldRules, rules)
			case empty && path != nil: // below the root, no default is anything but empty
				r.set(path.To(entry.Key), "")
			default:
				r.set(path.To(entry.Key), entry.Value)
			}
		}
	}
}

// rules takes the new rules to be the first, and the others to have kept their order.
func (r *rewrite) rules(path yamledit.Path, old, want []compare.Rule) {
	added := len(want) - len(old)
	for i := range old {
		for _, entry := range ruleFields(&want[added+i]).Changed(ruleFields(&old[i])) {
			r.set(path.To(i, entry.Key), entry.Value)
		}
	}
	for _, rule := range slices.Backward(want[:added]) {
		if r.err == nil {
			r.data, r.err = yamledit.Prepend(r.data, path, nodeOf(rule))
		}
	}
}

// tables takes the new tables to be the last.
func (r *rewrite) tables(old, want []compare.TableSettings) {
	for i, table := range want {
		path := yamledit.Path{"tables", table.Name}
		if i >= len(old) {
			r.set(path, nodeOf(tableEntries(table)))
			continue
		}
		before, after := blockOf(old[i]), blockOf(table)
		changed := tableFields(&after).Changed(tableFields(&before))
		r.fields(path, changed, old[i].Rules)
		if after.where != before.where && before.where != "" { // which may have been written once for each side
			r.fields(path, []form.Entry[any]{
				{Key: "source_where", Value: after.SourceWhere}, {Key: "target_where", Value: after.TargetWhere},
			}, nil)
		}
	}
}
