package sqlite

import (
	sqldriver "database/sql/driver"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/rows/textual"
)

// A form is a type that a column may turn out to have. Its convert reports
// whether a value that is not NULL fits it without loss.
type form struct {
	stored  model.Type
	convert func(sqldriver.Value) (sqldriver.Value, bool)
}

var (
	nullForm = form{
		model.Type{Kind: model.Null},
		func(sqldriver.Value) (sqldriver.Value, bool) { return nil, false },
	}
	integerForm = form{model.Type{Kind: model.Int64}, asIs[int64]}
	blobForm    = form{model.Type{Kind: model.Binary}, asIs[[]byte]}
	floatForm   = form{model.Type{Kind: model.Float64}, asFloat}
	booleanForm = form{model.Type{Kind: model.Boolean}, asBoolean}
	textForm    = form{model.Type{Kind: model.String}, asText}
	mixedForm   = form{model.Type{Kind: model.String}, asMixed} // fits everything
	dateForm    = form{model.Type{Kind: model.Date}, asDate}
	timeForm    = form{model.Type{Kind: model.Time}, asTime}
)

// formsOf lists the forms of a column, best first.
func formsOf(column model.Column) []form {
	var forms []form
	words, _ := sqldb.SplitType(column.Native)
	t, known := wordType(words)
	switch {
	case t.Kind.IsInteger(), !known && strings.Contains(words, "int"): // SQLite's own rule
		forms = []form{integerForm}
	case t.Kind == model.Float64, t.Kind == model.Decimal:
		forms = []form{floatForm, integerForm}
	case t.Kind == model.Boolean:
		forms = []form{booleanForm}
	case t.Kind == model.Binary:
		forms = []form{blobForm}
	case t.Kind == model.Date:
		forms = []form{dateForm}
	case t.Kind == model.Time:
		forms = []form{timeForm}
	case t.Kind == model.Timestamp:
		forms = []form{
			timestampForm(t.Zone, 6), timestampForm(t.Zone, 9), timestampForm("UTC", 6), timestampForm("UTC", 9),
		}
	case t.Kind == model.String:
	case known: // JSON and UUID, which are text to most writers and bytes to some
		return []form{textForm, blobForm, mixedForm}
	default:
		forms = []form{nullForm, integerForm, floatForm, blobForm}
	}
	return append(forms, textForm, mixedForm)
}

func asIs[T any](value sqldriver.Value) (sqldriver.Value, bool) {
	_, ok := value.(T)
	return value, ok
}

func asFloat(value sqldriver.Value) (sqldriver.Value, bool) {
	const exactUpTo = 1 << 53
	if n, ok := value.(int64); ok {
		return float64(n), -exactUpTo <= n && n <= exactUpTo
	}
	return asIs[float64](value)
}

func asBoolean(value sqldriver.Value) (sqldriver.Value, bool) {
	n, ok := value.(int64)
	return n == 1, ok && (n == 0 || n == 1)
}

func asText(value sqldriver.Value) (sqldriver.Value, bool) {
	s, ok := value.(string)
	return value, ok && utf8.ValidString(s)
}

// likeAnotherClass matches text that looks like asMixed's spelling of a number or a blob.
var likeAnotherClass = regexp.MustCompile(`(?s)^(-?(0|[1-9]\d*)(\.\d+)?(e[+-]\d+)?|-?inf|(text x|x)?'.*')$`)

// asMixed spells a value so that the integer 1, the text '1' and the blob x'31' stay apart.
func asMixed(value sqldriver.Value) (sqldriver.Value, bool) {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10), true
	case float64:
		return textual.SpellFloat(v, 64), true
	case string:
		if !utf8.ValidString(v) {
			return fmt.Sprintf("text x'%x'", v), true
		}
		if likeAnotherClass.MatchString(v) {
			return "'" + v + "'", true
		}
		return value, true
	}
	return fmt.Sprintf("x'%x'", value), true
}

func asDate(value sqldriver.Value) (sqldriver.Value, bool) {
	day, err := time.Parse(time.DateOnly, text(value))
	return day, err == nil
}

func asTime(value sqldriver.Value) (sqldriver.Value, bool) {
	at, zoned, ok := parseTimestamp("1970-01-01 " + text(value))
	return at.UnixNano(), ok && !zoned
}

// timestampForm takes text with at most scale digits of a second. If it has a
// zone, text with no offset is in UTC, as it is to SQLite's functions.
func timestampForm(zone string, scale int) form {
	stored := model.Type{Kind: model.Timestamp, Zone: zone, Scale: scale, HasScale: true}
	return form{stored, func(value sqldriver.Value) (sqldriver.Value, bool) {
		at, zoned, ok := parseTimestamp(text(value))
		fits := at.Nanosecond()%1000 == 0
		if scale > 6 {
			fits = 1678 <= at.Year() && at.Year() < 2262 // the span of 64-bit nanoseconds
		}
		return at, ok && fits && (zone != "" || !zoned)
	}}
}

// parseTimestamp reads YYYY-MM-DD HH:MM[:SS[.fraction]][offset], with a space or a T.
func parseTimestamp(s string) (at time.Time, zoned, ok bool) {
	const clockAt, minutesLong, nanosecondsLong = len("2006-01-02 "), len("15:04"), len("15:04:05.999999999")
	if len(s) < clockAt || s[clockAt-1] != ' ' && s[clockAt-1] != 'T' {
		return at, false, false
	}
	clock, offset := s[clockAt:], "Z"
	if i := strings.IndexAny(clock, "Z+-"); i >= 0 {
		clock, offset, zoned = clock[:i], clock[i:], true
	}
	if len(clock) == minutesLong {
		clock += ":00"
	}
	at, err := time.Parse(time.RFC3339, s[:clockAt-1]+"T"+clock+offset)
	return at.UTC(), zoned, err == nil && len(clock) <= nanosecondsLong
}
