package csvfile

import (
	"slices"
	"sync"

	"driftline/probe/internal/backend/files/spool"
	"driftline/probe/internal/embedded"
)

// shared gathers what the lines that both files have show of the columns, and spools their keys.
type shared struct {
	// start has only the facts that both sides began with, so that neither learns of the other's own rows.
	start *Table
	forms []form
	from  *body
	keys  []int

	parsers sync.Pool

	mu    sync.Mutex
	facts []facts
	tally tally
	spool *spool.Writer
}

func newShared(source *Table, target *twin, keys []int, keysPath string) (_ *shared, err error) {
	s := &shared{start: target.clone(), forms: target.forms(), from: target.body, keys: keys}
	for i, other := range source.facts {
		f := &s.start.facts[i]
		f.traits, f.whole, f.scale = f.traits&other.traits, min(f.whole, other.whole), min(f.scale, other.scale)
		s.from.places = append(s.from.places, i)
	}
	if !slices.Equal(s.forms, s.start.forms()) {
		return nil, embedded.ErrUnlike
	}
	s.facts, s.tally.columns = slices.Clone(s.start.facts), make([]columnTally, len(s.forms))
	s.parsers.New = func() any {
		p := s.start.newParser(false)
		p.point = s.from.point
		p.keepOnly(keys)
		return p
	}
	if len(keys) > 0 {
		s.spool, err = spool.Create(keysPath, pick(physicalTypes(s.forms), keys))
	}
	return s, err
}

func pick[T any](all []T, positions []int) (some []T) {
	for _, i := range positions {
		some = append(some, all[i])
	}
	return some
}

// add parses the lines that are not kept. That may change their text.
func (s *shared) add(batch *lines, kept []bool) error {
	p := s.parsers.Get().(*parser)
	defer s.parsers.Put(p)
	for i := range p.values {
		p.values[i].Reset()
	}
	records, isClean, rows := embedded.VectorOf(batch.records, nil), s.from.isClean(batch.text), 0
	for row, isKept := range kept {
		if isKept {
			continue
		}
		if err := p.takeFields(s.from, &batch.dialect, records.Bytes(row), 0, isClean); err != nil {
			return errOddLine
		}
		p.addRow(s.from.places, rows)
		rows++
	}
	return s.commit(p, rows)
}

func (s *shared) commit(p *parser, rows int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.add(p.tally)
	p.tally.cutRows = 0
	clear(p.tally.columns)
	for i := range s.facts {
		s.facts[i].merge(p.columns[i].facts)
		if s.facts[i].form() != s.forms[i] {
			return errWidened
		}
	}
	if s.spool == nil {
		return nil
	}
	return s.spool.WriteGroup(pick(p.values, s.keys), rows)
}

func (s *shared) close() (err error) {
	if s.spool != nil {
		err, s.spool = s.spool.Close(), nil
	}
	return err
}
