package compare

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // a result must not depend on the machine's having a zone database
)

// Location returns the zone that a timezone setting or a timestamp's type
// names: an IANA name, "utc", or an offset such as "+02:00".
func Location(zone string) (*time.Location, error) {
	if seconds, ok := zoneOffset(zone); ok {
		return time.FixedZone(zone, seconds), nil
	}
	location, err := time.LoadLocation(canonicalZone(zone))
	if err != nil || zone == "Local" {
		return nil, fmt.Errorf("%q is not a time zone; write one such as Europe/Oslo, UTC or +02:00", zone)
	}
	return location, nil
}

// canonicalZone gives the spellings of one zone one name.
func canonicalZone(zone string) string {
	seconds, isOffset := zoneOffset(zone)
	switch {
	case strings.EqualFold(zone, "utc"), isOffset && seconds == 0:
		return "UTC"
	case isOffset && seconds%3600 == 0 && seconds >= -12*3600 && seconds <= 14*3600:
		return fmt.Sprintf("Etc/GMT%+d", -seconds/3600)
	}
	return zone
}

func zoneOffset(zone string) (seconds int, ok bool) {
	parsed, err := time.Parse("-07:00", zone)
	_, seconds = parsed.Zone()
	return seconds, err == nil
}
