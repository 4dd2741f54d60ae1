package saved

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/report"
	"driftline/ui/internal/output/console"
)

// A catalogItem is one catalog in the document of `check`. It converts both ways.
type catalogItem struct {
	Path           string                     `json:"path"`
	State          *string                    `json:"state"`
	ExitCode       int                        `json:"exit_code"`
	UncheckedCount int                        `json:"unchecked_count"`
	Entries        console.Members[entryItem] `json:"entries"`
	Error          string                     `json:"error,omitempty" jsonschema:"Why the catalog would not open."`
	DBT            bool                       `json:"dbt,omitempty" jsonschema:"Whether the path is a dbt_project.yml."`
	Notes          []string                   `json:"notes,omitempty" jsonschema:"What bears on every entry, such as an artifact that is out of date."`
}

// An entryItem has the keys of [console.EntryJSON], and the detail that the explorer needs.
type entryItem struct {
	State     *string                 `json:"state"`
	ExitCode  int                     `json:"exit_code"`
	Error     string                  `json:"error,omitempty"`
	Leaves    []leafItem              `json:"leaves"`
	Unchecked []console.UncheckedJSON `json:"unchecked"`
	Bundled   console.Members[int]    `json:"bundled"`
	Pinned    int                     `json:"pinned"`
	Detail    *entryDetail            `json:"detail,omitempty"`
}

type leafItem struct {
	console.LeafJSON
	Detail *leafDetail `json:"detail,omitempty"`
}

type entryDetail struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	File    string   `json:"file"`
}

// A leafDetail says where a source is, with no credential, and what its entry needs of it.
type leafDetail struct {
	Engine        model.Engine   `json:"engine"`
	Server        string         `json:"server,omitempty"`
	Database      string         `json:"database,omitempty"`
	Table         []string       `json:"table,omitempty"`
	IsQuery       bool           `json:"is_query,omitempty"`
	Paths         []string       `json:"paths,omitempty"`
	Format        model.Format   `json:"format,omitempty"`
	Line          int            `json:"line,omitempty"`
	ColumnLines   []int          `json:"column_lines,omitempty" jsonschema:"Where the entry declares each recorded column of a changed source."`
	Uses          []string       `json:"uses,omitempty"`
	UsesKnown     bool           `json:"uses_known" jsonschema:"False if the entry may need columns besides those in uses."`
	Missing       string         `json:"missing,omitempty" jsonschema:"What the back end said of a missing table."`
	History       model.Timeline `json:"history,omitempty" jsonschema:"What was seen of a drifted source. The newest period has no last_seen, as it lasts until the report."`
	Impacts       []model.Impact `json:"impacts,omitempty" jsonschema:"Each change of a dbt table, with the models, tests and exposures that it reaches."`
	WhyUnrecorded string         `json:"why_unrecorded,omitempty" jsonschema:"Why there is no recorded schema to compare with."`
}

func catalogItemOf(catalog report.Catalog) catalogItem {
	doc := console.SourcesDocument(catalog.Entries)
	item := catalogItem{
		Path: catalog.Path, State: doc.State, ExitCode: doc.ExitCode, UncheckedCount: doc.UncheckedCount,
		Error: catalog.Error, DBT: catalog.DBT, Notes: catalog.Notes,
	}
	if catalog.Error != "" {
		item.State = new(string(model.Unreadable))
		item.ExitCode = model.Unreadable.ExitCode()
	}
	for i, named := range doc.Entries {
		entry := entryItemOf(named.Value, catalog.Entries[i])
		item.Entries = append(item.Entries, console.Member[entryItem]{Key: named.Key, Value: entry})
	}
	return item
}

func entryItemOf(doc console.EntryJSON, entry model.CheckedEntry) entryItem {
	item := entryItem{
		State: doc.State, ExitCode: doc.ExitCode, Error: doc.Error, Leaves: make([]leafItem, len(doc.Leaves)),
		Unchecked: doc.Unchecked, Bundled: doc.Bundled, Pinned: doc.Pinned,
		Detail: &entryDetail{entry.ID, entry.Aliases, entry.File},
	}
	for i, source := range entry.Unchecked {
		item.Unchecked[i].Reason = source.Reason
	}
	for i, recording := range entry.Recordings {
		item.Leaves[i].LeafJSON = doc.Leaves[i]
		addDetail(&item.Leaves[i], recording, entry.Judgements[i])
	}
	return item
}

