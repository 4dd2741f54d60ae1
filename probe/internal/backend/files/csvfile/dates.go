package csvfile

import (
	"bytes"
	"math"
	"strings"
	"time"
)

type timeLayout struct {
	layout string
	kind   kind
	traits traits
}

// timeLayouts lists what try_parse_dates reads. Go takes a fraction after any seconds.
func timeLayouts() []timeLayout {
	layouts := []timeLayout{{"15:04:05", clock, 0}, {"15:04", clock, 0}}
	for _, day := range []timeLayout{{"2006-1-2", date, 0}, {"2-1-2006", date, dayFirst}} {
		for _, mark := range []string{"-", "/", "."} {
			written := strings.ReplaceAll(day.layout, "-", mark)
			layouts = append(layouts, timeLayout{written, date, day.traits})
			for _, hour := range []string{" 15:04:05", "T15:04:05", " 15:04", "T15:04"} {
				layouts = append(layouts, timeLayout{written + hour, timestamp, day.traits})
				for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
					layouts = append(layouts, timeLayout{written + hour + zone, zoned, day.traits})
				}
			}
		}
	}
	return layouts
}

// parseTime tries the layouts in turn, and moves the one that fits to the front.
func parseTime(cell []byte, layouts []timeLayout) (time.Time, kind, traits) {
	if len(cell) < len("1:00") || cell[0] < '0' || cell[0] > '9' {
		return time.Time{}, text, 0
	}
	for i, l := range layouts {
		moment, err := time.Parse(l.layout, string(cell))
		if err != nil {
			continue
		}
		layouts[0], layouts[i] = l, layouts[0]
		if isFinerThanNanoseconds(cell) {
			break
		}
		if moment.Nanosecond()%1000 != 0 {
			l.traits |= nanoseconds
		}
		if l.kind != clock &&
			(moment.Before(time.Unix(0, -math.MaxInt64)) || moment.After(time.Unix(0, math.MaxInt64-1))) {
			l.traits |= farOff
		}
		if moment.Day() > 12 {
			l.traits |= surelyDay
		}
		return moment, l.kind, l.traits
	}
	return time.Time{}, text, 0
}

// isFinerThanNanoseconds reports whether a time has digits that Go's parser would drop.
func isFinerThanNanoseconds(cell []byte) bool {
	const kept = 9
	fraction, _, _ := takeDigits(cell[bytes.LastIndexAny(cell, ".,")+1:], 0)
	return len(bytes.TrimRight(fraction, "0")) > kept
}

// ticks is the stored form of a time in a column with these facts.
func (f *facts) ticks(moment time.Time) int64 {
	switch {
	case f.kind == clock:
		return int64(moment.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))
	case f.has(nanoseconds):
		return moment.UnixNano()
	}
	return moment.UnixMicro()
}
