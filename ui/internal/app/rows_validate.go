package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/probe"
)

// ValidateOptions say how far [App.ValidateComparison] looks.
type ValidateOptions struct {
	catalog.ComparisonOptions
	// Schemas also reads both sides' columns, and never their rows.
	Schemas bool
	// HideValues keeps what a reader may quote of the data out of the errors.
	HideValues bool
	// Log, if set, is told of that read.
	Log *slog.Logger
}

// A Validation is what is wrong with a configuration, and what may be.
type Validation struct {
	Errors, Warnings []*compare.ConfigError

	file catalog.ComparisonFile
}

// ValidateComparison checks the configuration at path. It fails only if ctx ends.
func (a *App) ValidateComparison(ctx context.Context, path string, opts ValidateOptions) (Validation, error) {
	file, err := catalog.ReadComparison(path, opts.ComparisonOptions)
	v := Validation{file: file}
	for _, name := range file.MissingEnv {
		v.warn(fmt.Sprintf("the environment variable %s is not set, so it was read as the text %s", name, name))
	}
	if err != nil {
		v.fail(err)
		return v, nil
	}
	v.warnOfFile()
	v.checkRules(file.Config)
	if file.Migration != nil {
		v.checkTableRules(*file.Migration)
	}
	if opts.Schemas {
		a.checkSchemas(ctx, &v, opts)
	}
	return v, ctx.Err()
}

func (v *Validation) warnOfFile() {
	var repeated []compare.FieldFault
	for _, warning := range v.file.Warnings {
		if warning.Line > 0 {
			repeated = append(repeated, warning)
		} else {
			v.warn(warning.String())
		}
	}
	if len(repeated) > 0 {
		v.Warnings = append(v.Warnings,
			&compare.ConfigError{Message: "these settings hide earlier ones:", Faults: repeated})
	}
}

// checkRules checks the rules that stand under a path of the file.
func (v *Validation) checkRules(config compare.Config, path ...any) {
	refused, doubtful := probe.CheckSettings(config)
	for _, fault := range refused {
		fault.Path = slices.Concat(path, fault.Path)
		v.Errors = append(v.Errors, v.located("a run would refuse this setting:", fault))
	}
	for _, fault := range doubtful {
		fault.Path = slices.Concat(path, fault.Path)
		v.warn("a run may not honour this setting:", fault)
	}
}

// shown returns as much of an error as may be shown.
func (opts ValidateOptions) shown(err error) error {
	if _, inSettings := errors.AsType[*compare.ConfigError](err); !inSettings && opts.HideValues {
		return errors.New(redact.WithoutValues(err))
	}
	return err
}

func (a *App) checkSchemas(ctx context.Context, v *Validation, opts ValidateOptions) {
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	config := v.file.Config
	switch {
	case len(v.Errors) > 0:
		v.warn("no columns were read, because of the errors above")
		return
	case v.file.Migration != nil:
		a.checkTables(ctx, v, opts)
		return
	case config.Source.Query != "" || config.Target.Query != "":
		v.warn("no columns were checked, because only running a query would name them")
		return
	}
	start := time.Now()
	plan, err := a.prober.PlanComparison(ctx, config)
	log.InfoContext(ctx, fmt.Sprintf("reading the columns of %s and %s took %.3f s",
		config.Source, config.Target, time.Since(start).Seconds()))
	if err != nil {
		v.fail(opts.shown(err))
		return
	}
	var faults []compare.FieldFault
	for _, unused := range plan.UnusedRules {
		fault := compare.FieldFault{
			Path:    []any{"rules", unused.Rule, "column_names"},
			Message: fmt.Sprintf("neither side has %q; the nearest is %q", unused.Name, unused.Nearest),
		}
		if unused.Pattern != "" {
			fault.Path[2], fault.Message = "pattern", "matches no column"
		}
		faults = append(faults, fault)
	}
	if len(faults) > 0 {
		v.warn("these select no column, so they do nothing:", faults...)
	}
}

func (v *Validation) fail(err error) {
	finding, ok := errors.AsType[*compare.ConfigError](err)
	if !ok {
		finding = &compare.ConfigError{Message: err.Error()}
	}
	v.Errors = append(v.Errors, finding)
}

func (v *Validation) warn(message string, faults ...compare.FieldFault) {
	v.Warnings = append(v.Warnings, v.located(message, faults...))
}

func (v *Validation) located(message string, faults ...compare.FieldFault) *compare.ConfigError {
	for i, fault := range faults {
		faults[i].Line, faults[i].Column = v.file.Position(fault.Path...)
	}
	return &compare.ConfigError{Message: message, Faults: faults}
}
