package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

type historyRun struct {
	where       catalogFlags
	all, asJSON bool
	compare     []int64
	app         *app.App
}

func newHistoryCommand() *cobra.Command {
	h := &historyRun{}
	cmd := &cobra.Command{
		Use:     "history [NAME]",
		Short:   "Show when each source changed, and how",
		GroupID: groupSources,
		Long: `Show the schemas that earlier checks on this machine saw. Nothing is probed.
NAME is an entry of the catalog, or else a table or file. Without it, every
entry of the catalog is shown or, where there is no catalog, every source.`,
		Example: `  driftline history orders
  driftline history raw.app__orders --json
  driftline history --compare 3,17`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: h.where.completeNames,
		RunE:              h.run,
	}
	h.where.addTo(cmd)
	cmd.Flags().BoolVar(&h.all, "all", false, "look at every source in the history, whichever project checked it")
	cmd.Flags().Int64SliceVar(&h.compare, "compare", nil, "compare the two observations numbered `A,B`")
	cmd.Flags().BoolVar(&h.asJSON, "json", false, "print one JSON document")
	return cmd
}

func (h *historyRun) run(cmd *cobra.Command, args []string) error {
	if len(h.compare) != 0 && len(h.compare) != 2 {
		return errors.New("--compare takes the numbers of two observations, as in --compare 3,17")
	}
	h.app = app.NewWithHistory(probe.Options{}, catalog.UserHistory())
	show := func() error { return h.list(cmd.Context(), cmd.OutOrStdout(), append(args, "")[0]) }
	if h.compare != nil {
		show = func() error { return h.compareTwo(cmd.Context(), cmd.OutOrStdout()) }
	}
	if err := show(); err != nil {
		return failWith(1, err)
	}
	return nil
}

func (h *historyRun) list(ctx context.Context, out io.Writer, name string) error {
	histories, err := h.find(ctx, name)
	switch {
	case err != nil:
		return err
	case h.asJSON:
		return console.WriteJSON(out, console.HistoryDocument(histories))
	case len(histories) == 0:
		_, err = fmt.Fprintln(out, "No check has seen a source yet. Each run of check, check-sources, "+
			"record or contract adds what it sees.")
		return err
	}
	return console.HistoryText(out, histories)
}

func (h *historyRun) find(ctx context.Context, name string) ([]app.SourceHistory, error) {
	notFound := fmt.Errorf("no check has seen a table or file called %s; "+
		"`driftline history --all` lists those that have been seen", name)
	cat, err := h.where.open()
	switch {
	case err != nil && h.where != catalogFlags{}:
		return nil, err
	case err != nil || h.all:
	case name == "":
		return h.app.EntryHistories(ctx, app.LoadEntries(ctx, cat, cat.Names()))
	default:
		if notFound = cat.Find(name); notFound != nil {
			break
		}
		entry := cat.Entry(name)
		if entry.Fault != nil {
			return nil, fmt.Errorf("the entry %s is unreadable: %s", name, plain.Reason(entry.Fault))
		}
		return h.app.EntryHistories(ctx, []model.Entry{entry})
	}
	histories, err := h.app.SourceHistories(ctx, name)
	if err == nil && name != "" && len(histories) == 0 {
		return nil, notFound
	}
	return histories, err
}

func (h *historyRun) compareTwo(ctx context.Context, out io.Writer) error {
	histories, err := h.app.SourceHistories(ctx, "")
	if err != nil {
		return err
	}
	var two [2]app.SourceHistory
	for side, id := range h.compare {
		for _, history := range histories {
			if at := slices.IndexFunc(history.Timeline, func(p model.Period) bool { return p.ID == id }); at >= 0 {
				two[side] = app.SourceHistory{Source: history.Source, Timeline: history.Timeline[at : at+1]}
			}
		}
		if two[side].Timeline == nil {
			return fmt.Errorf("there is no observation #%d; `driftline history` shows their numbers", id)
		}
	}
	if h.asJSON {
		return console.WriteJSON(out, console.ObservationsDocument(two[0].Timeline[0], two[1].Timeline[0]))
	}
	return console.ObservationsText(out, two[0], two[1])
}
