package reportfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
)

// These types are the part of OTLP/JSON that gauges need.
type (
	resourceMetrics struct {
		Resource struct {
			Attributes []attribute `json:"attributes"`
		} `json:"resource"`
		Scopes [1]struct {
			Scope   map[string]string `json:"scope"`
			Metrics []gauge           `json:"metrics"`
		} `json:"scopeMetrics"`
	}
	attribute struct {
		Key   string            `json:"key"`
		Value map[string]string `json:"value"`
	}
	gauge struct {
		Name        string             `json:"name"`
		Description string             `json:"description"`
		Unit        string             `json:"unit,omitempty"`
		Gauge       map[string][]point `json:"gauge"`
	}
	point struct {
		Attributes []attribute `json:"attributes,omitempty"`
		Time       string      `json:"timeUnixNano"`
		Int        string      `json:"asInt,omitempty"`
		Double     *float64    `json:"asDouble,omitempty"`
	}
)

// attributesOf takes keys and values in turn, and leaves out each empty value.
func attributesOf(pairs ...string) (attributes []attribute) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			attributes = append(attributes, attribute{pair[0], map[string]string{"stringValue": pair[1]}})
		}
	}
	return attributes
}

func gaugeOf(name, unit, description string, points ...point) gauge {
	return gauge{name, description, unit, map[string][]point{"dataPoints": points}}
}

// A meter makes the metrics of one moment.
type meter struct{ time, version string }

func (m meter) point(n int64, attributes ...string) point {
	return point{Attributes: attributesOf(attributes...), Time: m.time, Int: strconv.FormatInt(n, 10)}
}

func (m meter) flag(set bool) point {
	if set {
		return m.point(1)
	}
	return m.point(0)
}

// Metrics spells a report as one line of OTLP/JSON. Each comparison has
// Veridelta's names, so that its dashboards keep working. No row value is in it.
func Metrics(r report.Report, version string) ([]byte, error) {
	m := meter{strconv.FormatInt(r.At.UnixNano(), 10), version}
	var resources []resourceMetrics
	comparisons := slices.Clone(r.Rows)
	for _, migration := range r.Migrations {
		comparisons = append(comparisons, migration.Tables...)
	}
	for _, c := range comparisons {
		if c.Summary != nil {
			resources = append(resources, m.comparison(c))
		}
	}
	if len(resources) != 1 || len(r.Rows) != 1 || len(sectionsOf(r)) > 1 {
		resources = append(resources, m.gate(r))
	}
	line, err := json.Marshal(map[string]any{"resourceMetrics": resources})
	return append(line, '\n'), err
}

func (m meter) comparison(c report.Comparison) resourceMetrics {
	s := c.Summary
	const side, kind = "veridelta.side", "veridelta.diff.kind"
	metrics := []gauge{
		gaugeOf("veridelta.dataset.rows", "{row}", "How many rows each side has.",
			m.point(s.SourceRows, side, "source"), m.point(s.TargetRows, side, "target")),
		gaugeOf("veridelta.diff.rows", "{row}", "How many rows differ in each way.",
			m.point(s.Added, kind, "added"), m.point(s.Removed, kind, "removed"), m.point(s.Changed, kind, "changed")),
	}
	var columns []point
	for _, column := range s.Columns {
		columns = append(columns, m.point(column.Mismatches, "veridelta.column.name", column.Name))
	}
	if len(columns) > 0 {
		metrics = append(metrics, gaugeOf("veridelta.column.mismatched_rows",
			"{row}", "How many paired rows differ in each column.", columns...))
	}
	ratio := point{Time: m.time, Double: new(s.MismatchRatio())}
	metrics = append(metrics,
		gaugeOf("veridelta.diff.mismatch_ratio", "1", "Differing rows for each source row.", ratio),
		gaugeOf("veridelta.diff.match", "", "1 if the ratio is within the threshold, else 0.", m.flag(s.IsMatch())))
	if caveats := caveat.Of(*s); c.OwnLayout || len(caveats) > 0 {
		metrics = append(metrics, m.caveats("driftline.diff.caveats", caveats))
	}
	return m.resource("veridelta", metrics, "veridelta.config.path", c.Path,
		"veridelta.source.type", c.SourceType, "veridelta.source.name", datasetName(c.SourceType, c.Source),
		"veridelta.target.type", c.TargetType, "veridelta.target.name", datasetName(c.TargetType, c.Target))
}

// caveats counts those of each kind, with zeros, so that an alert can clear.
func (m meter) caveats(name string, list caveat.List) gauge {
	var points []point
	for _, kind := range caveat.Kinds {
		points = append(points, m.point(int64(len(list.Only(kind))), "driftline.caveat.kind", string(kind)))
	}
	return gaugeOf(name, "{caveat}", "How many things of each kind a match does not prove.", points...)
}

// datasetName is a side's path or table. A query has none.
func datasetName(sourceType, locator string) string {
	if _, table, ok := strings.Cut(locator, "#"); ok && sourceType != "file" {
		return strings.TrimSuffix(table, "(query)")
	}
	return locator
}

func (m meter) gate(r report.Report) resourceMetrics {
	tallies := map[string]map[report.State]int64{}
	var ofScopes caveat.List
	for _, s := range sectionsOf(r) {
		if s.Migration != nil {
			s.Depth = "Rows"
			ofScopes = append(ofScopes, caveat.OfScope(*s.Migration)...)
		}
		if tallies[s.Depth] == nil {
			tallies[s.Depth] = map[report.State]int64{}
		}
		for _, item := range s.Items {
			tallies[s.Depth][item.State]++
		}
	}
	var items []point
	for _, depth := range slices.Sorted(maps.Keys(tallies)) {
		for _, state := range worstFirst { // zeros too, so that an alert can clear
			items = append(items, m.point(tallies[depth][state], "driftline.depth", strings.ToLower(depth),
				"driftline.state", string(state)))
		}
	}
	metrics := []gauge{
		gaugeOf("driftline.check.items", "{item}", "How many entries, declared tables and comparisons are in "+
			"each state.", items...),
		gaugeOf("driftline.check.pass", "", "1 if the check passes, else 0.", m.flag(r.ExitCode() == 0)),
	}
	if len(r.Migrations) > 0 {
		metrics = append(metrics, m.caveats("driftline.migration.caveats", ofScopes))
	}
	return m.resource("driftline", metrics)
}

func (m meter) resource(scope string, metrics []gauge, attributes ...string) (r resourceMetrics) {
	given, _ := parsePairs(os.Getenv("OTEL_RESOURCE_ATTRIBUTES")) // a malformed list is ignored whole
	service := cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), given["service.name"], scope)
	r.Resource.Attributes = attributesOf(append([]string{"service.name", service, "service.version", m.version},
		attributes...)...)
	for _, ours := range r.Resource.Attributes {
		delete(given, ours.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		r.Resource.Attributes = append(r.Resource.Attributes, attributesOf(key, given[key])...)
	}
	r.Scopes[0].Scope = map[string]string{"name": scope, "version": m.version}
	r.Scopes[0].Metrics = metrics
	return r
}

// parsePairs reads OpenTelemetry's key=value,key=value, which is percent-encoded.
func parsePairs(list string) (pairs map[string]string, ok bool) {
	pairs = map[string]string{}
	for pair := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, paired := strings.Cut(pair, "=")
		key, keyErr := url.PathUnescape(strings.TrimSpace(key))
		value, valueErr := url.PathUnescape(strings.TrimSpace(value))
		if !paired || key == "" || keyErr != nil || valueErr != nil {
			return nil, false
		}
		pairs[key] = value
	}
	return pairs, true
}
