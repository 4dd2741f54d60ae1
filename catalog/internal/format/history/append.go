package history

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"driftline/model"
)

// A sighting is one source as one sweep saw it.
type sighting struct {
	model.Observation
	source      model.Source
	key, schema hash
}

// Append notes what a sweep saw. An unchanged schema only updates its last-seen
// time, so the file grows only on change. A probe that got no answer is not logged.
func (l Log) Append(ctx context.Context, reqs []model.Request, seen []model.Observation) error {
	names := newNamer()
	var sightings []*sighting
	noted := make(map[hash]bool, len(reqs))
	for i, observation := range seen {
		if fault := observation.Fault; fault != nil && fault.Verdict != model.TableMissing {
			continue
		}
		if key := names.key(reqs[i]); !noted[key] && !reqs[i].AllTables {
			noted[key] = true
			sightings = append(sightings, &sighting{
				Observation: observation,
				source:      reqs[i].Source,
				key:         key,
				schema:      schemaHash(observation),
			})
		}
	}
	if len(sightings) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o700); err != nil {
		return l.withAdvice(err)
	}
	return l.use(ctx, "rwc", func(s *session) error {
		if !s.empty {
			// A time is rewritten in place and no page moves, so this need not wait for the disk.
			err := s.write("OFF", func() (err error) {
				sightings, err = s.extend(sightings)
				return err
			})
			if err != nil || len(sightings) == 0 {
				return err
			}
		}
		return s.write("NORMAL", func() error { return s.addChanges(sightings, names) })
	})
}

// keyList spells keys for json_each, so that any number of them takes one statement.
func keyList(keys []hash) string {
	spelled := make([]string, len(keys))
	for i, key := range keys {
		spelled[i] = hex.EncodeToString(key[:])
	}
	list, _ := json.Marshal(spelled)
	return string(list)
}

// extend updates the last-seen time of each unchanged source, and returns the changed ones.
func (s *session) extend(sightings []*sighting) (changed []*sighting, err error) {
	keys := make([]hash, len(sightings))
	for i, seen := range sightings {
		keys[i] = seen.key
	}
	var (
		at           int
		id, lastSeen int64
		schema       []byte
	)
	settled := make([]bool, len(sightings))
	periodsAt := map[int64][]int64{}
	now := time.Now().UnixMilli()
	err = s.each(`SELECT asked.key, p.id, p.schema, p.last_seen FROM json_each(?) asked
		CROSS JOIN sources s ON s.key = unhex(asked.value) CROSS JOIN periods p ON p.id = s.latest`,
		[]any{keyList(keys)}, []any{&at, &id, &schema, &lastSeen}, func() error {
			seenAt := sightings[at].At.UnixMilli()
			if settled[at] = slices.Equal(schema, sightings[at].schema[:]); settled[at] {
				periodsAt[seenAt] = append(periodsAt[seenAt], id)
			} else {
				settled[at] = seenAt < lastSeen && lastSeen <= now // a run that probed later got here first
			}
			return nil
		})
	for seenAt, periods := range periodsAt {
		list, _ := json.Marshal(periods)
		if err == nil {
			_, err = s.ExecContext(s.ctx, "UPDATE periods SET last_seen = ?1 WHERE id IN (SELECT value FROM "+
				"json_each(?2)) AND last_seen < ?1", seenAt, string(list))
		}
	}
	for i, seen := range sightings {
		if !settled[i] {
			changed = append(changed, seen)
		}
	}
	return changed, err
}

// addChanges looks again at what another run may have written since the last transaction.
func (s *session) addChanges(sightings []*sighting, names namer) error {
	err := s.checkFormat()
	if err == nil && s.empty {
		err = s.create()
	} else if err == nil {
		sightings, err = s.extend(sightings)
	}
	if err != nil {
		return err
	}
	var schemas, periods, sources [][]any
	var id int64
	err = s.QueryRowContext(s.ctx, "SELECT coalesce(max(id), 0) FROM periods").Scan(&id)
	stored := map[hash]bool{}
	for _, seen := range sightings {
		id++
		if !stored[seen.schema] {
			columns, failure := json.Marshal(seen.Schema)
			stored[seen.schema], err = true, errors.Join(err, failure)
			schemas = append(schemas, []any{
				seen.schema[:], sql.NullString{String: string(columns), Valid: seen.Fault == nil},
			})
		}
		periods = append(periods, []any{id, seen.key[:], seen.schema[:], seen.At.UnixMilli()})
		sources = append(sources, []any{seen.key[:], names.name(seen.source), id})
	}
	return errors.Join(err,
		s.insert("INSERT OR IGNORE INTO schemas VALUES (?, ?)", schemas),
		s.insert("INSERT INTO periods VALUES (?1, ?2, ?3, ?4, ?4)", periods),
		s.insert("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", sources))
}

func (s *session) insert(statement string, rows [][]any) error {
	prepared, err := s.PrepareContext(s.ctx, statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, row := range rows {
		if _, err := prepared.Exec(row...); err != nil {
			return err
		}
	}
	return nil
}
