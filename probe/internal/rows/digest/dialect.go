package digest

import (
	"cmp"
	"fmt"

	"driftline/model"
	"driftline/probe/internal/rows/awkward"
)

// A Dialect is a server's SQL. A template takes its argument as %[1]s.
//
// Every server must also know CASE, coalesce, abs, mod, floor, ln, power, greatest, lower, substring and LIMIT.
type Dialect struct {
	Engine model.Engine
	// Literal quotes text. It gives false for text that the server cannot hold.
	Literal func(text string) (literal string, ok bool)
	// Concat joins texts, skipping NULLs. It may give NULL only for a result that is too long.
	Concat func(values ...string) string
	// Bytes makes text compare by its bytes.
	Bytes string
	// Hash gives the SHA-256 of text, and Word the 60 bits of a hash from bit 60*n on, as an integer.
	Hash string
	Word func(hash string, n int) string
	// Fence ends a subquery so that its columns are worked out once, however often they are used.
	Fence string
	// Constant and Spell make the literal rows that the server is tried on.
	Constant awkward.Constant
	Spell    func(value string, t model.Type) Column
	// MostSlices, if set, is how many numbers a statement has room to list beside every bucket's.
	MostSlices int

	// The rest may be left out where the server knows the spelling that its method below falls back on.

	// Digits turns a number into text, for Concat and for an answer.
	Digits string
	// Integer turns a whole float into an integer of 64 bits.
	Integer string
	// Sum adds up words, exactly or modulo 2^64. CountDistinct is exact too.
	Sum, CountDistinct string
	// First and Last give a character of text. Length counts characters, and Size bytes.
	First, Last, Length, Size string
	// Pad puts zeros before text, up to %[2]d characters.
	Pad string
	// TrimsByName is set where ltrim(text, characters) takes the place of trim(LEADING characters FROM text).
	TrimsByName bool
}

func fill(template, standard string, args ...any) string {
	return fmt.Sprintf(cmp.Or(template, standard), args...)
}

func (d *Dialect) bytes(text string) string    { return fill(d.Bytes, "%s", text) }
func (d *Dialect) digits(number string) string { return fill(d.Digits, "%s", number) }
func (d *Dialect) integer(float string) string { return fill(d.Integer, "CAST(%s AS bigint)", float) }
func (d *Dialect) sum(word string) string      { return fill(d.Sum, "sum(%s)", word) }
func (d *Dialect) countDistinct(v string) string {
	return fill(d.CountDistinct, "count(DISTINCT %s)", v)
}
func (d *Dialect) first(text string) string  { return fill(d.First, "left(%s, 1)", text) }
func (d *Dialect) last(text string) string   { return fill(d.Last, "right(%s, 1)", text) }
func (d *Dialect) length(text string) string { return fill(d.Length, "char_length(%s)", text) }
func (d *Dialect) size(text string) string   { return fill(d.Size, "octet_length(%s)", text) }

func (d *Dialect) padded(text string, width int) string {
	return fill(d.Pad, "lpad(%s, %d, '0')", text, width)
}

// trimmed strips a character from the LEADING end of text, the TRAILING one or BOTH.
func (d *Dialect) trimmed(ends string, character rune, text string) string {
	if d.TrimsByName {
		name := map[string]string{"LEADING": "ltrim", "TRAILING": "rtrim", "BOTH": "trim"}[ends]
		return fmt.Sprintf("%s(%s, '%c')", name, text, character)
	}
	return fmt.Sprintf("trim(%s '%c' FROM %s)", ends, character, text)
}

// WithoutZeros sheds the zeros that end a clock's text, which must have a point.
func (d *Dialect) WithoutZeros(clock string) string {
	return d.trimmed("TRAILING", '.', d.trimmed("TRAILING", '0', clock))
}

// answer is a list to select, of numbers that every client hands over exactly.
func (d *Dialect) answer(numbers ...string) (list string) {
	for _, number := range numbers {
		list += ", " + d.digits(number)
	}
	return list[len(", "):]
}
