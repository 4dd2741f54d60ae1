package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASourceNeverPrintsItsSecrets(t *testing.T) {
	for _, source := range []Source{
		{
			Connection: Connection{Engine: Postgres, Params: map[string]string{"host": "db", "password": "hunter2"}},
			Table:      TableName{"t"},
		},
		{
			Connection: Connection{
				Engine: Postgres,
				Params: map[string]string{"host": "hunter2.db"},
				Hidden: map[string]string{"hunter2": "${T}"},
			},
			Query: "hunter2",
		},
		{
			Connection: Connection{Engine: Files, Hidden: map[string]string{"hunter2": "${T}"}},
			Paths:      []string{"https://lake/hunter2/a.csv"},
		},
		{Connection: Connection{Engine: Files}, Paths: []string{"https://me:hunter2@lake/a.csv?sig=hunter2#hunter2"}},
		{Connection: Connection{Engine: Files}, Paths: []string{"https://me:a/hunter2@lake/a.csv"}},
	} {
		encoded, _ := json.Marshal(Request{Source: source})
		shown := fmt.Sprintf("%v %+v %#v %s %s",
			source, source, source, encoded, source.Redact("GET "+strings.Join(source.Paths, "")))
		if public := source.Public(); strings.Contains(shown+public.Key(), "hunter2") ||
			public.String() != source.String() {
			t.Errorf("the secret shows in %s", shown)
		}
	}
}

func TestRedactFindsEncodedSecrets(t *testing.T) {
	connection := Connection{Params: map[string]string{"password": `p@ss "w`, "user": "ana"}}
	got := connection.Redact(`ana p@ss "w p%40ss%20%22w p%40ss+%22w "p@ss \"w"`)
	if want := `ana *** *** *** "***"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTableNamesSurviveSpelling(t *testing.T) {
	segments := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(`aB ."*#`)), 1, 6, -1), 1, 3)
	rapid.Check(t, func(t *rapid.T) {
		want := TableName(segments.Draw(t, "segments"))
		if got, err := ParseTableName(want.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s became %q, %v", want, got, err)
		}
	})
	for _, bad := range []string{"", "a.", ".a", `"a`, `a"b"`, "a.b.c.d"} {
		if name, err := ParseTableName(bad); err == nil {
			t.Errorf("%q read as %q", bad, name)
		}
	}
}
