package compare

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"driftline/model"
)

func (a *alignment) planSteps(column *Column) error {
	for _, side := range bothSides {
		operand := column.On(side)
		if operand == nil {
			continue
		}
		operand.Type = operand.Read
		if a.inputs[side].Untyped && (column.On(side.other()) == nil || a.inputs[side.other()].Untyped) {
			continue // it has no type for a rule to misfit, and no value to transform
		}
		if operand.Type.Kind == model.String && a.isPadded(column) {
			operand.add(Step{Op: OpUnpad}, textType)
		}
		if err := a.addSteps(operand, side, a.rule(column.Rule)); err != nil {
			where := fmt.Sprintf("rules -> %d", column.Rule)
			if names := a.rule(column.Rule).ColumnNames; len(names) > 1 {
				where += ", for " + quoteNames(names)
			}
			return configErrorf("the column %q of %s %v (%s)", column.Name, a.describe(side), err, where)
		}
	}
	return nil
}

// addSteps plans one side's transforms. An error continues a sentence about the column.
func (a *alignment) addSteps(o *Operand, side Side, rule Rule) error {
	sentinels := rule.NullValues
	if sentinels == nil {
		sentinels = a.DefaultNullValues
	} else if len(sentinels) > 0 && !slices.ContainsFunc(sentinels, func(v any) bool {
		return sentinelFits(v, o.Type)
	}) {
		return fmt.Errorf("is %s, which can hold none of the null_values %v; "+
			"quote those for text, and not those for numbers or booleans", o.Type, sentinels)
	}
	if values := heldSentinels(sentinels, o.Type); len(values) > 0 {
		o.add(Step{Op: OpNullValues, Values: values}, o.Type)
	}
	if o.Type.Kind == model.String {
		a.addTextSteps(o, side, rule)
	}
	if rule.PadZeros != nil {
		if !castable(o.Type, textType) {
			return fmt.Errorf("is %s, which has no text for pad_zeros to pad", o.Type)
		}
		o.add(Step{Op: OpPadZeros, Width: *rule.PadZeros}, textType)
	}
	if err := o.addTimeSteps(rule); err != nil {
		return err
	}
	if to, ok := castTypes[rule.CastTo]; ok && !to.Equal(o.Type) {
		if !castable(o.Type, to) {
			return fmt.Errorf("is %s, which cast_to cannot make %s; convert it where it is read, as in a query",
				o.Type, rule.CastTo)
		}
		o.add(Step{Op: OpCast}, to)
	}
	return nil
}

func (a *alignment) addTextSteps(o *Operand, side Side, rule Rule) {
	if len(rule.RegexReplace) > 0 {
		o.add(Step{Op: OpRegexReplace, Replacements: rule.RegexReplace}, textType)
	}
	if mode := cmp.Or(rule.WhitespaceMode, a.DefaultWhitespaceMode, TrimNone); mode != TrimNone {
		o.add(Step{Op: OpTrim, Trim: mode}, textType)
	}
	if rule.CaseInsensitive != nil && *rule.CaseInsensitive {
		o.add(Step{Op: OpLowercase}, textType)
	}
	if len(rule.ValueMap) > 0 && side == Source {
		o.add(Step{Op: OpValueMap, Replacements: lastOfEach(rule.ValueMap)}, textType)
	}
}

// lastOfEach keeps the last entry for each key, as YAML does, so that no engine has to choose.
func lastOfEach(entries []Replacement) []Replacement {
	var kept []Replacement
	position := map[string]int{}
	for _, entry := range entries {
		if keepFirst(position, entry.From, len(kept)) {
			kept = append(kept, entry)
		}
		kept[position[entry.From]] = entry
	}
	return kept
}

var offsetDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[:#]*z|%\+`) })

func (o *Operand) addTimeSteps(rule Rule) error {
	if format := rule.DatetimeFormat; format != "" && o.Type.Kind == model.String {
		parsed := castTypes[CastDatetime]
		if offsetDirective().MatchString(strings.ReplaceAll(format, "%%", "")) {
			parsed.Zone = "UTC"
		}
		o.add(Step{Op: OpParseTime, Format: format}, parsed)
	}
	if rule.AssumeTimezone != "" && o.Type.Kind == model.Timestamp && o.Type.Zone == "" {
		zoned := o.Type
		zoned.Zone = "UTC"
		o.add(Step{Op: OpAssumeTimezone, Zone: rule.AssumeTimezone}, zoned)
	}
	if rule.Timezone == "" {
		return nil
	}
	if o.Type.Kind != model.Timestamp {
		return fmt.Errorf("is %s, and timezone needs a timestamp with a zone; "+
			"read text with a datetime_format that has %%z", o.Type)
	}
	if o.Type.Zone == "" {
		return errors.New("holds timestamps with no zone, and timezone will not guess one; " +
			"store the zone, read it with %z in datetime_format, or drop the setting")
	}
	if _, err := Location(rule.Timezone); err != nil {
		return fmt.Errorf("has an unusable timezone: %w", err)
	}
	relabelled := o.Type
	relabelled.Zone = canonicalZone(rule.Timezone)
	o.add(Step{Op: OpTimezone}, relabelled)
	return nil
}

func (o *Operand) add(step Step, to model.Type) {
	step.From, step.To = o.Type, to
	o.Steps = append(o.Steps, step)
	o.Type = to
}
