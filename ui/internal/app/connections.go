package app

import (
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/contract"
	"driftline/probe"
	"driftline/ui/internal/output/plain"
)

// A ConnectionTest is one connection to test through one of its sources, and then how that went.
type ConnectionTest struct {
	Source model.Source
	// InSchema narrows the choice of a table, if Source names none.
	InSchema string
	// Path is the file that names the source, if one does.
	Path string
	// Steps hold a failure from the start if the source could not be made out.
	Steps []probe.Step
}

// Failure is the step that failed, or nil.
func (t ConnectionTest) Failure() *probe.Step {
	if at := slices.IndexFunc(t.Steps, func(s probe.Step) bool { return s.Outcome == probe.StepFailed }); at >= 0 {
		return &t.Steps[at]
	}
	return nil
}

// Name is the source as the command line would name it, or else its file.
func (t ConnectionTest) Name() string {
	switch source := t.Source; {
	case source.Connection.Engine == "":
		return t.Path
	case source.Name() == "":
		return source.Connection.String()
	}
	return t.Source.String()
}

func unreadableTest(source model.Source, path string, err error) ConnectionTest {
	step := probe.Step{Name: "settings", Outcome: probe.StepFailed, Detail: source.Redact(plain.Message(err))}
	return ConnectionTest{Source: source, Path: path, Steps: []probe.Step{step}}
}

// TestOfRecording is the test of the connection through which an entry reads one source.
func TestOfRecording(recording model.Recording, path string) ConnectionTest {
	if recording.Fault != nil {
		return unreadableTest(recording.Request.Source, path, recording.Fault)
	}
	return ConnectionTest{Source: recording.Request.Source, InSchema: recording.Request.InSchema, Path: path}
}

// TestOfLocator also takes a database with no #table. With an error, the test has already failed.
func TestOfLocator(text string) (ConnectionTest, error) {
	locator, err := catalog.ParseLocator(text)
	if err != nil {
		var notADatabase error
		if locator, notADatabase = catalog.ParseLocator(text + "#*"); notADatabase != nil {
			return unreadableTest(model.Source{}, "", err), err
		}
	}
	return ConnectionTest{Source: locator.Source(), InSchema: locator.Schema()}, nil
}

// ConnectionsOf finds each connection that a project's files name, with the first source on it.
func ConnectionsOf(ctx context.Context, project catalog.Project) []ConnectionTest {
	var tests []ConnectionTest
	addEntries := func(path string, cat *catalog.Catalog) {
		for _, entry := range LoadEntries(ctx, cat, cat.Names()) {
			if entry.Fault != nil {
				tests = append(tests, unreadableTest(model.Source{}, entry.File, entry.Fault))
			}
			for _, recording := range entry.Recordings {
				if !recording.MayBeAbsent {
					tests = append(tests, TestOfRecording(recording, path))
				}
			}
		}
	}
	for _, path := range project.Catalogs {
		if cat, err := catalog.Open(path); err != nil {
			tests = append(tests, unreadableTest(model.Source{}, path, err))
		} else {
			addEntries(path, cat)
		}
	}
	for _, path := range project.DBT {
		if d, err := project.OpenDBT(path); err != nil {
			tests = append(tests, unreadableTest(model.Source{}, path, err))
		} else {
			addEntries(path, d.Catalog())
		}
	}
	for _, path := range project.Contracts {
		tests = append(tests, contractConnections(project, path)...)
	}
	for _, path := range project.ODCS {
		tests = append(tests, dataContractConnections(project, path)...)
	}
	for _, path := range project.Comparisons {
		tests = append(tests, comparisonConnections(project, path)...)
	}
	return oneForEachConnection(tests)
}

func oneForEachConnection(tests []ConnectionTest) []ConnectionTest {
	seen := map[string]bool{}
	return slices.DeleteFunc(tests, func(t ConnectionTest) bool {
		key := t.Source.Connection.Key()
		if t.Steps != nil {
			key = t.Steps[0].Detail
		} else if t.Source.Connection.Engine == model.Files && t.Source.Connection.Server() == "" {
			key = t.Source.Name() // files on this machine share no connection
		}
		wasSeen := seen[key]
		seen[key] = true
		return wasSeen
	})
}

func contractConnections(project catalog.Project, path string) (tests []ConnectionTest) {
	file, err := project.LoadContracts(path)
	if err != nil {
		return []ConnectionTest{unreadableTest(model.Source{}, path, err)}
	}
	add := func(source model.Source, err error) {
		if err != nil {
			tests = append(tests, unreadableTest(source, path, err))
		} else if source.Connection.Engine.Traits().BlockType != "" { // or driftline never opens it
			tests = append(tests, ConnectionTest{Source: source, Path: path})
		}
	}
	declared := file.Project()
	for _, name := range slices.Sorted(maps.Keys(declared.Targets)) {
		target := declared.Targets[name]
		source := model.Source{Connection: target.Connection}
		if target.Warehouse == contract.Parquet {
			source.Paths = []string{target.Path}
		}
		add(source, target.Err)
	}
	for _, source := range declared.Sources {
		live := source.Live
		live.Format = "" // its folder holds many tables
		add(live, source.Err)
	}
	return tests
}

func dataContractConnections(project catalog.Project, path string) (tests []ConnectionTest) {
	file, err := project.LoadODCS(path)
	if err != nil {
		return []ConnectionTest{unreadableTest(model.Source{}, path, err)}
	}
	for _, object := range file.Contract().Objects {
		if len(object.Places) > 0 {
			tests = append(tests, ConnectionTest{Source: object.Places[0], Path: path})
		}
	}
	return tests
}

func comparisonConnections(project catalog.Project, path string) []ConnectionTest {
	file, err := project.ReadComparison(path)
	if err != nil {
		return []ConnectionTest{unreadableTest(model.Source{}, path, err)}
	}
	tests := []ConnectionTest{{Source: file.Config.Source, Path: path}, {Source: file.Config.Target, Path: path}}
	if migration := file.Migration; migration != nil {
		tests[0].InSchema, tests[1].InSchema = migration.SourceSchema, migration.TargetSchema
	}
	return tests
}

// TestConnections runs some tests, a few at a time, and returns them with their steps. The only error is that of ctx.
func (a *App) TestConnections(ctx context.Context, tests []ConnectionTest) ([]ConnectionTest, error) {
	const atOnce = 4
	tests = slices.Clone(tests)
	var running errgroup.Group
	running.SetLimit(atOnce)
	for i := range tests {
		if test := &tests[i]; test.Steps == nil {
			running.Go(func() (err error) {
				test.Steps, err = a.prober.TestConnection(ctx, test.Source, test.InSchema)
				return err
			})
		}
	}
	return tests, running.Wait()
}
