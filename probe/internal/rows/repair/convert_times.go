package repair

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

func (c converter) instant(v value, to model.Type) (value, error) {
	instant, isInstant := textual.ReadInstant(v.text, c.meaning.Notation)
	switch {
	case !isInstant:
		return v, errUnfit
	case instant.Infinite != 0:
		word := map[int]string{-1: "-infinity", 1: "infinity"}[instant.Infinite]
		return fitsIf(text(word), c.engine == model.Postgres || c.engine == model.DuckDB)
	}
	at := instant.Time
	if v.kind == model.String && !instant.HasOffset && to.Zone != "" && c.meaning.Zone != "" {
		zone, _ := compare.Location(c.meaning.Zone)
		at = textual.AssumeZone(at, zone).UTC()
	}
	clock := at.Format("15:04:05.999999999")
	isExact := keepsFraction(to, clock)
	if to.Kind == model.Date {
		isExact = clock == "00:00:00"
	}
	return fitsIf(text(c.spellInstant(at, to)), isExact && c.spans(at, to))
}

// keepsFraction reports whether a type has room for the digits after a clock's seconds.
func keepsFraction(t model.Type, clock string) bool {
	_, fraction, _ := strings.Cut(clock, ".")
	if !t.HasScale {
		t.Scale = 6
	}
	return len(strings.TrimRight(fraction, "0")) <= t.Scale
}

// spans reports whether an instant is within the range of a type.
func (c converter) spans(at time.Time, t model.Type) bool {
	year := at.Year()
	switch {
	case c.engine == model.MySQL && t.Zone != "":
		return at.Unix() >= 1 && at.Unix() <= math.MaxInt32
	case c.engine == model.MySQL, c.engine == model.SQLite:
		return year >= 1 && year <= 9999
	case c.engine == model.Postgres:
		return year > -4713
	case t.Scale > 6:
		return time.Unix(0, at.UnixNano()).Equal(at)
	}
	return true
}

func (c converter) spellInstant(at time.Time, t model.Type) string {
	year, era := at.Year(), ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	date, clock := fmt.Sprintf("%04d", year)+at.Format("-01-02"), ""
	if t.Kind == model.Timestamp {
		clock = at.Format(" 15:04:05.999999999")
	}
	if t.Zone != "" && c.engine != model.MySQL { // which has the session's zone
		clock += "+00:00"
	}
	if c.engine == model.DuckDB && era != "" {
		return date + " (BC)" + clock
	}
	return date + clock + era
}

// length converts to a time of day or an interval.
func (c converter) length(v value, to model.Type) (value, error) {
	if v.kind == model.Interval && to.Kind == model.Interval { // as written, so that a day stays a day
		return fitsIf(text(v.text), keepsFraction(to, v.text))
	}
	length, isLength := textual.ReadLength(v.text)
	if !isLength {
		return v, errUnfit
	}
	clock := length.String()
	if to.Kind == model.Interval {
		return fitsIf(text(clock), keepsFraction(to, clock))
	}
	written, _, _ := strings.Cut(clock, ":")
	hours, err := strconv.Atoi(written)
	isInRange := clock[0] != '-' && hours < 24 || clock == "24:00:00"
	if c.engine == model.MySQL {
		isInRange = max(hours, -hours) <= 838
	}
	return fitsIf(text(clock), err == nil && isInRange && keepsFraction(to, clock))
}
