package xorqread

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"driftline/model"
)

var integerBits = map[model.Kind]int{
	model.Int8: 8, model.Int16: 16, model.Int32: 32, model.Int64: 64,
	model.Uint8: 8, model.Uint16: 16, model.Uint32: 32, model.Uint64: 64,
}

// The ISO spellings, which every engine behind xorq reads. Go takes a fraction after any seconds.
var timeLayouts = map[model.Kind][]string{
	model.Date: {time.DateOnly},
	model.Time: {time.TimeOnly, "15:04"},
	model.Timestamp: {
		time.DateOnly, time.DateTime, "2006-01-02 15:04",
		"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07",
	},
}

// readsAs reports whether a cell is a value of a declared type.
func readsAs(cell string, t model.Type) bool {
	text := trimBlanks(cell)
	switch {
	case t.Kind == model.String || t.Kind == model.Binary:
		return cell != "" || !t.NotNull
	case isGap(cell):
		return !t.NotNull
	case t.Kind.IsInteger():
		return fitsInteger(text, t.Kind)
	case t.Kind.IsFloat():
		return isFloat(text)
	}
	switch t.Kind {
	case model.Boolean:
		return isBoolean(text) || text == "0" || text == "1"
	case model.Decimal:
		return fitsDecimal(text, t)
	case model.UUID:
		return uuid.Validate(text) == nil
	case model.JSON, model.JSONB:
		return json.Valid([]byte(text))
	case model.INET:
		address, _, _ := strings.Cut(text, "/")
		_, err := netip.ParseAddr(address)
		return err == nil
	}
	return slices.ContainsFunc(timeLayouts[t.Kind], func(layout string) bool {
		_, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
		return err == nil
	})
}

func fitsInteger(text string, kind model.Kind) bool {
	_, err := strconv.ParseInt(text, 10, integerBits[kind])
	if strings.HasPrefix(string(kind), "u") {
		_, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, integerBits[kind])
	}
	return err == nil
}

func fitsDecimal(text string, t model.Type) bool {
	digits, _ := cutSign(text)
	whole, fraction, _ := strings.Cut(digits, ".")
	if !allDigits(whole + fraction) {
		return false
	}
	return t.Precision == 0 ||
		len(strings.TrimLeft(whole, "0")) <= t.Precision-t.Scale && len(strings.TrimRight(fraction, "0")) <= t.Scale
}
