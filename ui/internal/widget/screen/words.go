package screen

import (
	"fmt"
	"time"

	"charm.land/bubbles/v2/spinner"
	"github.com/dustin/go-humanize"

	"driftline/themes"
)

// Number spells a count with its thousands apart, as in 1,550.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Age spells a duration in its largest unit, as in 4s, 2h or 3d.
func Age(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 24*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// Moment spells a time in now's zone, as in "today 10:00".
func Moment(at, now time.Time) string {
	at = at.In(now.Location())
	switch at.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return at.Format("today 15:04")
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return at.Format("yesterday 15:04")
	}
	return at.Format("2006-01-02 15:04")
}

// Spinner returns the frame of a spinner at this time.
func Spinner(now time.Time) Line {
	frames := spinner.MiniDot.Frames
	return Glyph(themes.Focus, frames[int(now.UnixMilli()/100)%len(frames)])
}
