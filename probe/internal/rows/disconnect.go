package rows

import (
	"context"
	"errors"
	"sync"

	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// idleness is whether a comparison lets go of its sources while nothing reads them.
type idleness struct {
	mu           sync.Mutex
	disconnected bool
	readers      int
}

// Disconnect closes the sides' connections and unlocks their files. The differing rows stay.
func (c *Comparison) Disconnect(ctx context.Context) error {
	c.idle.mu.Lock()
	defer c.idle.mu.Unlock()
	c.idle.disconnected = true
	return c.failure(ctx, c.letGoIfIdle(ctx))
}

func (c *Comparison) letGoIfIdle(ctx context.Context) error {
	if !c.idle.disconnected || c.idle.readers > 0 {
		return nil
	}
	c.hangUp()
	return c.Engine.DetachFiles(context.WithoutCancel(ctx))
}

// WithSources does work that reads the sides. If they were disconnected, it opens them for so long.
func (c *Comparison) WithSources(ctx context.Context, work func() error) error {
	err := c.addReader(ctx)
	if errors.Is(err, embedded.ErrFileChanged) {
		err = compare.ConnectorErrorf("%w", redact.NoValues(err))
	} else if err == nil {
		err = work()
	}
	c.idle.mu.Lock()
	defer c.idle.mu.Unlock()
	c.idle.readers--
	unlockErr := c.letGoIfIdle(ctx)
	if err == nil {
		err = unlockErr
	}
	return c.failure(ctx, err)
}

func (c *Comparison) addReader(ctx context.Context) error {
	c.idle.mu.Lock()
	defer c.idle.mu.Unlock()
	c.idle.readers++
	if !c.idle.disconnected {
		return nil
	}
	return c.Engine.ReattachFiles(ctx)
}
