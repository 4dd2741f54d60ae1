package dbtyaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/catalog/internal/syntax/yamledit"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/contract"
	"driftline/model/dbt"
)

// Adopt returns the text of a properties file with a table's findings settled in it, as far as that is safe.
// left says what remains to be done by hand.
func Adopt(data []byte, engine model.Engine, table Table, rows []contract.Row) (_ []byte, left []string) {
	live := columnsOf(engine, table.Live)
	for _, row := range rows {
		if row.Finding == "" {
			continue
		}
		var want column
		if at := table.Live.Index(row.LiveName); at >= 0 {
			want = live[at]
		}
		if edited, err := settle(data, table.Node, row, want); err != nil {
			left = append(left, fmt.Sprintf("%s is left as it is: %v.", nameOf(row), err))
		} else {
			data = edited
		}
	}
	return data, left
}

func nameOf(row contract.Row) string {
	return cmp.Or(row.DeclaredName, row.LiveName)
}

// settle goes by the file and not by the manifest, which may be older. So doing it twice changes nothing more.
func settle(data []byte, n *dbt.Node, row contract.Row, want column) ([]byte, error) {
	root, err := yamltree.Parse(data)
	if err != nil {
		return nil, err
	}
	path, block := blockOf(root, n)
	switch {
	case block == nil:
		return nil, errors.New("the file does not declare the table")
	case block.Get("versions") != nil:
		return nil, errors.New("the model's versions share their columns")
	}
	columns := block.Get("columns").Items()
	at := slices.IndexFunc(columns, func(c *yamltree.Node) bool { return c.Get("name").Text() == nameOf(row) })
	if at < 0 && want.Name != "" {
		at = slices.IndexFunc(columns, func(c *yamltree.Node) bool { return c.Get("name").Text() == want.Name })
	}
	switch {
	case at < 0 && row.Finding == contract.MissingDeclaration:
		var item yaml.Node
		if err := item.Encode(want); err != nil {
			return nil, err
		}
		return yamledit.Append(data, path.To("columns"), &item)
	case at < 0 && row.Finding == contract.MissingPhysicalColumn && block.Get("<<") == nil:
		return data, nil
	case at < 0:
		return nil, errors.New("the table's own columns do not list it by that name")
	case row.Finding == contract.MissingPhysicalColumn && saysMore(columns[at]):
		return nil, errors.New("it no longer exists, but has a description, tests or other settings that would be lost")
	case row.Finding == contract.MissingPhysicalColumn:
		return yamledit.Delete(data, path.To("columns", at))
	case strings.Contains(columns[at].Get("data_type").Text(), "{{"):
		return nil, errors.New("its type comes from Jinja")
	}
	return yamledit.Set(data, path.To("columns", at, "data_type"), text(want.DataType))
}

func blockOf(root *yamltree.Node, n *dbt.Node) (yamledit.Path, *yamltree.Node) {
	named := func(list *yamltree.Node, name string) (int, *yamltree.Node) {
		for i, item := range list.Items() {
			if item.Get("name").Text() == name {
				return i, item
			}
		}
		return 0, nil
	}
	section := string(n.Kind) + "s"
	if n.Kind != dbt.Source {
		i, block := named(root.Get(section), n.Name)
		return yamledit.Path{section, i}, block
	}
	i, source := named(root.Get(section), n.SourceName)
	j, block := named(source.Get("tables"), n.Name)
	return yamledit.Path{section, i, "tables", j}, block
}

// saysMore reports whether a column has anything besides what [Declare] would write.
func saysMore(column *yamltree.Node) bool {
	for key := range column.Pairs() {
		if key != "name" && key != "data_type" && key != "quote" {
			return true
		}
	}
	return false
}
