package app

import (
	"driftline/model/compare"
	"driftline/probe"
)

// A NamedComparison is a comparison that no file configures, such as one table of a migration.
type NamedComparison struct {
	Name    string
	Config  compare.Config
	Options probe.CompareOptions
	// Err says why a table could not be paired or keyed. It is listed, and never run.
	Err error
}
