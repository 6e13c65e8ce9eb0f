package duckdb

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/jail"
	"quern/internal/memory"
)

const (
	maxIdleChildren = 2
	idleLifetime    = time.Minute
)

// pool gives each query a child of its own, so that killing one harms no other, and keeps a few for the next queries.
type pool struct {
	dir    string
	closed atomic.Bool

	mu   sync.Mutex
	idle []*process
}

func (p *pool) ask(ctx context.Context, question request, spool *frame.Spool, granted *grant) (response, error) {
	if p.closed.Load() {
		return response{}, fault.New(fault.SourceUnavailable, "the source has been closed")
	}
	if child := p.takeIdle(nil); child != nil {
		// A child may have died while it was idle. A query only reads, so it can be sent again.
		answer, err := p.use(ctx, child, question, spool, granted)
		if err == nil || ctx.Err() != nil || len(child.stderr) > 0 || child.overgrown {
			return answer, err
		}
	}
	child, err := startProcess(p.dir)
	if err != nil {
		return response{}, err
	}
	return p.use(ctx, child, question, spool, granted)
}

func (p *pool) use(ctx context.Context, child *process, question request, spool *frame.Spool, granted *grant) (response, error) {
	spare := context.AfterFunc(ctx, child.kill)
	answer, err := child.exchange(question, spool, granted)
	switch spared := spare(); {
	case err != nil:
		return answer, child.explain(err)
	case spared && !child.overgrown && !isSpent(answer):
		p.keep(ctx, child)
	default:
		child.end()
	}
	return answer, nil
}

// isSpent reports whether a child has grown large, or may be broken, so that a new one is better.
func isSpent(answer response) bool {
	if failure := answer.Failure; failure != nil {
		return answer.More || failure.Fault.Class == fault.MemoryLimit || failure.Fault.Class == fault.SourceUnavailable
	}
	return answer.TooLarge || answer.bytes > 32<<20
}

// takeIdle removes the given child from the idle ones, or for nil the one that was used last.
func (p *pool) takeIdle(child *process) *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := len(p.idle) - 1
	if child != nil {
		at = slices.Index(p.idle, child)
	}
	if at < 0 {
		return nil
	}
	child = p.idle[at]
	p.idle = slices.Delete(p.idle, at, at+1)
	child.expiry.Stop()
	child.release()
	return child
}

// keep ends the child instead if there are enough idle ones, or the memory budget has no room for it.
func (p *pool) keep(ctx context.Context, child *process) {
	release, hasRoom := memory.TryKeep(ctx, jail.ResidentBytes(child.cmd.Process))
	child.release = release
	p.mu.Lock()
	kept := hasRoom && len(p.idle) < maxIdleChildren && !p.closed.Load()
	if kept {
		p.idle = append(p.idle, child)
		child.expiry = time.AfterFunc(idleLifetime, func() {
			if p.takeIdle(child) != nil {
				child.end()
			}
		})
	}
	p.mu.Unlock()
	if !kept {
		child.end()
		release()
	}
}

// close ends the idle children. The others end when their queries do.
func (p *pool) close() {
	p.closed.Store(true)
	for child := p.takeIdle(nil); child != nil; child = p.takeIdle(nil) {
		child.end()
	}
}
