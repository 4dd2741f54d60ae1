package reportfile

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/model/report"
)

// reportWith puts text in every place that a user fills.
func reportWith(text string) report.Report {
	value := &compare.Value{Text: text, IsText: true}
	recording := model.Recording{
		Name:   text,
		Schema: model.Schema{{Name: text, Type: model.Type{Kind: model.Unknown, Name: text}}},
	}
	return report.Report{
		Sources: []report.Catalog{{Path: text, Entries: []model.CheckedEntry{{
			Entry:      model.Entry{Name: text, File: text, Recordings: []model.Recording{recording}},
			Judgements: []model.Judgement{recording.Judge(model.Observation{})},
		}}}},
		Contracts: []report.Contracts{
			{Path: text, Report: contract.Report{Problems: []contract.Problem{{Message: text}}}},
		},
		Rows: []report.Comparison{{
			Path: text, Source: text, Target: text, TopColumns: 5,
			Summary: &compare.Summary{
				Changed: 1,
				Keys:    []string{text},
				Columns: []compare.ColumnSummary{{Name: text, Mismatches: 1}},
				Ignored: []string{text},
			},
			Rows: []compare.Row{
				{
					Kind:  compare.Changed,
					Key:   []compare.Value{*value},
					Cells: []compare.Cell{{Column: text, Source: value, Target: value, Differs: true}},
				},
			},
		}},
	}
}

// outsideCode removes the code spans and fenced blocks of Markdown.
func outsideCode(markdown string) (rest string) {
	ticks := regexp.MustCompile("`+")
	open, from := "", 0
	for _, at := range ticks.FindAllStringIndex(markdown, -1) {
		run := markdown[at[0]:at[1]]
		if open == "" {
			open, rest = run, rest+markdown[from:at[0]]
		} else if run == open {
			open, from = "", at[1]
		}
	}
	return rest + markdown[from:]
}

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"`", "```", "\n", "\r", "|", `\`, "<script>", "-->", "]]>", "::error::", "%0A", ",", "\x1b", "\x00", "\xff",
		`"`, " ", "@all",
	})
	plain := reportWith("x")
	plainPage, _ := HTML(plain, 9)
	rapid.Check(t, func(t *rapid.T) {
		r := reportWith(strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), ""))
		if got, want := outsideCode(string(Markdown(r, 9))), outsideCode(string(Markdown(plain, 9))); got != want {
			t.Fatalf("Markdown outside code is\n%s", got)
		}
		if page, err := HTML(r, 9); err != nil ||
			strings.Count(string(page), "<") != strings.Count(string(plainPage), "<") {
			t.Fatalf("the page has other tags: %v", err)
		}
		var suites junitSuite
		if text, _ := JUnit(r); xml.Unmarshal(text, &suites) != nil || suites.Tests != 3 {
			t.Fatalf("JUnit does not parse:\n%s", text)
		}
		commands := regexp.MustCompile(`\A(::(error|warning|notice) (file=[^,:\pC]*,)?title=[^,:\pC]*::\PC*\n){4}\z`)
		if lines := Annotations(r, ""); !commands.Match(lines) {
			t.Fatalf("annotations are\n%s", lines)
		}
	})
}

func TestMarkdownFitsInAComment(t *testing.T) {
	whole := reportWith(strings.Repeat("long", 500))
	whole.Rows[0].Summary.Columns[0].Mismatches = 9999
	for range 12 {
		whole.Sources = append(whole.Sources, whole.Sources...)
		whole.Rows[0].Rows = append(whole.Rows[0].Rows, whole.Rows[0].Rows...)
	}
	for closing, r := range map[string]report.Report{
		"more items left out":     whole,
		"of 9,999 changed values": {Rows: whole.Rows},
	} {
		if text := string(Markdown(r, 9999)); len(text) > markdownBudget || !strings.Contains(text, closing) ||
			!strings.HasSuffix(text, "-->\n") {
			t.Errorf("%d bytes, ending %s", len(text), text[len(text)-300:])
		}
	}
}

func TestMarkdownShowsTheStartOfAnEntryOfManyTables(t *testing.T) {
	r := report.Report{Sources: reportWith("orders").Sources}
	entry := &r.Sources[0].Entries[0]
	entry.Recordings = slices.Repeat(entry.Recordings, 5000)
	entry.Judgements = slices.Repeat(entry.Judgements, 5000)
	if text := string(Markdown(r, 0)); len(text) > markdownBudget || !strings.Contains(text, "- column orders") ||
		!strings.Contains(text, " more lines\n```") {
		t.Errorf("%d bytes, starting %.300s", len(text), text)
	}
}

func TestMetricsTakeTheEnvironmentsAttributes(t *testing.T) {
	r := report.Report{Rows: reportWith("ours").Rows}
	t.Setenv("OTEL_SERVICE_NAME", "nightly")
	for list, wantTeam := range map[string]bool{
		"team=data%20eng, veridelta.config.path=theirs": true,
		"team=data%20eng,oops":                          false,
	} {
		t.Setenv("OTEL_RESOURCE_ATTRIBUTES", list)
		line, _ := Metrics(r, "1")
		if text := string(line); strings.Contains(text, "data eng") != wantTeam || strings.Contains(text, "theirs") ||
			!strings.Contains(text, "nightly") {
			t.Errorf("with %s: %s", list, text)
		}
	}
}

func TestSendPostsOnceAndShowsNoSecret(t *testing.T) {
	received := make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- fmt.Sprint(r.URL.Path, " ", r.Header.Get("Content-Type"), " ", r.Header.Get("Authorization"), " ",
			string(body))
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/v1/metrics", http.StatusTemporaryRedirect)
		case "/silent":
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL+"/")
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20hunter2")
	for _, c := range []struct{ variable, value, path, failure string }{
		{"PROTOCOL", "http/json", "/v1/metrics", ""},
		{"METRICS_ENDPOINT", server.URL + "/moved?token=hunter2", "/moved", "307"},
		{"METRICS_ENDPOINT", server.URL + "/silent?token=hunter2", "/silent", "deadline exceeded"},
		{"METRICS_ENDPOINT", "hunter2", "", "must be an http"},
		{"PROTOCOL", "grpc", "", "must be http/json"},
		{"METRICS_HEADERS", "hunter2", "", "name=value"},
	} {
		t.Run(c.failure, func(t *testing.T) {
			t.Setenv("OTEL_EXPORTER_OTLP_"+c.variable, c.value)
			if c.path == "/silent" {
				t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "500")
			}
			collector, err := CollectorFromEnvironment()
			if err == nil {
				err = collector.Send(t.Context(), []byte("{}\n"))
			}
			if message := fmt.Sprint(err); (err == nil) != (c.failure == "") || !strings.Contains(message, c.failure) ||
				strings.Contains(message, "hunter2") {
				t.Fatalf("got %v", err)
			}
			if c.path != "" {
				if got := <-received; got != c.path+" application/json Bearer hunter2 {}" {
					t.Errorf("the collector got %s", got)
				}
			}
			if len(received) > 0 {
				t.Errorf("a further request: %s", <-received)
			}
		})
	}
}
