// Package pushdowntest checks that a server's pushdown gives the local result, or a refusal that names the rule.
package pushdowntest

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/rowtest"
)

// A Server is a place to make tables in.
type Server struct {
	// TypeName names the column type for t, or gives "" if the server has none.
	TypeName func(t model.Type) string
	// Create makes a table. Its columns are SQL, as in "id bigint". A value is nil, or text
	// such as 1.50, NaN, -Infinity, true, [1,NULL] or 2031-01-05 08:15:00.250, which is in UTC.
	// It returns the table, and a query for all of its rows.
	Create func(t *testing.T, name string, columns []string, table rowtest.Table) (source, query model.Source)
	// Cases is how many to draw, unless DRIFTLINE_TEST_SEEDS says otherwise.
	Cases uint64
	// MayFailTrial lets a case be compared locally, because the server got known rows wrong.
	MayFailTrial bool
}

var refusal = regexp.MustCompile(`^the column "(\w+)".*(null_values|regex_replace|whitespace_mode|case_insensitive|` +
	`value_map|pad_zeros|datetime_format|assume_timezone|cast_to|_tolerance|max_levenshtein_distance|` +
	`min_jaro_winkler_similarity|primary_keys|with ignore)`)

// refusedColumn names the column of a refusal that names its setting too.
func refusedColumn(err error) string {
	if fault, ok := errors.AsType[*compare.ConfigError](err); ok && refusal.MatchString(fault.Message) {
		return refusal.FindStringSubmatch(fault.Message)[1]
	}
	return ""
}

// Run compares random tables under random rules, on the server and locally. It
// leaves out each column that is refused, and compares the rest.
func Run(t *testing.T, server Server) {
	t.Helper()
	var agreed, refused uint64
	for seed := range rowtest.Seeds(server.Cases) {
		c := rowtest.Draw(seed, func(t model.Type) bool { return server.TypeName(t) != "" })
		if _, err := compare.Resolve(c.Settings, compare.Input{Schema: c.Source.Schema},
			compare.Input{Schema: c.Target.Schema}); err != nil {
			continue
		}
		c.Settings.PushdownSampleRows = 2
		pushed := compare.Config{Settings: c.Settings}
		streamed := compare.Config{Settings: c.Settings}
		pushed.Source, streamed.Source = server.create(t, fmt.Sprint("source", seed), c.Source)
		pushed.Target, streamed.Target = server.create(t, fmt.Sprint("target", seed), c.Target)

		got, err := outcomeOf(t, pushed)
		for column := refusedColumn(err); column != "" &&
			!slices.Contains(c.Settings.PrimaryKeys, column); column = refusedColumn(err) {
			t.Logf("seed %d: %v", seed, err)
			pushed.Rules = append([]compare.Rule{{ColumnNames: []string{column}, Ignore: true}}, pushed.Rules...)
			streamed.Rules = pushed.Rules
			got, err = outcomeOf(t, pushed)
		}
		if refusedColumn(err) != "" || server.MayFailTrial && errors.Is(err, errFailedTrial) ||
			len(pushed.Rules)-len(c.Settings.Rules) == len(c.Source.Schema)-len(c.Settings.PrimaryKeys) {
			refused++
			continue
		}
		want, localErr := outcomeOf(t, streamed)
		if err != nil || localErr != nil || !got.agreesWith(want) {
			t.Errorf("seed %d:\npushed down: %+v, %v\nlocally:     %+v, %v\n%s", seed, got, err, want, localErr, c)
		}
		agreed++
	}
	t.Logf("%d cases were compared and %d refused", agreed, refused)
	if agreed < refused {
		t.Error("too few cases were compared")
	}
}

func (s Server) create(t *testing.T, name string, table rowtest.Table) (source, query model.Source) {
	t.Helper()
	columns := make([]string, len(table.Schema))
	for i, column := range table.Schema {
		columns[i] = column.Name + " " + s.TypeName(column.Type)
	}
	source, query = s.Create(t, name, columns, table)
	source.Pushdown = true
	return source, query
}

type outcome struct {
	rowtest.Result
	Sampled int
	// roundsDecimals marks the compared columns in which a decimal faces a float.
	roundsDecimals []bool
}

// agreesWith lets a server warn of more lost digits than there are, since it may only count a decimal's digits.
func (server outcome) agreesWith(local outcome) bool {
	for i := range min(len(server.Lossy), len(local.Lossy)) {
		if server.roundsDecimals[i] && server.Lossy[i] > local.Lossy[i] {
			server.Lossy[i] = local.Lossy[i]
		}
	}
	server.roundsDecimals, local.roundsDecimals = nil, nil
	return reflect.DeepEqual(server, local)
}

var errFailedTrial = errors.New("the server failed its trial")

func outcomeOf(t *testing.T, config compare.Config) (outcome, error) {
	t.Helper()
	comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
	if fault, ok := errors.AsType[*compare.DataIntegrityError](err); ok {
		return outcome{Result: rowtest.ResultOf(compare.Summary{}, fault)}, nil
	} else if err != nil {
		return outcome{}, err
	}
	defer comparison.Close()
	summary := comparison.Summary()
	result := outcome{
		Result:  rowtest.ResultOf(summary, nil),
		Sampled: min(int(summary.Changed), config.PushdownSampleRows),
	}
	for _, column := range summary.Columns {
		source, target := column.SourceType.Kind, column.TargetType.Kind
		rounds := source == model.Decimal && target.IsFloat() || source.IsFloat() && target == model.Decimal
		result.roundsDecimals = append(result.roundsDecimals, rounds)
	}
	if summary.Pushdown != config.Source.Pushdown {
		return result, errors.New("it ran in the wrong place")
	}
	if notes := fmt.Sprint(summary.Notes); strings.Contains(notes, "without pushdown") {
		return result, fmt.Errorf("%w: %.600s", errFailedTrial, notes)
	}
	if summary.Pushdown { // writing the files fetches the keys, and fails unless they are as many as were counted
		result.Sampled = len(summary.Examples)
		_, err = comparison.WriteDiscrepancies(t.Context(), t.TempDir(), model.FormatNDJSON)
	}
	return result, err
}
