package duckdb

import (
	"cmp"
	"context"
	"sync/atomic"

	"quern/internal/memory"
)

// grantStep is what a query asks of the memory budget at first, and each time that its child has outgrown what it has.
// The parent's share of the work, one batch of the result, is part of it.
const (
	grantStep   = 128 << 20
	parentBytes = 32 << 20
)

// residentLimit replaces childMemory in tests.
var residentLimit atomic.Int64

// grant is the part of the memory budget that a child may use for one query. It grows while the budget has room. It
// cannot wait for more, so a query that finds none is stopped, and begins again when a larger grant is free.
type grant struct {
	ctx      context.Context
	bytes    int64
	releases []func()
	starved  bool // the child was stopped because others held the budget
}

func takeGrant(ctx context.Context, bytes int64) (*grant, error) {
	release, err := memory.Take(ctx, bytes)
	if err != nil {
		return nil, err
	}
	return &grant{ctx: ctx, bytes: bytes, releases: []func(){release}}, nil
}

// ceiling is the size at which a child is stopped for good. It is never below DuckDB's own limit, even on a small budget.
func ceiling(ctx context.Context) int64 {
	most := cmp.Or(memory.Most(ctx), childMemory)
	return cmp.Or(residentLimit.Load(), min(max(most, queryMemory), childMemory))
}

// allows reports whether a child of this size may go on.
func (g *grant) allows(resident int64) bool {
	if resident > ceiling(g.ctx) {
		return false
	}
	for resident+parentBytes > g.bytes {
		release, granted := memory.TryTake(g.ctx, grantStep)
		if !granted {
			// No wait could give more than the most that one piece of work is granted.
			g.starved = g.bytes < memory.Most(g.ctx)
			return !g.starved
		}
		g.bytes, g.releases = g.bytes+grantStep, append(g.releases, release)
	}
	return true
}

// next is what to wait for after starving.
func (g *grant) next() int64 { return min(2*(g.bytes+grantStep), childMemory) }

func (g *grant) release() {
	for _, release := range g.releases {
		release()
	}
}
