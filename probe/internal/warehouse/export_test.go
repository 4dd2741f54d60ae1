package warehouse

// Server lets a test write its tables.
func (c *Conn) Server() Server { return c.server }
