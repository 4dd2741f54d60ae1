package excelfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// A cellKind is a set of the things that a cell can hold.
type cellKind uint16

const (
	boolean cellKind = 1 << iota
	whole
	fraction
	date
	clock
	moment
	duration
	text
	gapWord // text such as NULL or n/a, which beside numbers is no value
	failure // a formula's error, or one that was never worked out
)

// A cell with no kind is empty. A time is in number as milliseconds since 1970, or since midnight.
type cell struct {
	kind   cellKind
	number float64
	text   string // for a number, its digits if a float may not hold them
	// isRounded marks a time that was finer than a millisecond.
	isRounded bool
}

func textCell(value string) cell {
	switch strings.TrimSpace(value) {
	case "", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None", "<NA>", "#N/A":
		return cell{kind: gapWord, text: value}
	}
	return cell{kind: text, text: value}
}

const millisPerDay = 24 * 60 * 60 * 1000

// numberCell reads a number by what its format says it is.
func numberCell(value float64, format cellKind, is1904 bool) cell {
	millis := math.Round(value * millisPerDay)
	const floatNoise = 0.01 // of a millisecond: what a date loses when it is written to 15 digits
	isRounded := math.Abs(value*millisPerDay-millis) > floatNoise
	const lastDay, falseLeapDay = 2_958_465, 60 // 31 December 9999, and the 29 February 1900 that Excel counts
	switch {
	case format == duration:
		return cell{kind: duration, number: millis, isRounded: isRounded}
	case format == 0 || value < 0 || value >= lastDay+1 || !is1904 && math.Floor(value) == falseLeapDay:
		if value == math.Trunc(value) && math.Abs(value) < 1<<63 {
			return cell{kind: whole, number: value}
		}
		return cell{kind: fraction, number: value}
	case format == clock && millis < millisPerDay:
		return cell{kind: clock, number: millis, isRounded: isRounded}
	case is1904:
		millis += 1462 * millisPerDay
	case value < falseLeapDay:
		millis += millisPerDay
	}
	c := momentCell(millis - 25_569*millisPerDay)
	c.isRounded = isRounded
	return c
}

func momentCell(millis float64) cell {
	if math.Mod(millis, millisPerDay) == 0 {
		return cell{kind: date, number: millis}
	}
	return cell{kind: moment, number: millis}
}

func (c cell) time() time.Time { return time.UnixMilli(int64(c.number)).UTC() }

func (c cell) String() string {
	switch c.kind {
	case boolean:
		return strconv.FormatBool(c.number != 0)
	case whole, fraction:
		if c.text == "" {
			return strconv.FormatFloat(c.number, 'f', -1, 64)
		}
	case date, moment:
		return c.time().Format("2006-01-02 15:04:05.999")
	case clock:
		return c.time().Format("15:04:05.999")
	case duration:
		return (time.Duration(c.number) * time.Millisecond).String()
	}
	return c.text
}

// kindOfFormat says whether a number format shows a moment, a clock or a duration.
func kindOfFormat(id int, code string) cellKind {
	switch {
	case code != "":
	case id == 46:
		return duration
	case id >= 18 && id <= 21, id == 45, id == 47:
		return clock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return moment
	}
	code, _, _ = strings.Cut(strings.ToLower(regexp.MustCompile(`"[^"]*"|[\\_*].`).ReplaceAllString(code, "")), ";")
	if regexp.MustCompile(`\[(h+|m+|s+)\]`).MatchString(code) {
		return duration
	}
	switch code = regexp.MustCompile(`\[[^\]]*\]|general`).ReplaceAllString(code, ""); {
	case strings.ContainsAny(code, "yd"):
		return moment
	case strings.ContainsAny(code, "hs"):
		return clock
	case strings.Contains(code, "m"):
		return moment
	}
	return 0
}

// richText is a string that may come in runs. Its phonetic hints are left out.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (r richText) String() string { return unescape(r.Plain + strings.Join(r.Runs, "")) }

// unescape undoes _x000D_, by which Excel writes what XML cannot hold.
func unescape(escaped string) string {
	const size = len("_x000D_")
	if !strings.Contains(escaped, "_x") {
		return escaped
	}
	var units []uint16
	for runes := []rune(escaped); len(runes) > 0; runes = runes[1:] {
		if len(runes) >= size && runes[0] == '_' && runes[1] == 'x' && runes[size-1] == '_' {
			if unit, err := strconv.ParseUint(string(runes[2:size-1]), 16, 16); err == nil {
				units = append(units, uint16(unit))
				runes = runes[size-1:]
				continue
			}
		}
		units = utf16.AppendRune(units, runes[0])
	}
	return decodeUTF16(units)
}

// decodeUTF16 keeps half of a surrogate pair as its escape, since as U+FFFD it would equal any other.
func decodeUTF16(units []uint16) string {
	var text strings.Builder
	for _, r := range utf16.Decode(units) {
		if r == utf8.RuneError && units[0] != utf8.RuneError {
			fmt.Fprintf(&text, "_x%04X_", units[0])
		} else {
			text.WriteRune(r)
		}
		units = units[utf16.RuneLen(r):]
	}
	return text.String()
}
