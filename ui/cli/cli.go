// Package cli is driftline's command line: parse, call, render, exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"driftline/model/redact"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

const (
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Run carries out one command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(context.WithValue(probe.GuardOutputs(announceWaits(ctx, stderr)), argsKey{}, args))
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "Interrupted.")
		return exitInterrupted
	}
	exit, ok := errors.AsType[*exitError](err)
	if !ok {
		fmt.Fprintf(stderr, "Usage: %s\nTry '%s --help' for help.\n\n", cmd.UseLine(), cmd.CommandPath())
		exit = &exitError{exitUsage, err}
	}
	if write, ok := errors.AsType[*fs.PathError](exit.err); ok && write.Path == os.Stdout.Name() &&
		errors.Is(write, syscall.EPIPE) {
		return exitClosedPipe
	}
	if exit.err != nil {
		fmt.Fprintln(stderr, "Error:", errorText(exit.err, args))
	}
	return exit.code
}

// errorText words an error for a log. A line starts only where we start one, and a secret in an argument is hidden.
func errorText(err error, args []string) string {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(joined.Unwrap()...).Error() == err.Error() {
		var lines []string
		for _, each := range joined.Unwrap() {
			lines = append(lines, errorText(each, args))
		}
		return strings.Join(lines, "\n")
	}
	message := plain.Message(err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// What follows the letter may be a password, as in mysql's -pSECRET.
		message = strings.TrimSuffix(message, " in -"+unknown.GetSpecifiedShortnames())
	}
	return plain.EscapeLines(redact.Lines(redact.Arguments(message, args)))
}

// failureOf words an error for a report, with no secret of the command line in it.
func failureOf(cmd *cobra.Command, err error) *report.Failure {
	failure := app.FailureOf(err)
	failure.Message = withoutSecrets(cmd, failure.Message)
	return failure
}

// withoutSecrets hides the secrets of the command line in a message that may repeat some of it.
func withoutSecrets(cmd *cobra.Command, message string) string {
	args, _ := cmd.Context().Value(argsKey{}).([]string)
	return redact.Arguments(message, args)
}

// argsKey finds the whole command line in a command's context.
type argsKey struct{}

// An exitError ends a command with a code. Any other error from a command is
// taken as a fault in its command line.
type exitError struct {
	code int
	err  error // printed on stderr unless nil
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// exitWith ends a command that has printed its report.
func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return &exitError{code: code}
}

// failWith ends a command with a message on stderr.
func failWith(code int, err error) error { return &exitError{code, err} }
