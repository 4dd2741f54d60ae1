package textual

import "time"

type field int

const (
	year field = iota
	century
	shortYear
	month
	day
	dayOfYear
	isoYear
	isoWeek
	sundayWeek
	mondayWeek
	weekday // from Sunday
	hour
	shortHour
	afternoon
	minute
	second
	nanosecond
	offsetSeconds
	epoch
	fieldCount
)

// A reading holds the fields that a text has given so far.
type reading struct {
	values [fieldCount]int
	has    [fieldCount]bool
}

// set reports whether value agrees with what the field holds already.
func (r *reading) set(f field, value int) bool {
	agrees := !r.has[f] || r.values[f] == value
	r.values[f], r.has[f] = value, true
	return agrees
}

func (r *reading) or(f field, otherwise int) int {
	if r.has[f] {
		return r.values[f]
	}
	return otherwise
}

func (r *reading) instant() (time.Time, bool) {
	v := &r.values
	if r.has[epoch] {
		return time.Unix(int64(v[epoch]), int64(v[nanosecond])).UTC(), true
	}
	date, ok := r.date()
	if r.has[shortHour] {
		ok = r.set(hour, v[shortHour]%12+12*v[afternoon]) && ok
	}
	seconds := v[hour]*3600 + v[minute]*60 + v[second] - v[offsetSeconds]
	return date.Add(time.Duration(seconds)*time.Second + time.Duration(v[nanosecond])), ok
}

// date builds a day from some of the fields, and checks the others against it.
func (r *reading) date() (time.Time, bool) {
	v, y := &r.values, 1
	if r.has[shortYear] {
		y = v[shortYear] + 100*r.or(century, 20-v[shortYear]/70)
	}
	y = r.or(year, y)
	on := func(y, m, d int) time.Time { return time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC) }
	fromMonday := func(d int) int { return (d + 6) % 7 }

	date := on(y, r.or(month, 1), r.or(day, 1))
	switch {
	case r.has[day]:
	case r.has[dayOfYear]:
		date = on(y, 1, v[dayOfYear])
	case r.has[isoYear] && r.has[isoWeek] && r.has[weekday]:
		fourth := on(v[isoYear], 1, 4)
		date = fourth.AddDate(0, 0, 7*(v[isoWeek]-1)+fromMonday(v[weekday])-fromMonday(int(fourth.Weekday())))
		y = r.or(year, date.Year())
	case r.has[sundayWeek] && r.has[weekday]:
		date = on(y, 1, 1+(7-int(on(y, 1, 1).Weekday()))%7+7*(v[sundayWeek]-1)+v[weekday])
	case r.has[mondayWeek] && r.has[weekday]:
		date = on(y, 1, 1+(7-fromMonday(int(on(y, 1, 1).Weekday())))%7+7*(v[mondayWeek]-1)+fromMonday(v[weekday]))
	}

	gotYear, gotMonth, gotDay := date.Date()
	ok := gotYear == y && r.set(month, int(gotMonth)) && r.set(day, gotDay) && r.set(shortYear, gotYear%100) &&
		r.set(century, gotYear/100)
	if r.has[weekday] || r.has[dayOfYear] || r.has[isoWeek] || r.has[sundayWeek] || r.has[mondayWeek] {
		weekYear, week := date.ISOWeek()
		nth, dayOfWeek := date.YearDay(), int(date.Weekday())
		ok = ok && r.set(weekday, dayOfWeek) && r.set(dayOfYear, nth) && r.set(isoYear, weekYear) &&
			r.set(isoWeek, week) &&
			r.set(sundayWeek, (nth+6-dayOfWeek)/7) && r.set(mondayWeek, (nth+6-fromMonday(dayOfWeek))/7)
	}
	return date, ok
}
