package catalog

import (
	"os"
	"slices"
	"strings"
	"testing"

	"driftline/model/compare"
)

const (
	revisedPair = "source: {path: a.csv}   # old\ntarget:\n    path: b.csv\n\nprimary_keys: [id] # for now\n"
	revisedAll  = "version: 1\nsource: {type: database, uri: 'sqlite://a', table: '*'}\n" +
		"target: {type: database, uri: 'sqlite://b', table: '*'}\n"
)

func TestRevisingAComparisonKeepsEveryOtherByte(t *testing.T) {
	t.Chdir(t.TempDir())
	ignored := compare.Rule{ColumnNames: []string{"no"}, Ignore: true}
	for _, c := range []struct {
		before, after string
		revise        func(*compare.Migration)
	}{
		{revisedPair, strings.Replace(revisedPair, "[id]", "[a, b]", 1), func(m *compare.Migration) {
			m.PrimaryKeys = []string{"a", "b"}
		}},
		{revisedPair, strings.Replace(revisedPair, "primary_keys: [id] # for now", "any_keys: true", 1),
			func(m *compare.Migration) { m.PrimaryKeys, m.AnyKeys = nil, true }},
		{revisedPair, strings.NewReplacer("a.csv", "a.csv, where: id > 1", "b.csv\n", "b.csv\n    where: a = '$${x}'\n").
			Replace(revisedPair), func(m *compare.Migration) { m.Source.Where, m.Target.Where = "id > 1", "a = '${x}'" }},
		{
			revisedPair + "rules:\n- column_names: [fee] # cents\n",
			revisedPair + "rules:\n- column_names: [\"no\"]\n  ignore: true\n- column_names: [fee] # cents\n  ignore: true\n",
			func(m *compare.Migration) {
				m.Rules[0].Ignore = true
				m.Rules = slices.Insert(m.Rules, 0, ignored)
			},
		},
		{revisedAll, revisedAll + "tables:\n  t:\n    no_key: true\n", func(m *compare.Migration) {
			m.Tables = []compare.TableSettings{{Name: "t", NoKey: true}}
		}},
		{
			revisedAll + "tables:\n  t: {no_key: true, source_where: a, target_where: a}\n",
			revisedAll + "tables:\n  t: {primary_keys: [id], where: b}\n",
			func(m *compare.Migration) {
				m.Tables[0] = compare.TableSettings{Name: "t", PrimaryKeys: []string{"id"}, SourceWhere: "b", TargetWhere: "b"}
			},
		},
	} {
		mustDo(t, os.WriteFile("c.yaml", []byte(c.before), 0o666))
		if edit, err := (Project{}).ReviseComparison("c.yaml", c.revise); err != nil || string(edit[0].After) != c.after {
			t.Errorf("got %v and:\n%s\nwant:\n%s", err, edit[0].After, c.after)
		}
	}
}

func TestARevisionThatWouldNotReadBackIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, text := range []string{
		"source: &s {path: a.csv, where: a}\ntarget: *s\nprimary_keys: [id]\n",
		"target: &t {path: a.csv, where: a}\nsource: {<<: *t}\nprimary_keys: [id]\n",
	} {
		mustDo(t, os.WriteFile("c.yaml", []byte(text), 0o666))
		_, err := Project{}.ReviseComparison("c.yaml", func(m *compare.Migration) { m.Source.Where = "" })
		if err == nil || !strings.Contains(err.Error(), "by hand") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
