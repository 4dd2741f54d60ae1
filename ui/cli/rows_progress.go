package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// A progressLine redraws one line of a terminal while a comparison runs.
type progressLine struct {
	latest atomic.Pointer[compare.Progress]
	// stop erases the line. It may be called again.
	stop func()
}

func startProgress(terminal io.Writer) *progressLine {
	const redrawEvery = 200 * time.Millisecond
	line, start := &progressLine{}, time.Now()
	line.update(compare.Progress{Stage: "opening"})
	ctx, cancel := context.WithCancel(context.Background())
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks, drawn := time.Tick(redrawEvery), false; ; drawn = true {
			select {
			case <-ticks:
				// With wrapping off, a narrow terminal cuts the line and keeps no trail of them.
				fmt.Fprint(terminal, "\r", ansi.ResetModeAutoWrap, progressText(*line.latest.Load(), time.Since(start)),
					ansi.EraseLineRight, ansi.SetModeAutoWrap)
			case <-ctx.Done():
				if drawn {
					fmt.Fprint(terminal, "\r", ansi.EraseLineRight)
				}
				return
			}
		}
	})
	line.stop = func() { cancel(); drawing.Wait() }
	return line
}

func (l *progressLine) update(progress compare.Progress) { l.latest.Store(&progress) }

func progressText(p compare.Progress, elapsed time.Duration) string {
	text := fmt.Sprintf("%5.1fs  %s", elapsed.Seconds(), plain.Escape(p.Stage))
	if p.SourceRows > 0 || p.TargetRows > 0 {
		text += fmt.Sprintf("  source %s rows, target %s", humanize.Comma(p.SourceRows), humanize.Comma(p.TargetRows))
	}
	return text
}

// verboseLogger writes lines such as "INFO driftline: read side=source rows=3".
func verboseLogger(w io.Writer) *slog.Logger { return slog.New(lineHandler{w: w, lock: &sync.Mutex{}}) }

type lineHandler struct {
	w     io.Writer
	lock  *sync.Mutex
	attrs string
}

func (h lineHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h lineHandler) WithGroup(string) slog.Handler { return h }

func (h lineHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		h.attrs += " " + attr.String()
	}
	return h
}

func (h lineHandler) Handle(_ context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		h.attrs += " " + attr.String()
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	_, err := fmt.Fprintf(h.w, "%s driftline: %s\n", record.Level, plain.Escape(record.Message+h.attrs))
	return err
}
