package rowsql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/canon"
	"driftline/probe/internal/rows/textual"
)

// Embedded is the dialect of the local engine, whose values have the types of
// [embedded.StorageType]. It honours every rule, calling Go where DuckDB's own
// function would give another result.
type Embedded struct {
	engine *embedded.Engine

	mu        sync.Mutex
	functions map[string]string
}

// NewEmbedded returns the dialect of an engine.
func NewEmbedded(engine *embedded.Engine) *Embedded {
	return &Embedded{engine: engine, functions: map[string]string{}}
}

// call applies a Go function to text. The name and the settings identify it.
func (e *Embedded) call(name string, settings any, fn embedded.Function, args ...string) string {
	return e.define(name, settings, fn) + "(" + strings.Join(args, ", ") + ")"
}

func (e *Embedded) define(name string, settings any, fn embedded.Definable) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := fmt.Sprintf("%s %#v", name, settings)
	if e.functions[key] == "" {
		// if the engine is closed or broken, the statement will say so
		e.functions[key], _ = e.engine.Define("driftline_"+name, fn)
	}
	return cmp.Or(e.functions[key], "driftline_undefined")
}

// Step implements [Dialect].
func (e *Embedded) Step(step compare.Step, value string) (Transform, error) {
	//exhaustive:enforce
	switch step.Op {
	case compare.OpNullValues:
		sentinels := make([]string, len(step.Values))
		for i, text := range step.Values {
			sentinels[i] = cast(embedded.Literal(text), step.From)
		}
		value = fmt.Sprintf("CASE WHEN %[1]s NOT IN (%[2]s) THEN %[1]s END", value, strings.Join(sentinels, ", "))
	case compare.OpRegexReplace, compare.OpTrim, compare.OpValueMap:
		return e.rewrite(value, step)
	case compare.OpLowercase:
		inGo, err := e.rewrite(value, step)
		return Transform{
			SQL: fmt.Sprintf("CASE WHEN strlen(%[1]s) = length(%[1]s) THEN lower(%[1]s) ELSE %[2]s END", value, inGo.SQL),
		}, err
	case compare.OpPadZeros:
		return e.rewrite(e.asText(Value{value, step.From}), step)
	case compare.OpParseTime:
		if _, err := textual.CompileTimeFormat(step.Format); err != nil {
			return Transform{}, fmt.Errorf("datetime_format %q cannot be used: %w", step.Format, err)
		}
		value = e.parseTimestamp(value, step.Format)
	case compare.OpCast:
		return Transform{SQL: e.convert(Value{value, step.From}, step.To), Fails: canFail(step)}, nil
	case compare.OpUnpad:
		value = fmt.Sprintf("rtrim(%s, ' ')", value)
	case compare.OpAssumeTimezone:
		value = e.assumeZone(Value{value, step.From}, step.Zone)
	case compare.OpTimezone: // changes only the type's label
	case compare.OpKeyForm:
		value = e.keyForm(step, value)
	default:
		return Transform{}, fmt.Errorf("the embedded engine cannot apply %s", step.Op)
	}
	return Transform{SQL: value}, nil
}

// assumeZone reads a timestamp as a clock in a zone. An infinity stays as it is.
func (e *Embedded) assumeZone(v Value, zone string) string {
	build := "make_timestamp_ns"
	if v.Type.Scale <= 6 {
		build, v.Type.Scale = "make_timestamp", 6
	}
	shift := canon.AssumeZone(zone, v.Type)
	function := e.define("assume_timezone", zone+" "+build, embedded.IntegerFunction(func(args []string) (int64, bool) {
		ticks, err := strconv.ParseInt(args[0], 10, 64)
		return shift(ticks), err == nil
	}))
	return fmt.Sprintf("coalesce(%s(%s(%s)), %s)", build, function, cast(asNumber(v).SQL, textType), v.SQL)
}

func canFail(cast compare.Step) bool {
	from, to := cast.From.Kind, cast.To.Kind
	switch {
	case from == model.String || from == model.Binary:
		return true
	case to == model.Float64:
		return isInstant(cast.From)
	case to == model.Int64 && from.IsInteger():
		return from == model.Uint64 || from == model.Int128
	}
	return to != model.String && to != model.Boolean
}

// parseTimestamp reads text by a valid format, to the microsecond.
func (e *Embedded) parseTimestamp(text, format string) string {
	compiled, _ := textual.CompileTimeFormat(format)
	return fmt.Sprintf("make_timestamp(%s(%s))",
		e.define("datetime_format", format, embedded.IntegerFunction(func(args []string) (int64, bool) {
			t, ok := compiled.Parse(args[0])
			return t.UnixMicro(), ok
		})), text)
}

// parseNanoseconds reads text by a valid format as a clock in zone, and counts from 1970.
func (e *Embedded) parseNanoseconds(text, format, zone string) string {
	compiled, _ := textual.CompileTimeFormat(format)
	location, err := compare.Location(cmp.Or(zone, "UTC"))
	return cast(e.call("nanoseconds", format+" "+zone, func(args []string) (string, bool) {
		t, ok := compiled.Parse(args[0])
		if ok = ok && err == nil; ok && zone != "" {
			t, ok = textual.InZone(t, location)
		}
		return textual.SpellNanoseconds(t), ok
	}, text), hugeType)
}

func cast(value string, to model.Type) string {
	return fmt.Sprintf("CAST(%s AS %s)", value, embedded.StorageType(to))
}

func tryCast(value string, to model.Type) string { return "TRY_" + cast(value, to) }
