package probe

import (
	"context"
	"sync"

	"driftline/probe/internal/embedded"
)

// A SQLParser gives the syntax trees of queries, and runs none. It starts its
// engine when it is first used, and is safe for concurrent use. It must be closed.
type SQLParser struct {
	mu     sync.Mutex
	engine *embedded.Engine
}

// Parse returns what DuckDB's json_serialize_sql makes of a query, without defaults and empty values.
func (p *SQLParser) Parse(ctx context.Context, query string) (tree []byte, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.engine == nil {
		if p.engine, err = embedded.Open(ctx, embedded.Options{}); err != nil {
			return nil, err
		}
	}
	const serialize = "SELECT json_serialize_sql(?::VARCHAR, " +
		"skip_null := true, skip_empty := true, skip_default := true)::VARCHAR"
	err = p.engine.DB.QueryRowContext(ctx, serialize, query).Scan(&tree)
	return tree, err
}

// Close stops the engine.
func (p *SQLParser) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.engine == nil {
		return nil
	}
	engine := p.engine
	p.engine = nil
	return engine.Close()
}
