package drivertest

import (
	"context"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/testnet"
)

func (s *suite) schemas(t *testing.T) {
	var reqs []model.Request
	for _, table := range s.tables {
		reqs = append(reqs, model.Request{Source: table.source})
	}
	for i, answer := range Answers(t, s.Open, reqs...) {
		if answer.Err != nil {
			t.Errorf("%s: %v", s.tables[i].Name, answer.Err)
			continue
		}
		s.tables[i].checkSchema(t, answer.Schema)
		CheckRecordable(t, answer.Schema)
	}
}

func (table stored) checkSchema(t *testing.T, schema model.Schema) {
	t.Helper()
	if !slices.Equal(schema.Names(), table.Columns[:]) {
		t.Errorf("%s has columns %q, want %q", table.Name, schema.Names(), table.Columns)
		return
	}
	// A text file with no rows cannot show its types.
	if len(table.Rows) > 0 && (!schema[0].Type.Kind.IsNumeric() || schema[1].Type.Kind != model.String ||
		schema[2].Type.Kind != model.Float64) {
		t.Errorf("%s is %s, want an integer, text and a float", table.Name, schema)
	}
}

// absent names a table that was never created.
func (s *suite) absent() model.Source {
	source := s.plain().source
	if len(source.Paths) > 0 {
		folder, file := path.Split(source.Paths[0])
		source.Paths = []string{folder + "absent_" + file}
	} else {
		source.Table = append(slices.Clone(source.Table[:len(source.Table)-1]), "absent")
	}
	return source
}

func (s *suite) missing(t *testing.T) {
	answers := Answers(t, s.Open, model.Request{Source: s.absent()}, model.Request{Source: s.plain().source})
	CheckFault(t, answers[0].Err, model.TableMissing, "absent")
	if answers[1].Err != nil {
		t.Errorf("a missing table spoiled its neighbour: %v", answers[1].Err)
	}
	if _, err := Read(t, s.Open, s.absent()); err == nil {
		t.Error("a missing table has rows")
	}
}

func (s *suite) listing(t *testing.T) {
	lister, ok := Connect(t, s.Open, s.plain().source.Connection).(driver.Lister)
	if !ok {
		return
	}
	listed, err := lister.Tables(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if !slices.IsSortedFunc(listed, func(a, b model.Table) int { return slices.Compare(a.Name, b.Name) }) {
		t.Error("the tables are not sorted by name")
	}
	for _, table := range s.tables {
		name := table.source.Table[len(table.source.Table)-1]
		at := slices.IndexFunc(listed, func(l model.Table) bool { return l.Name[len(l.Name)-1] == name })
		if at < 0 {
			t.Errorf("%s is not listed", name)
			continue
		}
		table.checkSchema(t, listed[at].Schema)
		table.source.Table = listed[at].Name
		if probed := Schema(t, s.Open, table.source, model.OwnReading); !probed.Equal(listed[at].Schema) {
			t.Errorf("%s is listed as %s but probed as %s", name, listed[at].Schema, probed)
		}
	}
}

func (s *suite) refusingServer(t *testing.T) { s.checkUnreachable(t, testnet.Closed(t)) }
func (s *suite) silentServer(t *testing.T)   { s.checkUnreachable(t, testnet.Silent(t).Address) }

// checkUnreachable would hang, and so fail, if the driver ignored its deadline.
func (s *suite) checkUnreachable(t *testing.T, address string) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	source := s.plain().source
	source.Connection = s.At(address)
	conn, err := s.Open(ctx, source.Connection)
	if err == nil {
		defer conn.Close()
		err = conn.Schemas(ctx, []model.Request{{Source: source}})[0].Err
	}
	CheckFault(t, err, model.Unreachable, "")
	if message := driver.FaultOf(err, source).Message; strings.Contains(message, Secret[:7]) {
		t.Errorf("the secret is in %q", message)
	}
}
