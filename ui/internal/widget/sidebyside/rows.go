// Package sidebyside draws what was expected beside what is there: two
// schemas, a contract and its table, or the two sides of a row.
package sidebyside

import (
	"cmp"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/themes"
	"driftline/ui/internal/widget/screen"
)

// A Row is one name on both sides. The side that lacks it is nil.
type Row struct {
	Left, Right *Cell
	// Changed and Moved apply to rows with both sides.
	Changed, Moved bool
	// Unjudged rows get no mark: their other side could not be read, or is left out.
	Unjudged bool
	// Parents name the structs that hold a field.
	Parents []string
	Note    string
	// Ending, if set, is all that a changed row differs in: one of its texts has that ending, and the other lacks it.
	Ending string
	// ID tells the row from others of its name. Most rows need none.
	ID string
}

// A Cell is a name with its type or value.
type Cell struct {
	Name, Text string
	// Position counts from 1, and is shown for a moved column.
	Position int
}

// A Change is the way in which a row differs.
type Change struct {
	Mark, Word string
	Role       themes.Role
}

// The changes.
var (
	Same    = Change{" ", "equal", themes.Text}
	Dropped = Change{"-", "dropped", themes.Dropped}
	Added   = Change{"+", "added", themes.Added}
	Retyped = Change{"~", "retyped", themes.Retyped}
	Moved   = Change{"^", "moved", themes.Moved}
	unknown = Change{" ", "", themes.Text}
)

// Change says how r differs. A column that is both retyped and moved is retyped.
func (r Row) Change() Change {
	switch {
	case r.Unjudged:
		return unknown
	case r.Right == nil:
		return Dropped
	case r.Left == nil:
		return Added
	case r.Changed:
		return Retyped
	case r.Moved:
		return Moved
	}
	return Same
}

// Differs reports whether r has a mark.
func (r Row) Differs() bool { return r.Change().Mark != " " }

// Name is the row's name, on the left if it has one there.
func (r Row) Name() string {
	if r.Left != nil {
		return r.Left.Name
	}
	return r.Right.Name
}

// Path is the row's name after those of its parents.
func (r Row) Path() string {
	if len(r.Parents) == 0 {
		return r.Name()
	}
	return strings.Join(r.Parents, ".") + "." + r.Name()
}

func (r Row) id() string { return cmp.Or(r.ID, r.Path()) }

// Schemas pairs two schemas by exact name, with a row for each field of a struct.
func Schemas(expected, live model.Schema) []Row { return appendSchemas(nil, expected, live, nil) }

// Declarations has a row for each constraint or table, named by its kind.
func Declarations(recorded, live model.Declarations) (rows []Row) {
	for _, pair := range recorded.Align(live) {
		kind, rest := pair.Split()
		row := Row{ID: kind + "\x00" + rest}
		if pair.Recorded != "" {
			row.Left = &Cell{Name: kind, Text: rest}
		}
		if pair.Live != "" {
			row.Right = &Cell{Name: kind, Text: rest}
		}
		rows = append(rows, row)
	}
	return rows
}

// Unjudged lists a schema whose other side is not known.
func Unjudged(expected model.Schema) []Row {
	rows := Schemas(expected, nil)
	for i := range rows {
		rows[i].Unjudged = true
	}
	return rows
}

func appendSchemas(rows []Row, expected, live model.Schema, parents []string) []Row {
	for _, pair := range model.Align(expected, live) {
		row := Row{Changed: pair.Retyped, Moved: pair.Moved, Parents: parents}
		var leftFields, rightFields model.Schema
		row.Left, leftFields = outline(expected, pair.Expected)
		row.Right, rightFields = outline(live, pair.Live)
		if row.Left != nil && row.Right != nil && (leftFields == nil) != (rightFields == nil) {
			// A struct that became something else has no fields to pair.
			row.Left.Text = expected[pair.Expected].Type.String()
			row.Right.Text = live[pair.Live].Type.String()
			leftFields, rightFields = nil, nil
		}
		rows = append(rows, row)
		if leftFields != nil || rightFields != nil {
			rows = appendSchemas(rows, leftFields, rightFields, append(parents[:len(parents):len(parents)], row.Name()))
		}
	}
	return rows
}

// outline returns a column without the fields of the struct that it is or holds, and those fields.
func outline(schema model.Schema, at int) (*Cell, model.Schema) {
	if at < 0 {
		return nil, nil
	}
	bare, fields := withoutFields(schema[at].Type)
	text := bare.String()
	if fields != nil {
		text = strings.Replace(text, "struct<>", "struct", 1)
	}
	return &Cell{Name: schema[at].Name, Text: text, Position: at + 1}, fields
}

func withoutFields(t model.Type) (bare model.Type, fields model.Schema) {
	switch {
	case len(t.Fields) > 0:
		fields, t.Fields = t.Fields, nil
	case t.Elem != nil:
		var elem model.Type
		elem, fields = withoutFields(*t.Elem)
		t.Elem = &elem
	}
	return t, fields
}

// Tally counts the changed columns, as in "1 dropped, 1 added". A struct counts once.
func Tally(rows []Row) screen.Line {
	counts := map[Change]int{}
	for _, row := range rows {
		if len(row.Parents) == 0 {
			counts[row.Change()]++
			if row.Changed && row.Moved {
				counts[Moved]++
			}
		}
	}
	var parts []screen.Line
	for _, change := range []Change{Dropped, Added, Retyped, Moved} {
		if n := counts[change]; n > 0 {
			parts = append(parts, screen.Text(change.Role, fmt.Sprintf("%s %s", screen.Number(n), change.Word)))
		}
	}
	return screen.Join(screen.Muted(", "), parts...)
}

// Brief names the changed columns, as in "-region +area ~total".
func Brief(rows []Row) screen.Line {
	var parts []screen.Line
	for _, row := range rows {
		change := row.Change()
		if row.Differs() && len(row.Parents) == 0 {
			parts = append(parts,
				screen.Cat(screen.Text(change.Role, change.Mark), screen.Name(change.Role, row.Name())))
		}
	}
	return screen.Join(screen.Space(1), parts...)
}
