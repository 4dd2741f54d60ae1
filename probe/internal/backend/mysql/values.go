package mysql

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A column takes one column's values from the client to the engine.
type column struct {
	model.Column
	staged  model.Type
	decode  func(any) (any, error) // nil if the engine takes values as they come
	convert string                 // SQL from the staged value %s to the column's type, if they differ
	// misfit describes the values that the type cannot hold, if there are any. They leave the column as text.
	misfit string
}

// newColumn takes the type that the result declares too, which for a view may not be the catalog's.
func newColumn(declared model.Column, sent model.Type) *column {
	c := &column{Column: declared}
	if sent.Kind.IsNumeric() && (sent.Kind != c.Type.Kind || sent.Scale > c.Type.Scale) {
		c.Type = sent
	}
	c.staged = c.Type
	asText := func(decode func([]byte) []byte, convert string) {
		c.staged, c.convert = model.Type{Kind: model.String}, convert
		c.decode = func(value any) (any, error) {
			text, ok := value.([]byte)
			if !ok {
				return nil, fmt.Errorf("the server sent a %T for a %s", value, c.Native)
			}
			return decode(text), nil
		}
	}
	cast := "CAST(%s AS " + embedded.StorageType(c.Type) + ")"
	switch c.Type.Kind {
	case model.Decimal:
		asText(plainDigits, cast)
	case model.Date, model.Timestamp:
		asText(c.watchDate, cast)
	case model.Time:
		asText(c.watchTime, "epoch_ns(CAST(%s AS TIME))")
	case model.Uint64:
		c.decode = decodeUint64
		if sent.Name == "bit" {
			c.decode = decodeBits
		}
	}
	return c
}

// plainDigits drops the zeros that pad a decimal at either end, and the sign of zero.
func plainDigits(number []byte) []byte {
	if bytes.IndexByte(number, '.') >= 0 {
		number = bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
	}
	for len(number) > 1 && (number[0] == '0' && number[1] != '.' || string(number) == "-0") {
		number = number[1:]
	}
	return number
}

func (c *column) watchDate(text []byte) []byte {
	day, _, _ := bytes.Cut(text, []byte(" "))
	if date, err := time.Parse(time.DateOnly, string(day)); c.misfit == "" && (err != nil || date.Year() == 0) {
		c.misfit = "a zero or invalid date"
	}
	return text
}

// watchTime looks for a TIME that is a span, which may be negative or as long as 838 hours.
func (c *column) watchTime(text []byte) []byte {
	hours, _, _ := bytes.Cut(text, []byte(":"))
	if c.misfit == "" && (len(hours) != 2 || string(hours) > "23") {
		c.misfit = "a time outside the 24 hours of a day"
	}
	return text
}

// decodeUint64 takes the digits that the client gives for a number beyond int64.
func decodeUint64(value any) (any, error) {
	if digits, ok := value.([]byte); ok {
		return strconv.ParseUint(string(digits), 10, 64)
	}
	return value, nil
}

func decodeBits(value any) (any, error) {
	var n uint64
	for _, b := range value.([]byte) {
		n = n<<8 | uint64(b)
	}
	return n, nil
}

// settle gives the column its final type, and the SQL that reads it from its staged values.
func (c *column) settle(staged string) embedded.Column {
	settled := embedded.Column{Column: c.Column, SQL: staged}
	if c.misfit != "" {
		settled.Type = c.staged
	} else if c.convert != "" {
		settled.SQL = fmt.Sprintf(c.convert, staged)
	}
	return settled
}

func (c *column) notes() []string {
	if c.misfit == "" {
		return nil
	}
	return []string{
		fmt.Sprintf("column %q holds %s, so it is read as text, as stored", c.Name, c.misfit),
	}
}
