package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/checkup"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/guard"
)

// An Outcome is how a [Step] ended.
type Outcome string

// The outcomes.
const (
	StepPassed Outcome = "ok"
	StepFailed Outcome = "failed"
	// StepWarned is a failure that the source can be read in spite of.
	StepWarned Outcome = "warning"
	// StepSkipped did not apply, or came after a failure.
	StepSkipped Outcome = "skipped"
)

// A Step is one thing that [Prober.TestConnection] tried. It holds no secret.
type Step struct {
	// Name is settings, resolve, connect, TLS, sign in, open, list, describe, read a row or known rows.
	Name    string
	Outcome Outcome
	// Class is that of a [model.Fault], if there was one.
	Class string
	// Detail says what was found, or the cause of a failure and what to do about it.
	Detail string
}

// The names of the steps.
const (
	stepSettings, stepResolve, stepConnect, stepTLS = "settings", "resolve", "connect", "TLS"
	stepSignIn, stepOpen, stepList, stepDescribe    = "sign in", "open", "list", "describe"
	stepRead, stepKnownRows                         = "read a row", "known rows"
)

// TestConnection goes through each step that reading a source takes, with the source's own driver, and stops at the
// first that fails. Each has the timeout to itself. If a database's source has no table and no query, the first
// table is tried: of inSchema, if that is set. The only error is that of ctx.
func (p *Prober) TestConnection(ctx context.Context, source model.Source, inSchema string) ([]Step, error) {
	guard.Protect(ctx, source)
	t := &connectionTest{Prober: p, source: source, inSchema: inSchema}
	t.source.Where = "" // a row that passes it may take a whole scan to find
	t.run(ctx)
	if t.conn != nil && !t.isStuck {
		_ = t.conn.Close() // nothing was written, so nothing is lost
	}
	for _, name := range t.plan() {
		if !slices.ContainsFunc(t.steps, func(step Step) bool { return step.Name == name }) {
			t.skip(name, "")
		}
	}
	t.warnOfIgnoredOptions()
	slices.SortStableFunc(t.steps, func(a, b Step) int {
		return slices.Index(t.plan(), a.Name) - slices.Index(t.plan(), b.Name)
	})
	return t.steps, ctx.Err()
}

type connectionTest struct {
	*Prober
	source   model.Source
	inSchema string

	tracer checkup.Tracer
	conn   driver.Conn
	// isStuck is set once a step has timed out, and may still be using conn.
	isStuck bool
	steps   []Step
}

func (t *connectionTest) isRemote() bool { return t.source.Connection.Server() != "" }
func (t *connectionTest) isFiles() bool  { return t.source.Connection.Engine == model.Files }

// isFolder is true of a folder into which tables load, whose format is not known.
func (t *connectionTest) isFolder() bool { return t.isFiles() && t.source.Format == "" }

// plan names the steps that apply to the source.
func (t *connectionTest) plan() (names []string) {
	switch {
	case t.isRemote():
		names = []string{stepSettings, stepResolve, stepConnect, stepTLS, stepSignIn}
	case !t.isFiles():
		names = []string{stepOpen}
	}
	switch {
	case t.isFolder():
		return append(names, stepList)
	case t.isFiles():
		return append(names, stepDescribe, stepRead)
	}
	names = append(names, stepList, stepDescribe, stepRead)
	if traits := t.source.Connection.Engine.Traits(); t.isRemote() && (traits.CanPushDown || traits.CanDigest) {
		names = append(names, stepKnownRows)
	}
	return names
}

func (t *connectionTest) run(ctx context.Context) {
	traced := t.tracer.Follow(ctx)
	var err error
	t.conn, err = withDeadline(traced, t.timeout, func(ctx context.Context) (driver.Conn, error) {
		return t.open(ctx, t.source.Connection)
	})
	if t.isFiles() {
		t.runOnFiles(traced, err)
		return
	}
	isUnheard := err == nil && t.isRemote() && t.tracer.Route(nil).Leg == checkup.NotStarted
	if !isUnheard {
		traced = ctx // the route is known, and later connections must not change it
	}
	var tables []model.Table
	var listErr error
	if err == nil {
		tables, listErr = t.tables(traced)
	}
	if isUnheard && listErr != nil && // some catalogs are opened with no request, so the listing was the first
		(t.tracer.Route(listErr).Leg != checkup.Arrived || isRefusedSignIn(driver.FaultOf(listErr, t.source))) {
		err = listErr
	}
	if t.isRemote() {
		t.noteRoute(err, stepSignIn)
	} else {
		t.note(stepOpen, "read-only", err)
	}
	if err == nil && t.noteList(tables, listErr) && t.try(ctx, stepDescribe, t.describeTable) &&
		t.try(ctx, stepRead, t.readRow) && slices.Contains(t.plan(), stepKnownRows) {
		t.tryKnownRows(ctx)
	}
}

