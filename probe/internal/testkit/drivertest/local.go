package drivertest

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/driver/guard"
)

// localFile is a file on this machine that holds the plain table.
func (s *suite) localFile() string {
	source := s.plain().source
	if len(source.Paths) > 0 {
		return source.Paths[0]
	}
	return source.Connection.File()
}

// readings are the ways to read the plain table.
func (s *suite) readings(t *testing.T) map[string]func(context.Context) error {
	source := s.plain().source
	return map[string]func(context.Context) error{
		"schema": func(ctx context.Context) error {
			conn, err := s.Open(ctx, source.Connection)
			if err != nil {
				return err
			}
			defer conn.Close()
			return conn.Schemas(ctx, []model.Request{{Source: source}})[0].Err
		},
		"rows": func(ctx context.Context) error {
			_, err := attach(ctx, t, s.Open, driver.AttachRequest{Source: source})
			return err
		},
	}
}

func (s *suite) confinement(t *testing.T) {
	for name, read := range s.readings(t) {
		if err := read(confine.To(t.Context(), t.TempDir())); err == nil || !strings.Contains(err.Error(), "outside") {
			t.Errorf("reading the %s outside the allowed folder gives %v", name, err)
		}
		if err := read(confine.To(t.Context(), filepath.Dir(s.localFile()))); err != nil {
			t.Errorf("reading the %s inside the allowed folder: %v", name, err)
		}
	}
}

func (s *suite) guarded(t *testing.T) {
	for name, read := range s.readings(t) {
		ctx := guard.Start(t.Context())
		if err := read(ctx); err != nil {
			t.Fatal(err)
		}
		if guard.Check(ctx, []string{s.localFile()}) == nil {
			t.Errorf("after reading the %s, an output may replace %s", name, s.localFile())
		}
	}
}
