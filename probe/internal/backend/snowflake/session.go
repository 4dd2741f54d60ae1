package snowflake

import (
	"context"
	"fmt"
	"regexp"
	"sync"
	"time"

	client "github.com/snowflakedb/gosnowflake/v2"

	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// A session is one person's sign-in, which all of the process's connections as that person share. The client's
// own way to ask only once keeps a token on disk, and works only if the account allows that.
type session struct {
	tokens
	// turn is held while signing in, and guards the three fields below it.
	turn      chan struct{}
	isOpen    bool
	refusal   error
	refusedAt time.Time

	mu      sync.Mutex
	place   place // the zero value while it is not known
	running int   // how many statements rely on place
	changed chan struct{}
}

// A place is what a session's statements run under.
type place struct {
	role, warehouse, database, schema string
	isKnown                           bool
}

func placeOf(config client.Config) place {
	return place{config.Role, config.Warehouse, config.Database, config.Schema, true}
}

var sessions sync.Map

// sessionOf finds the session that a connection can use. No statement goes back to a user's default role, warehouse
// or database, so connections share a session only if they leave out the same ones.
func sessionOf(c client.Config) *session {
	scope := c.OauthScope
	if c.Authenticator == client.AuthTypeOAuthAuthorizationCode { // whose token is for one role
		scope += " " + c.Role
	}
	if c.Database == "" { // USE DATABASE is also what resets the schema
		scope += " " + c.Schema
	}
	key := fmt.Sprintf("%q %d %v %v", []string{
		c.Protocol, c.Host, c.Region, c.Account, c.User, c.Password, c.OauthClientID, c.OauthAuthorizationURL, scope,
	}, c.Port, []any{c.Authenticator, c.OktaURL}, []bool{c.Role == "", c.Warehouse == "", c.Database == ""})
	shared, _ := sessions.LoadOrStore(key, &session{turn: make(chan struct{}, 1), changed: make(chan struct{})})
	return shared.(*session)
}

// refusalLasts keeps a run from asking again for each of its connections, or locking an account with one bad password.
const refusalLasts = 30 * time.Second

// open makes sure that the session is alive, with ping, and has the person sign in if it is not.
func (s *session) open(ctx context.Context, config client.Config, account string, ping func() error) error {
	over := driver.Wait(ctx, "") // whoever has the turn has a timeout of their own
	select {
	case s.turn <- struct{}{}:
		over()
		defer func() { <-s.turn }()
	case <-ctx.Done():
		over()
		return ctx.Err()
	}
	if s.isOpen {
		if err := ping(); !isSessionOver(err) {
			return err
		}
	}
	if time.Since(s.refusedAt) < refusalLasts {
		return s.refusal
	}
	err := askPerson(ctx, config, account)
	s.isOpen = err == nil
	switch {
	case err == nil:
		s.update(func() { s.place = placeOf(config) })
	case ctx.Err() != nil || numberOf(err) == noSuchDefault || numberOf(err) == noSuchRole:
		// Another connection may fare better.
	case usesBrowser(config) || isSignInError(err):
		s.refusal, s.refusedAt = err, time.Now()
	}
	return err
}

func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

// enter holds the session at a place until leave is called. Statements at one place run together,
// and the session moves, through run, only once none is running.
func (s *session) enter(ctx context.Context, want place, run func(statement string) error) (leave func(), _ error) {
	leave = func() { s.update(func() { s.running-- }) }
	for {
		s.mu.Lock()
		isThere, isFree, changed := s.place == want, s.running == 0, s.changed
		if isThere || isFree {
			s.running++
		}
		if isFree && !isThere {
			s.place = place{}
		}
		s.mu.Unlock()
		switch {
		case isThere:
			return leave, nil
		case isFree:
			if err := want.moveTo(run); err != nil {
				leave()
				return nil, err
			}
			s.update(func() { s.place = want })
			return leave, nil
		}
		over := driver.Wait(ctx, "")
		select {
		case <-changed:
		case <-ctx.Done():
		}
		if over(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

func (p place) moveTo(run func(statement string) error) error {
	for _, use := range [][2]string{
		{"ROLE", p.role}, {"WAREHOUSE", p.warehouse}, {"DATABASE", p.database}, {"SCHEMA", p.schema},
	} {
		if use[1] == "" {
			continue
		}
		if err := run("USE " + use[0] + " " + identifier(use[1])); err != nil {
			return err
		}
	}
	return nil
}

// identifier spells a name as a sign-in reads it: in capitals, unless it is in quotes or needs them.
func identifier(name string) string {
	if regexp.MustCompile(`^(?:[A-Za-z_][\w$]*|"(?:[^"]|"")+")$`).MatchString(name) {
		return name
	}
	return sqldb.Quote(name)
}

// tokens is a [client.TokenAccessor], through which each connection sees the others' renewals.
type tokens struct {
	renewing, reading sync.Mutex
	token, master     string
	id                int64
}

func (t *tokens) Lock() error {
	t.renewing.Lock()
	return nil
}

func (t *tokens) Unlock() { t.renewing.Unlock() }

func (t *tokens) GetTokens() (token, master string, id int64) {
	t.reading.Lock()
	defer t.reading.Unlock()
	return t.token, t.master, t.id
}

func (t *tokens) SetTokens(token, master string, id int64) {
	t.reading.Lock()
	defer t.reading.Unlock()
	t.token, t.master, t.id = token, master, id
}