func addDetail(leaf *leafItem, recording model.Recording, judgement model.Judgement) {
	source := recording.Request.Source.Public()
	leaf.Detail = &leafDetail{
		Engine: source.Connection.Engine, Server: source.Connection.Server(),
		Database: source.Connection.Params["database"],
		Table:    source.Table, IsQuery: source.Query != "", Paths: source.Paths, Format: source.Format,
		Line: recording.Line, Uses: recording.Uses, UsesKnown: recording.UsesKnown,
		Impacts: judgement.Impacts, WhyUnrecorded: recording.WhyUnrecorded,
	}
	if judgement.Verdict == model.Changed {
		leaf.Detail.ColumnLines = recording.ColumnLines
	}
	if judgement.Verdict == model.TableMissing {
		leaf.Detail.Missing = judgement.Live.Fault.Error()
	}
	if n := len(judgement.History); n > 0 {
		leaf.Detail.History = slices.Clone(judgement.History)
		leaf.Detail.History[n-1].Last = time.Time{}
	}
	respell(leaf.Recorded, recording.Schema)
	respell(leaf.Live, judgement.Live.Schema)
}

// respell quotes the odd names of struct fields, which xorq's spelling leaves ambiguous.
func respell(types *console.Members[string], schema model.Schema) {
	for i := 0; types != nil && i < len(*types); i++ {
		spelling, _ := schema[i].Type.MarshalText()
		(*types)[i].Value = string(spelling)
	}
}

func (item catalogItem) catalog(at time.Time) (report.Catalog, error) {
	catalog := report.Catalog{Path: item.Path, Error: item.Error, DBT: item.DBT, Notes: item.Notes}
	for _, named := range item.Entries {
		doc := named.Value
		detail := cmp.Or(doc.Detail, &entryDetail{ID: named.Key})
		entry := model.CheckedEntry{Entry: model.Entry{
			Name: named.Key, ID: detail.ID, Aliases: detail.Aliases, File: detail.File,
			Pinned: doc.Pinned, Fault: faultFrom(model.Unreadable, doc.Error),
		}}
		for _, source := range doc.Unchecked {
			entry.Unchecked = append(entry.Unchecked, model.UncheckedSource(source))
		}
		for _, bundle := range doc.Bundled {
			entry.Bundled = append(entry.Bundled, model.BundleCount{Label: bundle.Key, Count: bundle.Value})
		}
		for _, leaf := range doc.Leaves {
			recording, judgement, err := leaf.judged(at)
			if err != nil {
				return report.Catalog{}, err
			}
			entry.Recordings = append(entry.Recordings, recording)
			entry.Judgements = append(entry.Judgements, judgement)
		}
		catalog.Entries = append(catalog.Entries, entry)
	}
	return catalog, nil
}

func (leaf leafItem) judged(at time.Time) (recording model.Recording, judgement model.Judgement, err error) {
	detail := cmp.Or(leaf.Detail, &leafDetail{})
	recording = model.Recording{
		Kind:          leaf.Kind,
		Name:          leaf.Name,
		Line:          detail.Line,
		ColumnLines:   detail.ColumnLines,
		Uses:          detail.Uses,
		UsesKnown:     detail.UsesKnown,
		WhyUnrecorded: detail.WhyUnrecorded,
	}
	recording.Request.Source = model.Source{
		Connection: model.Connection{
			Engine: detail.Engine,
			Params: map[string]string{"host": detail.Server, "database": detail.Database},
		},
		Table: detail.Table, Paths: detail.Paths, Format: detail.Format,
	}
	if detail.IsQuery {
		recording.Request.Source.Query = leaf.Name // its text may hold a secret, and is not saved
	}
	recording.Declarations = leaf.RecordedDeclarations
	live := model.Observation{At: at, Declarations: leaf.LiveDeclarations}
	if recording.Schema, err = schemaFrom(leaf.Recorded); err == nil {
		live.Schema, err = schemaFrom(leaf.Live)
	}
	if leaf.Live == nil {
		live.Fault = faultFrom(model.Unreachable.Worse(model.Verdict(*cmp.Or(leaf.State, new("")))),
			cmp.Or(leaf.Error, detail.Missing, "Error: not read"))
	}
	if leaf.Live == nil && leaf.State != nil && *leaf.State == string(model.Unrecorded) {
		recording.MayBeAbsent, live.Fault.Verdict = true, model.TableMissing
	}
	judgement = recording.Judge(live)
	judgement.Impacts = detail.Impacts
	if err == nil && leaf.State != nil && *leaf.State != string(judgement.Verdict) {
		err = fmt.Errorf("the columns of %s do not give its state, %s; were the file's keys sorted?",
			leaf.Name, *leaf.State)
	}
	judgement.History = detail.History
	if len(detail.History) > 0 {
		detail.History[len(detail.History)-1].Last = at
	}
	return recording, judgement, err
}

func schemaFrom(types *console.Members[string]) (schema model.Schema, _ error) {
	for _, column := range *cmp.Or(types, &console.Members[string]{}) {
		t, err := model.ParseType(column.Value)
		if err != nil {
			return nil, err
		}
		schema = append(schema, model.Column{Name: column.Key, Type: t})
	}
	return schema, nil
}

// faultFrom reads back what [model.Fault.Error] spelled.
func faultFrom(verdict model.Verdict, text string) *model.Fault {
	if text == "" {
		return nil
	}
	class, message, _ := strings.Cut(text, ": ")
	return &model.Fault{Verdict: verdict, Class: class, Message: message}
}
