package probe

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/testdb"
	"driftline/probe/internal/testkit/testnet"
)

// A pretendFleet stands for servers on a fake clock. A host's name says how it
// behaves; an ordinary one takes a second to answer.
type pretendFleet struct {
	mu               sync.Mutex
	opened, asked    int
	open, mostAtOnce map[string]int // by host, and "" for all
	unstick          chan struct{}
}

func newFleet(opts Options) (*Prober, *pretendFleet) {
	p := New(opts)
	fleet := &pretendFleet{open: map[string]int{}, mostAtOnce: map[string]int{}, unstick: make(chan struct{})}
	p.drivers = map[model.Engine]driver.Opener{model.Postgres: fleet.connect, model.SQLite: fleet.connect}
	return p, fleet
}

func (f *pretendFleet) count(host string, connections, requests int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opened, f.asked = f.opened+max(connections, 0), f.asked+requests
	for _, key := range []string{host, ""} {
		f.open[key] += connections
		f.mostAtOnce[key] = max(f.mostAtOnce[key], f.open[key])
	}
}

func (f *pretendFleet) connect(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	switch host := connection.Params["host"]; {
	case host == "silent":
		<-ctx.Done()
		return nil, ctx.Err()
	case host == "stuck":
		<-f.unstick
		return nil, ctx.Err()
	case host == "panicking":
		panic("index out of range")
	case connection.Params["password"] != "":
		return nil, fmt.Errorf("%s is the wrong password", connection.Params["password"])
	}
	f.count(connection.Params["host"], 1, 0)
	return pretendConn{f, connection.Params["host"]}, nil
}

type pretendConn struct {
	fleet *pretendFleet
	host  string
}

func (c pretendConn) Schemas(_ context.Context, reqs []model.Request) (answers []driver.Answer) {
	c.fleet.count(c.host, 0, len(reqs))
	time.Sleep(time.Second)
	for _, req := range reqs {
		answers = append(answers, driver.Answer{Schema: model.Schema{{Name: req.Source.Table[0]}}})
	}
	return answers
}

func (c pretendConn) Close() error {
	c.fleet.count(c.host, -1, 0)
	return nil
}

func askFor(host string, database, table any) model.Request {
	connection := model.Connection{
		Engine: model.Postgres,
		Params: map[string]string{"host": host, "database": fmt.Sprint(database)},
	}
	if host == "disk" {
		connection.Engine = model.SQLite
	}
	return model.Request{Source: model.Source{Connection: connection, Table: model.TableName{fmt.Sprint(table)}}}
}

// sweepAll checks that each request gets one result, and any schema its own.
func sweepAll(t *testing.T, p *Prober, reqs []model.Request) (seen []model.Observation, took []time.Duration) {
	t.Helper()
	seen, took = make([]model.Observation, len(reqs)), make([]time.Duration, len(reqs))
	start, results := time.Now(), 0
	for result := range p.Sweep(t.Context(), reqs) {
		if !seen[result.Index].At.IsZero() ||
			result.Fault == nil && result.Schema[0].Name != reqs[result.Index].Source.Table[0] {
			t.Errorf("request %d got a second or a wrong result: %v", result.Index, result.Schema)
		}
		seen[result.Index], took[result.Index] = result.Observation, time.Since(start)
		results++
	}
	if results != len(reqs) {
		t.Fatalf("%d results for %d requests", results, len(reqs))
	}
	return seen, took
}

func TestSweepProbesEachSourceOnceOnOneConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, fleet := newFleet(Options{})
		var reqs []model.Request
		for i := range 1000 {
			reqs = append(reqs, askFor("a", "shop", i%100))
		}
		if _, took := sweepAll(t, p, reqs); fleet.opened != 1 || fleet.asked != 100 || took[999] != time.Second {
			t.Errorf("%d connections and %d probes took %s", fleet.opened, fleet.asked, took[999])
		}
	})
}

func TestSweepBoundsConcurrency(t *testing.T) {
	for _, c := range []struct{ jobs, hosts, want int }{{16, 1, probesPerServer}, {6, 20, 6}, {1, 2, 1}} {
		synctest.Test(t, func(t *testing.T) {
			p, fleet := newFleet(Options{Jobs: c.jobs, Timeout: 2 * time.Second})
			var reqs []model.Request
			for i := range 40 {
				reqs = append(reqs, askFor(fmt.Sprint("host", i%c.hosts), i, "t"))
			}
			seen, _ := sweepAll(t, p, reqs)
			if fleet.mostAtOnce[""] != c.want || fleet.open[""] != 0 {
				t.Errorf("%+v: %d probes ran at once, and %d stayed open", c, fleet.mostAtOnce[""], fleet.open[""])
			}
			for _, observation := range seen {
				if observation.Fault != nil {
					t.Fatalf("%+v: waiting for a turn used up a deadline: %v", c, observation.Fault)
				}
			}
		})
	}
}

