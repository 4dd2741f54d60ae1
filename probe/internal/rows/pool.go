package rows

import (
	"slices"
	"sync"
	"time"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// A Pool passes connections and embedded engines from one finished comparison to the next, since
// opening them is most of what a small table costs. It is safe for concurrent use. A nil Pool keeps nothing.
type Pool struct {
	mu       sync.Mutex
	isClosed bool
	conns    []idleConn
	engines  []*pooledEngine
	// trials has, by connection, what its server has been tried on and got right.
	trials sync.Map
}

type idleConn struct {
	driver.Conn
	key   string
	since time.Time
}

// longestIdle is short enough that no server or firewall will have dropped the connection.
const longestIdle = 10 * time.Second

// A pooledEngine still holds the tables of its earlier comparisons, under names that are not used again.
type pooledEngine struct {
	*embedded.Engine
	memoryLimit int64
	uses        int
}

// An engine is closed once it has served mostUses comparisons, or was loaded with mostCells.
const (
	mostUses  = 100
	mostCells = 1_000_000
)

func (p *Pool) takeConn(connection model.Connection) driver.Conn {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	key := connection.Key()
	i := slices.IndexFunc(p.conns, func(idle idleConn) bool {
		return idle.key == key && time.Since(idle.since) < longestIdle
	})
	if i < 0 {
		return nil
	}
	conn := p.conns[i].Conn
	p.conns = slices.Delete(p.conns, i, i+1)
	return conn
}

// passedTrials lets the tables of a migration share the trials of their server.
func (p *Pool) passedTrials(connection model.Connection) *sync.Map {
	if p == nil {
		return new(sync.Map)
	}
	passed, _ := p.trials.LoadOrStore(connection.Key(), new(sync.Map))
	return passed.(*sync.Map)
}

// canWait reports whether a connection may stay open unused. One to a file may hold a lock, unless it says otherwise.
func canWait(connection model.Connection, conn driver.Conn) bool {
	if session, ok := conn.(driver.Session); ok {
		return session.IsIdle()
	}
	return isOnServer(connection)
}

// keepConn reports whether the pool took a connection over.
func (p *Pool) keepConn(connection model.Connection, conn driver.Conn) bool {
	if p == nil || !canWait(connection, conn) {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.conns = slices.DeleteFunc(p.conns, func(idle idleConn) bool {
		isStale := time.Since(idle.since) >= longestIdle
		if isStale {
			_ = idle.Close() // nothing was written, so nothing is lost
		}
		return isStale
	})
	if !p.isClosed {
		p.conns = append(p.conns, idleConn{conn, connection.Key(), time.Now()})
	}
	return !p.isClosed
}

func (p *Pool) takeEngine(memoryLimit int64) *pooledEngine {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.engines, func(engine *pooledEngine) bool { return engine.memoryLimit == memoryLimit })
	if i < 0 {
		return nil
	}
	engine := p.engines[i]
	p.engines = slices.Delete(p.engines, i, i+1)
	return engine
}

// keepEngine reports whether the pool took an engine over.
func (p *Pool) keepEngine(engine *pooledEngine) bool {
	engine.uses++
	if p == nil || engine.uses >= mostUses || engine.LoadedCells() >= mostCells {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isClosed {
		p.engines = append(p.engines, engine)
	}
	return !p.isClosed
}

// Close closes what the pool holds. Comparisons that are still open then close their own.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.conns {
		_ = idle.Close()
	}
	for _, engine := range p.engines {
		_ = engine.Close() // only temporary files are at stake
	}
	p.isClosed, p.conns, p.engines = true, nil, nil
}

func isOnServer(connection model.Connection) bool {
	return connection.Engine != "" && connection.Engine != model.Files && !connection.Engine.Traits().IsFile
}