// runOnFiles learns of the way to a store from its first requests, since opening one makes none.
func (t *connectionTest) runOnFiles(ctx context.Context, err error) {
	first, work := stepDescribe, t.describeFiles
	if t.isFolder() {
		first, work = stepList, t.listFolder
	}
	var detail string
	if err == nil {
		detail, err = withDeadline(ctx, t.timeout, work)
	}
	if t.isRemote() {
		t.noteRoute(err, first)
	}
	if !t.isRemote() || err == nil {
		t.note(first, detail, err)
	}
	if err == nil && !t.isFolder() {
		t.try(ctx, stepRead, t.readRow)
	}
}

// noteRoute notes the steps up to signing in. An error that none of them explains is put down to the step otherwise.
func (t *connectionTest) noteRoute(err error, otherwise string) {
	route := t.tracer.Route(err)
	isRefusal := err != nil && isRefusedSignIn(driver.FaultOf(err, t.source))
	legs := []struct{ name, detail string }{
		checkup.NotStarted: {stepSettings, ""},
		checkup.Resolve:    {stepResolve, route.Host},
		checkup.Connect:    {stepConnect, route.Address},
		checkup.Secure:     {stepTLS, route.TLS},
	}
	for leg, step := range legs {
		switch isHere := err != nil && route.Leg == checkup.Leg(leg); {
		case isHere && isRefusal && route.Leg == checkup.NotStarted: // as when a login on this machine has expired
			t.note(stepSettings, "", nil)
			t.note(stepSignIn, "", err)
			return
		case isHere:
			t.note(step.name, "", err)
			return
		case step.name == stepTLS && route.TLS == "" && route.Address != "":
			t.skip(stepTLS, "the connection is not encrypted")
		default:
			t.note(step.name, step.detail, nil)
		}
	}
	switch {
	case err == nil || isRefusal || otherwise == stepSignIn:
		t.note(stepSignIn, "", err)
	default:
		t.skip(stepSignIn, "a store checks credentials with each request")
		t.note(otherwise, "", err)
	}
}

// isRefusedSignIn also knows the stores' codes for bad credentials, whose status is that of a missing right.
func isRefusedSignIn(fault *model.Fault) bool {
	const codes = `answered 401|SignatureDoesNotMatch|InvalidAccessKeyId|ExpiredToken|InvalidToken|AuthenticationFailed`
	return fault.Class == "AuthenticationError" || regexp.MustCompile(codes).MatchString(fault.Message)
}

// note adds a step that has passed, unless there is an error.
func (t *connectionTest) note(name, detail string, err error) {
	step := Step{Name: name, Outcome: StepPassed, Detail: t.source.Redact(detail)}
	if err != nil {
		fault := driver.FaultOf(err, t.source)
		step.Outcome, step.Class, step.Detail = StepFailed, fault.Class, fault.Message
		t.isStuck = fault.Class == "TimeoutError" || errors.Is(err, context.Canceled)
	}
	t.steps = append(t.steps, step)
}

func (t *connectionTest) warnOfIgnoredOptions() {
	notes := files.IgnoredOptions(t.source.Connection)
	at := slices.IndexFunc(t.steps, func(s Step) bool { return s.Name == stepSettings && s.Outcome == StepPassed })
	if at >= 0 && notes != nil {
		t.steps[at].Outcome, t.steps[at].Detail = StepWarned, t.source.Redact(strings.Join(notes, "; "))
	}
}

func (t *connectionTest) skip(name, why string) {
	t.steps = append(t.steps, Step{Name: name, Outcome: StepSkipped, Detail: why})
}

// try runs a step, and reports whether it passed.
func (t *connectionTest) try(ctx context.Context, name string, work func(context.Context) (string, error)) bool {
	detail, err := withDeadline(ctx, t.timeout, work)
	t.note(name, detail, err)
	return err == nil
}

// noteList reports whether there is a table to go on with. One that is named can be read without the right to list.
func (t *connectionTest) noteList(tables []model.Table, err error) bool {
	isNamed := len(t.source.Table) > 0 || t.source.Query != ""
	if err == nil && len(tables) == 0 {
		err = fmt.Errorf("no table can be seen in %s; check the name and its letter case, and the user's rights",
			cmp.Or(t.inSchema, "the database"))
	}
	t.note(stepList, count(len(tables), "table"), err)
	if err != nil && isNamed && !t.isStuck {
		step := &t.steps[len(t.steps)-1]
		step.Outcome, step.Detail = StepWarned, step.Detail+" (only #* needs this)"
		return true
	}
	if err == nil && !isNamed {
		t.source.Table = tables[max(0, slices.IndexFunc(tables, func(table model.Table) bool {
			return table.InDefaultSchema && table.Kind != model.View
		}))].Name
	}
	return err == nil
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
