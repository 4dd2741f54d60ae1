package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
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
	if len(file.Warnings) > 0 {
		v.Warnings = append(v.Warnings, &compare.ConfigError{
			Message: "these settings hide earlier ones:",
			Faults:  file.Warnings,
		})
	}
	refused, doubtful := probe.CheckSettings(file.Config)
	for _, fault := range refused {
		v.Errors = append(v.Errors, v.located("a run would refuse this setting:", fault))
	}
	for _, fault := range doubtful {
		v.warn("a run may not honour this setting:", fault)
	}
	if opts.Schemas {
		a.checkSchemas(ctx, &v, opts)
	}
	return v, ctx.Err()
}

func (a *App) checkSchemas(ctx context.Context, v *Validation, opts ValidateOptions) {
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	config := v.file.Config
	switch {
	case len(v.Errors) > 0:
		v.warn("no columns were read, because of the errors above")
		return
	case config.Source.Query != "" || config.Target.Query != "":
		v.warn("no columns were checked, because only running a query would name them")
		return
	}
	start := time.Now()
	plan, err := a.prober.PlanComparison(ctx, config)
	log.InfoContext(ctx, fmt.Sprintf("reading the columns of %s and %s took %.3f s",
		config.Source, config.Target, time.Since(start).Seconds()))
	if _, inSettings := errors.AsType[*compare.ConfigError](err); err != nil && !inSettings && opts.HideValues {
		err = errors.New(redact.WithoutValues(err))
	}
	if err != nil {
		v.fail(err)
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
