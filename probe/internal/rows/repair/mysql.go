package repair

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"driftline/model"
)

type mysql struct{}

func (mysql) command() string { return "mysql < FILE" }

func (mysql) frame(bool) (opening, closing []string) {
	return []string{
		"SET NAMES utf8mb4", "SET time_zone = '+00:00'",
		"SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'", "START TRANSACTION",
	}, []string{"COMMIT"}
}

func (mysql) name(segments ...string) string { return quoteNames("`", segments) }

var escapeMySQL = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", `\0`).Replace

func (mysql) literal(v value, _ *column) string {
	switch escaped := escapeMySQL(v.text); {
	case v.kind == model.Binary:
		return fmt.Sprintf("x'%x'", v.text)
	case v.kind != model.String:
		return v.text
	case strings.ContainsFunc(escaped, unicode.IsControl):
		return fmt.Sprintf("_utf8mb4 x'%x'", v.text)
	default:
		return quote(escaped)
	}
}

func (mysql) same(c *column, literal string) string {
	switch kind := c.declared.Type.Kind; {
	case literal == sqlNull:
	case kind == model.Binary: // which may be a geometry
		return fmt.Sprintf("CAST(%s AS BINARY) = %s", c.sql, literal)
	case kind == model.String, kind == model.JSON:
		return fmt.Sprintf("CAST(CONVERT(%s USING utf8mb4) AS BINARY) = %s", c.sql, literal)
	}
	return equals(c, literal)
}

func (mysql) onlyOne(_ *table, condition string) string { return condition + " LIMIT 1" }

// MySQL checks each row at once, so no order and no single statement can serve.
func (mysql) together(statements []string) []string {
	return slices.Concat([]string{"SET @checks = @@foreign_key_checks, foreign_key_checks = 0"}, statements,
		[]string{"SET foreign_key_checks = @checks"})
}
