package probe

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/guard"
)

// probesPerServer bounds the load on one server, whatever Jobs is.
const probesPerServer = 4

// slotTimeout is how long a server that has yet to answer may keep others waiting for a slot.
const slotTimeout = time.Second

// A Result answers one request of a sweep.
type Result struct {
	Index int // of the request
	model.Observation
}

// Sweep probes every request and streams one result for each, as it comes.
// Equal requests are probed once, a database's tables are read together on
// one connection, and earlier requests start first. The channel has room for
// every result, so a caller may walk away. It closes when the sweep ends;
// after ctx is cancelled, unanswered requests get no result.
func (p *Prober) Sweep(ctx context.Context, reqs []model.Request) <-chan Result {
	for _, req := range reqs {
		guard.Protect(ctx, req.Source)
	}
	results := make(chan Result, len(reqs))
	go func() {
		defer close(results)
		s := &sweep{
			Prober:      p,
			results:     results,
			seen:        make([]model.Observation, len(reqs)),
			serverSlots: semaphore.NewWeighted(int64(p.jobs)),
		}
		var running sync.WaitGroup
		for _, queue := range planSweep(reqs) {
			if queue.server == "" {
				running.Go(func() { s.probeLocal(ctx, queue.batches) })
				continue
			}
			running.Go(func() { s.probeServer(ctx, queue.batches) })
		}
		running.Wait()
		if p.witness != nil && ctx.Err() == nil {
			p.witness(ctx, reqs, s.seen)
		}
	}()
	return results
}

// Observe probes every request and returns the observations in the same order.
func (p *Prober) Observe(ctx context.Context, reqs ...model.Request) ([]model.Observation, error) {
	observations := make([]model.Observation, len(reqs))
	for result := range p.Sweep(ctx, reqs) {
		observations[result.Index] = result.Observation
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return observations, nil
}

type sweep struct {
	*Prober
	results chan<- Result
	seen    []model.Observation // by request
	// Local files take no slot, so that no server can hold them up.
	serverSlots *semaphore.Weighted
}

// forEach calls work with each number below n, in order and at most limit at once, until ctx ends.
func forEach(ctx context.Context, n, limit int, work func(i int)) {
	var running errgroup.Group
	running.SetLimit(limit)
	for i := range n {
		running.Go(func() error {
			if ctx.Err() == nil {
				work(i)
			}
			return nil
		})
	}
	_ = running.Wait() // work reports its own faults
}

func (s *sweep) probeLocal(ctx context.Context, batches []*batch) {
	forEach(ctx, len(batches), s.jobs, func(i int) { _ = s.probe(ctx, batches[i], func() {}) })
}

// probeServer sends one batch ahead. The rest follow once the server has
// answered, or share that batch's timeout if it never does.
func (s *sweep) probeServer(ctx context.Context, batches []*batch) {
	first, rest := batches[0], batches[1:]
	contact := make(chan error, 2) // nil once the server answers, then the probe's own outcome
	var probing sync.WaitGroup
	defer probing.Wait()
	probing.Go(func() { contact <- s.probeFirst(ctx, first, func() { contact <- nil }) })

	if err := <-contact; err != nil {
		for _, b := range rest {
			s.deliver(ctx, b, driver.AnswerAll(len(b.requests), err))
		}
		return
	}
	forEach(ctx, len(rest), probesPerServer-1, func(i int) {
		if s.serverSlots.Acquire(ctx, 1) == nil {
			defer s.serverSlots.Release(1)
			_ = s.probe(ctx, rest[i], func() {})
		}
	})
}

// probeFirst gives up its slot if the server is slow to answer, so that dead servers cannot hold up live ones.
func (s *sweep) probeFirst(ctx context.Context, b *batch, answered func()) error {
	if err := s.serverSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	release := sync.OnceFunc(func() { s.serverSlots.Release(1) })
	defer release()
	timer := time.AfterFunc(slotTimeout, release)
	defer timer.Stop()
	return s.probe(ctx, b, func() {
		timer.Stop()
		answered()
	})
}

// probe delivers the results of b. It calls answered when connecting has ended
// in time, well or badly, and returns the error that spoiled the whole batch.
func (s *sweep) probe(ctx context.Context, b *batch, answered func()) error {
	var partial atomic.Pointer[[]driver.Answer]
	answers, err := withDeadline(ctx, s.timeout, func(ctx context.Context) ([]driver.Answer, error) {
		conn, err := s.open(ctx, b.connection)
		if ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded) {
			answered()
		}
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		answers := answerAll(ctx, conn, b.requests)
		partial.Store(&answers)
		return answers, nil
	})
	if err != nil {
		answers = driver.AnswerAll(len(b.requests), err)
	}
	if heard := partial.Load(); err != nil && heard != nil && b.connection.Engine.Traits().IsWarehouse {
		for i, answer := range *heard { // each table had a request of its own, and these came in time
			if answer.Err == nil || driver.IsProof(answer.Err) {
				answers[i] = answer
			}
		}
	}
	s.deliver(ctx, b, answers)
	return err
}

func (s *sweep) deliver(ctx context.Context, b *batch, answers []driver.Answer) {
	if ctx.Err() != nil {
		return
	}
	now := time.Now()
	for i, answer := range answers {
		seen := model.Observation{Schema: answer.Schema, PrimaryKey: answer.PrimaryKey, TableKind: answer.Kind, At: now}
		seen.Declarations = answer.Declarations
		if answer.Err != nil {
			seen = model.Observation{Fault: faultOf(answer.Err, b.requests[i]), At: now}
		}
		if b.requests[i].Reading == model.DBTReading && answer.Err == nil {
			seen.Schema = seen.Schema.AsDBTRecords(b.connection.Engine)
		}
		for _, index := range b.askedBy[i] {
			s.seen[index] = seen
			s.results <- Result{index, seen}
		}
	}
}

func faultOf(err error, req model.Request) *model.Fault {
	if engine := req.Source.Connection.Engine; engine != model.Files && !engine.Traits().IsFile {
		err = redact.NoValues(err) // a server gives schemas from its catalog, and reads no row
	}
	fault := driver.FaultOf(err, req.Source)
	if fault.Verdict == model.Changed && req.Reading == model.XorqReading {
		fault.Verdict = model.Unreachable // what xorq says of a view that cannot run
	}
	return fault
}
