package memory

import (
	"context"
	"sync"
	"time"
)

// clock counts down only while no work under it waits for memory.
type clock struct {
	outer *clock

	mu      sync.Mutex
	timer   *time.Timer
	ends    time.Time
	left    time.Duration
	waiters int
}

type clockKey struct{}

// WithTimeout is context.WithTimeout, but time spent waiting for memory is not counted. When the time is up, the
// context's cause is context.DeadlineExceeded.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	c := &clock{outer: clockOf(ctx), ends: time.Now().Add(limit)}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, clockKey{}, c))
	c.timer = time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		c.timer.Stop()
		cancel(context.Canceled)
	}
}

func clockOf(ctx context.Context) *clock {
	found, _ := ctx.Value(clockKey{}).(*clock)
	return found
}

// pause stops this clock and those around it. A nil clock does nothing.
func (c *clock) pause() (resume func()) {
	if c == nil {
		return func() {}
	}
	resumeOuter := c.outer.pause()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiters++; c.waiters == 1 {
		c.timer.Stop()
		c.left = time.Until(c.ends)
	}
	return func() {
		resumeOuter()
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.waiters--; c.waiters == 0 {
			c.ends = time.Now().Add(c.left)
			c.timer.Reset(c.left)
		}
	}
}