func TestSweepPaysOneTimeoutForASilentServer(t *testing.T) {
	for _, host := range []string{"silent", "stuck"} {
		synctest.Test(t, func(t *testing.T) {
			const timeout = 10 * time.Second
			p, fleet := newFleet(Options{Timeout: timeout, Jobs: 2})
			defer close(fleet.unstick)
			var reqs []model.Request
			for i := range 500 {
				reqs = append(reqs, askFor(host, i%50, i))
			}
			seen, took := sweepAll(t, p, append(reqs, askFor("healthy", "shop", "t"), askFor("disk", "shop", "t")))
			for i := range reqs {
				if fault := seen[i].Fault; fault == nil || fault.Verdict != model.Unreachable ||
					fault.Class != "TimeoutError" || took[i] > timeout+cancelGrace {
					t.Fatalf("%s: request %d got %v after %s", host, i, fault, took[i])
				}
			}
			if took[500] != time.Second || took[501] != time.Second {
				t.Errorf("%s: the other results took %s", host, took[500:])
			}
		})
	}
}

func TestSilentServersBarelyDelayASweepOfOneJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newFleet(Options{Timeout: time.Minute, Jobs: 1})
		var reqs []model.Request
		for i := range 10 {
			reqs = append(reqs, askFor(fmt.Sprint("host", i), "shop", "t"), askFor("silent", "shop", "t"))
			reqs[2*i+1].Source.Connection.Params["port"] = fmt.Sprint(i)
		}
		if _, took := sweepAll(t, p, reqs); slices.Max(took) > time.Minute+10*(time.Second+slotTimeout) {
			t.Errorf("the results took %s", took)
		}
	})
}

func TestASilentServerSaysNothingOfItsNamesakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, fleet := newFleet(Options{})
		p.drivers[model.MySQL] = func(context.Context, model.Connection) (driver.Conn, error) {
			return pretendConn{fleet, "other"}, nil
		}
		other := askFor("silent", "shop", "t")
		other.Source.Connection.Engine = model.MySQL
		if seen, _ := sweepAll(t, p, []model.Request{askFor("silent", "shop", "t"), other}); seen[1].Fault != nil {
			t.Errorf("another engine on the same host got %v", seen[1].Fault)
		}
	})
}

func TestSweepKeepsAFaultToItsOwnSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newFleet(Options{})
		wrong, unknown := askFor("a", "shop", "t"), askFor("b", "shop", "t")
		wrong.Source.Connection.Params["password"] = "hunter2"
		unknown.Source.Connection.Engine = "oracle"
		seen, _ := sweepAll(t, p, []model.Request{
			wrong, unknown, askFor("panicking", "shop", "t"), askFor("a", "shop", "t"),
		})
		for i, cause := range []string{"*** is the wrong password", "no driver for oracle", "index out of range"} {
			if fault := seen[i].Fault; fault == nil || fault.Verdict != model.Unreachable ||
				!strings.Contains(fault.Message, cause) {
				t.Errorf("got %v, want %s", fault, cause)
			}
		}
		if seen[3].Fault != nil {
			t.Errorf("another login to the same server got %v", seen[3].Fault)
		}
	})
}

func TestSweepEndsAtOnceWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newFleet(Options{Jobs: 1})
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		for result := range p.Sweep(ctx, []model.Request{askFor("silent", 1, "t"), askFor("silent", 2, "t")}) {
			t.Errorf("a cancelled probe gave %v", result.Fault)
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("it took %s", took)
		}
	})
}

func TestSweepConnectsOnceToARealSilentServer(t *testing.T) {
	db, silent := testdb.Postgres(t), testnet.Silent(t)
	db.Exec(t, "CREATE TABLE t (t int)")
	reqs := []model.Request{{Source: db.Table("t")}}
	for i := range 200 {
		reqs = append(reqs, model.Request{
			Source: db.Through(silent.Address).With("database", fmt.Sprint(i%20), "sslmode", "disable").
				Table(fmt.Sprint(i)),
		})
	}
	seen, _ := sweepAll(t, New(Options{Timeout: 2 * time.Second}), reqs)
	if seen[0].Fault != nil || seen[200].Fault == nil || seen[200].Fault.Class != "TimeoutError" ||
		silent.Accepted.Load() != 1 {
		t.Errorf("got %v and %v, after %d connections", seen[0].Fault, seen[200].Fault, silent.Accepted.Load())
	}
}
