package history

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"driftline/model"
	"driftline/model/contract"
)

// keptSamples is how many of one rule's measures are kept: the latest.
const keptSamples = 500

// measuresTable is what version 2 added. A rule is known by a digest, and has only the number that was measured.
const measuresTable = `
	CREATE TABLE measures (
		source BLOB NOT NULL,
		rule   TEXT NOT NULL,
		at     INTEGER NOT NULL,
		value  REAL NOT NULL,
		PRIMARY KEY (source, rule, at)
	) WITHOUT ROWID`

// create makes an empty file one of version 1. It stays one until it has
// a measure to hold, so that an older driftline can go on using it.
func (s *session) create() error {
	_, err := s.ExecContext(s.ctx, fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = 1",
		tables, applicationID))
	return err
}

// migrate brings the file to this version, inside a transaction.
func (s *session) migrate() error {
	err := s.checkFormat() // again, now that no other run can write
	if err == nil && s.empty {
		err = s.create()
	}
	if err != nil || s.version == version {
		return err
	}
	_, err = s.ExecContext(s.ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", measuresTable, version))
	return err
}

// AppendMeasures notes the number of each rule that has one. There is a list of rules for each source.
func (l Log) AppendMeasures(ctx context.Context, at time.Time, sources []model.Source, rules [][]contract.Rule) error {
	names := newNamer()
	var samples, series [][]any
	for i, source := range sources {
		key := names.key(model.Request{Source: source})
		for _, rule := range rules[i] {
			if rule.Value != nil {
				samples = append(samples, []any{key[:], rule.ID, at.UnixMilli(), *rule.Value})
				series = append(series, []any{key[:], rule.ID, keptSamples})
			}
		}
	}
	if len(samples) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o700); err != nil {
		return l.withAdvice(err)
	}
	return l.use(ctx, "rwc", func(s *session) error {
		return s.write("NORMAL", func() error {
			if err := s.migrate(); err != nil {
				return err
			}
			if err := s.insert("INSERT OR REPLACE INTO measures VALUES (?, ?, ?, ?)", samples); err != nil {
				return err
			}
			return s.insert(`DELETE FROM measures WHERE source = ?1 AND rule = ?2 AND at <=
				(SELECT at FROM measures WHERE source = ?1 AND rule = ?2 ORDER BY at DESC LIMIT 1 OFFSET ?3)`, series)
		})
	})
}

// Measures returns what has been measured of each source, by the ID of the rule and oldest first.
func (l Log) Measures(ctx context.Context, sources []model.Source) ([]map[string][]contract.Sample, error) {
	names := newNamer()
	keys, found := make([]hash, len(sources)), make([]map[string][]contract.Sample, len(sources))
	for i, source := range sources {
		keys[i], found[i] = names.key(model.Request{Source: source}), map[string][]contract.Sample{}
	}
	var (
		i     int
		rule  string
		at    int64
		value float64
	)
	return found, l.read(ctx, func(s *session) error {
		if s.version < 2 {
			return nil
		}
		return s.each(`SELECT asked.key, m.rule, m.at, m.value FROM json_each(?) asked
			CROSS JOIN measures m ON m.source = unhex(asked.value) ORDER BY m.at`,
			[]any{keyList(keys)}, []any{&i, &rule, &at, &value}, func() error {
				found[i][rule] = append(found[i][rule], contract.Sample{At: time.UnixMilli(at).UTC(), Value: value})
				return nil
			})
	})
}
