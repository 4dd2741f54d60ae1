package delta

import (
	"cmp"
	"slices"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

// PlacePartitionTimes respells each instant that a file is partitioned by on the UTC clock. Newer writers mark it as
// UTC. Older ones give their own clock and not its zone, so without a zone this returns the columns that it guessed at.
func PlacePartitionTimes(s lake.Snapshot, zone *time.Location) (guessed []string) {
	const layout = "2006-01-02 15:04:05.999999"
	for _, field := range s.Fields {
		if field.Type.Kind != model.Timestamp || field.Type.Zone == "" {
			continue
		}
		for _, file := range s.Files {
			text := file.Constants[field.Name]
			if text == nil {
				continue
			}
			instant, err := time.Parse(time.RFC3339Nano, *text)
			if err != nil {
				if instant, err = time.ParseInLocation(layout, *text, cmp.Or(zone, time.UTC)); zone == nil {
					guessed = append(guessed, field.Name)
				}
			}
			if err == nil { // otherwise the engine reads it, or says why not
				file.Constants[field.Name] = new(instant.UTC().Format(layout))
			}
		}
	}
	return slices.Compact(guessed)
}
