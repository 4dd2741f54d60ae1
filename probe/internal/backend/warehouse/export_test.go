package warehouse

import "context"

// Server lets a test write its tables.
func (c *Conn) Server() Server { return c.server }

// Query runs a statement as Attach does, but without describing it first.
func (c *Conn) Query(ctx context.Context, statement string) error {
	return c.classify(ctx, await(ctx, func() error {
		return c.server.Query(ctx, statement, func([]any) error { return nil })
	}))
}
