package console

import (
	"strings"
	"testing"

	"driftline/model"
)

func TestOnlySnowflakeNeedsAReasonForAMissingTable(t *testing.T) {
	const reason = "or the role has no right to it"
	missing := model.Observation{Fault: &model.Fault{Verdict: model.TableMissing, Message: reason}}
	for engine, want := range map[model.Engine]bool{model.Snowflake: true, model.Postgres: false} {
		recording := model.Recording{
			Request: model.Request{Source: model.Source{Connection: model.Connection{Engine: engine}}},
		}
		entry := model.CheckedEntry{
			Entry:      model.Entry{Recordings: []model.Recording{recording}},
			Judgements: []model.Judgement{recording.Judge(missing)},
		}
		var text strings.Builder
		if err := NewSourcesStream(&text).Finish([]model.CheckedEntry{entry}); err != nil ||
			strings.Contains(text.String(), reason) != want {
			t.Errorf("on %s: %s%v", engine, &text, err)
		}
		if got := leafDocument(recording, entry.Judgements[0]).Error; strings.Contains(got, reason) != want {
			t.Errorf("on %s, the JSON's error is %q", engine, got)
		}
	}
}
