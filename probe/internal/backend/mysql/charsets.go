package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// wholeCharsets have a Unicode character for every value that a server stores in them.
var wholeCharsets = []string{"utf8mb4", "utf8mb3", "utf8", "latin1", "binary"}

// withBytesIfUnmapped adds a value's bytes to its text, if the server put a question mark for some of them.
const withBytesIfUnmapped = `CASE WHEN char_length(replace(CONVERT(%[1]s USING utf8mb4), '?', '')) <>
	char_length(replace(%[1]s, '?', '')) THEN concat(CONVERT(%[1]s USING utf8mb4), ' (bytes ', hex(%[1]s), ')')
	ELSE CONVERT(%[1]s USING utf8mb4) END AS %[1]s`

// keepUnmapped wraps what may follow FROM, so that texts stay apart which differ only in bytes that
// their character set does not define. It returns from as it is if no column can hold those.
func (c *conn) keepUnmapped(ctx context.Context, schema model.Schema, from string) (string, error) {
	selected := make([]string, len(schema))
	var texts []int
	var questions []string
	for i, column := range schema {
		selected[i] = quote(column.Name)
		if column.Type.Kind == model.String {
			texts = append(texts, i)
			questions = append(questions, "charset(min("+selected[i]+"))")
		}
	}
	if texts == nil {
		return from, nil
	}
	anyPartial := false
	err := c.each(ctx, "SELECT "+strings.Join(questions, ", ")+" FROM "+from+" WHERE FALSE", nil, func(charsets []string) {
		for n, i := range texts {
			if !slices.Contains(wholeCharsets, charsets[n]) {
				selected[i], anyPartial = fmt.Sprintf(withBytesIfUnmapped, selected[i]), true
			}
		}
	})
	if !anyPartial {
		return from, err
	}
	return "(SELECT " + strings.Join(selected, ", ") + " FROM " + from + ") AS kept", err
}
