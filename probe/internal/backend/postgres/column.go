package postgres

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// irregular is the depth of an array column whose values no one type of list can hold.
const irregular = -1

// A column decodes one column of a result, and finds from the values
// what the type does not declare, such as an array's dimensions.
type column struct {
	name, native string
	scalar
	// depth is the number of an array's dimensions, which Postgres leaves to
	// each value; seenDepth is what the values have shown. Both are 0 for a scalar.
	depth, seenDepth int
	arrays           *pgtype.Map
}

func newColumn(name string, t *pgType, moneyScale int) *column {
	c := &column{name: name, native: t.native}
	if t = t.base(); t.class == arrayClass {
		t, c.depth, c.arrays = t.inner.base(), 1, pgtype.NewMap()
	}
	if t.class == arrayClass { // through a domain, each element is an array of its own
		c.scalar = textScalar(model.Type{Kind: model.Unknown, Name: t.native})
	} else {
		c.scalar = scalarOf(t, moneyScale)
	}
	return c
}

func (c *column) decode(field []byte) (any, error) {
	if c.depth == 0 {
		return c.decodeOne(field)
	}
	// Read as an array of bytes or of text, any array gives up its elements undecoded.
	oid := uint32(pgtype.TextArrayOID)
	if c.format == pgtype.BinaryFormatCode {
		oid = pgtype.ByteaArrayOID
	}
	var array pgtype.Array[[]byte]
	if err := c.arrays.Scan(oid, c.format, field, &array); err != nil || len(array.Elements) == 0 {
		return []any{}, err
	}
	shifted := slices.ContainsFunc(array.Dims, func(d pgtype.ArrayDimension) bool { return d.LowerBound != 1 })
	if shifted || c.seenDepth != 0 && c.seenDepth != len(array.Dims) {
		c.seenDepth = irregular
	} else {
		c.seenDepth = len(array.Dims)
	}
	if c.seenDepth != c.depth {
		return nil, nil // the column will be read again
	}
	return c.nest(array)
}

func (c *column) nest(array pgtype.Array[[]byte]) (_ any, err error) {
	list := make([]any, len(array.Elements))
	for i, element := range array.Elements {
		if element == nil {
			continue
		}
		if list[i], err = c.decodeOne(element); err != nil {
			return nil, err
		}
	}
	for _, dimension := range slices.Backward(array.Dims[1:]) {
		var outer []any
		for inner := range slices.Chunk(list, int(dimension.Length)) {
			outer = append(outer, inner)
		}
		list = outer
	}
	return list, nil
}

// reshape adopts the depth that the values showed, and reports whether it is new.
func (c *column) reshape() bool {
	if c.depth == 0 || c.seenDepth == 0 || c.seenDepth == c.depth {
		return false
	}
	if c.depth = c.seenDepth; c.depth == irregular {
		c.depth, c.scalar = 0, textScalar(model.Type{Kind: model.String})
	}
	return true
}

func (c *column) inLists(t model.Type) model.Type {
	for range c.depth {
		t = model.Type{Kind: model.Array, Elem: new(t)}
	}
	return t
}

// staged is the type in which the column is loaded.
func (c *column) staged() model.Type { return c.inLists(c.stage) }

// settle gives the column its final type, and the SQL that reads it from its staged values.
func (c *column) settle(staged string) embedded.Column {
	t, convert := c.final()
	column := embedded.Column{Column: model.Column{Name: c.name, Type: c.inLists(t), Native: c.native}, SQL: staged}
	if convert != "" {
		column.SQL = eachElement(staged, convert, c.depth)
	}
	return column
}

func eachElement(value, convert string, depth int) string {
	if depth == 0 {
		return fmt.Sprintf(convert, value)
	}
	element := fmt.Sprintf("e%d", depth)
	return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, element, eachElement(element, convert, depth-1))
}

func (c *column) notes() []string {
	if c.seenDepth != irregular {
		return nil
	}
	return []string{
		fmt.Sprintf("column %q holds arrays that differ in depth or do not start at 1, so it is read as text", c.name),
	}
}
