package odcsyaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/contract"
	"driftline/model/odcs"
)

// Adopt returns the file's text with the changes that make it declare the live columns of some of its
// tables. Every other byte stays as it is. The notes say what is left for a person to do.
func (f *File) Adopt(tables []*odcs.Table) (text []byte, notes []string, _ error) {
	if !utf8.Valid(f.Text) {
		return nil, nil, errors.New("it is not in UTF-8; save it as that, and try again")
	}
	a := adoption{text: string(f.Text)}
	for _, table := range tables {
		// Additions come first, so that no list is empty in between.
		for _, kind := range []contract.Kind{
			contract.MissingDeclaration, contract.TypeMismatch, contract.MissingPhysicalColumn,
		} {
			for _, change := range table.Changes {
				if change.Kind == kind {
					a.apply(table, change)
				}
			}
		}
	}
	if len(a.removed) == 0 {
		return []byte(a.text), a.notes, nil
	}
	if adopted, err := Parse(f.Path, []byte(a.text), f.opts); err == nil {
		for _, object := range adopted.Objects {
			a.noteOrphans(object)
		}
	}
	return []byte(a.text), a.notes, nil
}

// noteOrphans names the rules that were written outside a property which is now removed, and still read it.
func (a *adoption) noteOrphans(object odcs.Object) {
	for _, rule := range object.Rules {
		for _, path := range rule.Columns {
			if name := object.Name + "." + path.String(); slices.Contains(a.removed, name) {
				a.notes = append(a.notes, fmt.Sprintf("%s is removed, and its rule %s is not; change or remove that",
					name, rule.Name))
			}
		}
	}
}

type adoption struct {
	text  string
	notes []string
	// removed has each property that is gone, as TABLE.PATH.
	removed []string
}

var errShared = errors.New("it is written once for several places, with an anchor")

// apply makes one change, or else notes why it could not.
func (a *adoption) apply(table *odcs.Table, change odcs.Change) {
	doc, err := parseText(a.text)
	if err == nil {
		err = a.edit(doc, table, change)
	}
	if err == nil {
		_, err = parseText(doc.text)
	}
	if err != nil {
		a.note(table, change, "was not adopted, since "+err.Error())
		return
	}
	a.text = doc.text
	if change.Kind == contract.MissingPhysicalColumn {
		a.removed = append(a.removed, table.Name+"."+change.Path.String())
	}
}

func (a *adoption) note(table *odcs.Table, change odcs.Change, what string) {
	a.notes = append(a.notes, fmt.Sprintf("%s.%s %s", table.Name, change.Path, what))
}

func (a *adoption) edit(doc *yamlText, table *odcs.Table, change odcs.Change) error {
	path, last := change.Path, len(change.Path)-1
	holder, err := findHolder(doc.root, table.Name, path[:last])
	if err != nil {
		return err
	}
	live := propertyOf(change.Live, table.Source, last > 0)
	if change.Kind == contract.MissingDeclaration {
		if live.Name == "" {
			return errors.New("it has no name")
		}
		return doc.appendItem(holder, "properties", live)
	}
	declared, err := partOf(holder, path[last])
	switch {
	case err != nil:
		return err
	case change.Kind == contract.MissingPhysicalColumn:
		doc.removeItem(holder, "properties", declared)
		return nil
	}
	isOtherFamily := declared.Get("logicalType").Text() != live.LogicalType
	if isOtherFamily && slices.ContainsFunc([]string{"logicalTypeOptions", "properties", "items", "map", "enum"},
		func(key string) bool { return declared.Get(key) != nil }) {
		a.note(table, change, "has a new logical type; see whether its options and parts still apply")
	}
	if table.Source.Connection.Engine.OfTables() != model.Files && live.PhysicalType == "" {
		live.PhysicalType = change.Live.Native
	}
	return doc.replaceValues(declared, map[string]string{"logicalType": live.LogicalType,
		"physicalType": live.PhysicalType})
}

// findHolder finds the object, or the property at a path inside it.
func findHolder(root *yamltree.Node, object string, path odcs.Path) (holder *yamltree.Node, err error) {
	for _, item := range root.Get("schema").Items() {
		if lookup(item, "name").Text() != object {
			continue
		}
		if holder != nil {
			return nil, errors.New("two tables have that name; give each its own")
		}
		holder = item
	}
	if holder == nil || isShared(holder) || root.Get("schema").Anchor != "" {
		return nil, errShared
	}
	for i := 0; i < len(path) && err == nil; i++ {
		holder, err = partOf(holder, path[i])
	}
	return holder, err
}

// isShared reports whether a mapping, or its list of properties, is used in other places too or comes from one.
func isShared(node *yamltree.Node) bool {
	return node.Anchor != "" || node.Get("<<") != nil || node.Get("properties") != nil &&
		node.Get("properties").Anchor != ""
}

func partOf(holder *yamltree.Node, step string) (part *yamltree.Node, _ error) {
	switch step {
	case odcs.Items:
		part = holder.Get("items")
	case odcs.Keys:
		part = holder.Get("map").Get("key")
	case odcs.Values:
		part = holder.Get("map").Get("value")
	}
	for _, item := range holder.Get("properties").Items() {
		if cmp.Or(lookup(item, "physicalName").Text(), lookup(item, "name").Text()) == step && part == nil {
			part = item
		}
	}
	if part == nil || isShared(part) {
		return nil, errShared
	}
	return part, nil
}
