package mcpserver

import "context"

// OnQueued is for a call that arrives by another way than this server. [Queued]
// on the returned context calls queued, perhaps more than once.
func OnQueued(ctx context.Context, queued func()) context.Context {
	return context.WithValue(ctx, queuedKey{}, queued)
}
