// Package memory shares one budget among all the work of a process that holds rows.
//
// Work takes what it will need before it begins, and gives it back when it ends. One rule keeps that free of deadlock:
// work that holds some never waits for more. It gives back what it has first, or uses TryTake and spills to disk.
// What must be held across a wait, such as a run's small tables, comes from TryKeep, whose share nothing waits for.
//
// The budget travels in the context, so that code which is also used as a library need not know of it.
// A context without one gets whatever it asks for.
package memory

import (
	"context"
	"slices"
	"sync"
)

// Work that goes at a client's pace may hold pacedEighths of a budget, what is kept keptEighths, and one piece of other
// work the rest. So nothing ever waits for a slow client except another client's download.
const (
	pacedEighths = 2
	keptEighths  = 1
)

// smallBytes is what may pass a queue, if it fits: it is given back too soon to hold anyone up.
const smallBytes = 4 << 20

// Budget is safe for concurrent use.
type Budget struct{ all, paced, kept *pool }

// New makes a budget of that many bytes.
func New(bytes int64) *Budget {
	paced, kept := bytes*pacedEighths/8, bytes*keptEighths/8
	return &Budget{all: newPool(bytes, bytes-paced-kept), paced: newPool(paced, paced), kept: newPool(kept, kept)}
}

// Size is the budget's whole.
func (b *Budget) Size() int64 { return b.all.size }

// Use says how many bytes are held, and how many pieces of work wait.
func (b *Budget) Use() (held int64, waiting int) {
	held, waiting = b.all.use()
	_, waitingForPace := b.paced.use()
	return held, waiting + waitingForPace
}

type share struct {
	budget *Budget
	holder string
}

type shareKey struct{}

// With makes the work under ctx draw on a budget. When there is a queue, the holder who has least goes first.
func With(ctx context.Context, budget *Budget, holder string) context.Context {
	return context.WithValue(ctx, shareKey{}, share{budget: budget, holder: holder})
}

// Inherit makes work under ctx draw on the budget of another context, as work does that outlasts its cause.
func Inherit(ctx, from context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, shareOf(from))
}

func shareOf(ctx context.Context) share {
	found, _ := ctx.Value(shareKey{}).(share)
	return found
}

// Most is the most that one piece of work is granted, or zero if there is no budget.
func Most(ctx context.Context) int64 {
	if s := shareOf(ctx); s.budget != nil {
		return s.budget.all.most
	}
	return 0
}

// Take waits until that many bytes are free, or ctx ends. Work that needs more than Most is granted Most, so only one such
// runs at a time. release may be called more than once, and is never nil.
func Take(ctx context.Context, bytes int64) (release func(), err error) {
	s := shareOf(ctx)
	if s.budget == nil {
		return func() {}, nil
	}
	return s.budget.all.take(ctx, s.holder, bytes)
}

// TakePaced is Take for work that lasts as long as a client cares to read.
func TakePaced(ctx context.Context, bytes int64) (release func(), err error) {
	s := shareOf(ctx)
	if s.budget == nil {
		return func() {}, nil
	}
	bytes = min(bytes, s.budget.paced.most)
	releasePace, err := s.budget.paced.take(ctx, s.holder, bytes)
	if err != nil {
		return releasePace, err
	}
	releaseBytes, err := s.budget.all.take(ctx, s.holder, bytes)
	release = func() {
		releaseBytes()
		releasePace()
	}
	if err != nil {
		release()
	}
	return release, err
}

// TryTake takes bytes only if they are free and nothing waits for them. release is never nil.
func TryTake(ctx context.Context, bytes int64) (release func(), ok bool) {
	s := shareOf(ctx)
	if s.budget == nil {
		return func() {}, true
	}
	return s.budget.all.tryTake(s.holder, bytes)
}

// TryKeep is TryTake for bytes that may stay held while their holder waits, or does nothing.
func TryKeep(ctx context.Context, bytes int64) (release func(), ok bool) {
	s := shareOf(ctx)
	if s.budget == nil {
		return func() {}, true
	}
	releaseShare, ok := s.budget.kept.tryTake(s.holder, bytes)
	if !ok {
		return releaseShare, false
	}
	releaseBytes, ok := s.budget.all.tryTake(s.holder, bytes)
	release = func() {
		releaseBytes()
		releaseShare()
	}
	if !ok {
		release()
	}
	return release, ok
}

type pool struct {
	size, most int64

	mu     sync.Mutex
	held   int64
	heldBy map[string]int64
	queue  []*claim // oldest first
}

type claim struct {
	holder  string
	bytes   int64
	granted chan struct{}
	// passed counts the claims that came later and went first.
	passed int
}

// maxPassed keeps a holder who has much from waiting for ever behind a stream of others.
const maxPassed = 16

func newPool(size, most int64) *pool {
	return &pool{size: size, most: most, heldBy: map[string]int64{}}
}

func (p *pool) use() (held int64, waiting int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held, len(p.queue)
}

func (p *pool) tryTake(holder string, bytes int64) (release func(), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) > 0 || bytes > p.most || !p.fits(bytes) {
		return func() {}, false
	}
	claim := &claim{holder: holder, bytes: bytes}
	p.grant(claim)
	return p.releaser(claim), true
}

func (p *pool) take(ctx context.Context, holder string, bytes int64) (release func(), err error) {
	claim := &claim{holder: holder, bytes: min(bytes, p.most), granted: make(chan struct{})}
	release = p.releaser(claim)
	p.mu.Lock()
	if p.fits(claim.bytes) && (len(p.queue) == 0 || claim.bytes <= smallBytes) {
		p.grant(claim)
		p.mu.Unlock()
		return release, nil
	}
	p.queue = append(p.queue, claim)
	p.serve()
	p.mu.Unlock()
	defer clockOf(ctx).pause()()
	select {
	case <-claim.granted:
		return release, nil
	case <-ctx.Done():
		release()
		return release, ctx.Err()
	}
}

// releaser gives a claim's bytes back, or takes it out of the queue if it has none yet.
func (p *pool) releaser(c *claim) func() {
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if at := slices.Index(p.queue, c); at >= 0 {
			p.queue = slices.Delete(p.queue, at, at+1)
		} else {
			p.held -= c.bytes
			p.heldBy[c.holder] -= c.bytes
			if p.heldBy[c.holder] == 0 {
				delete(p.heldBy, c.holder)
			}
		}
		p.serve()
	})
}

func (p *pool) fits(bytes int64) bool { return p.held+bytes <= p.size }

func (p *pool) grant(c *claim) {
	p.held += c.bytes
	p.heldBy[c.holder] += c.bytes
}

// serve stops at the first claim whose turn it is and that does not fit, or smaller ones would starve it.
func (p *pool) serve() {
	for len(p.queue) > 0 {
		at := p.whoseTurn()
		next := p.queue[at]
		if !p.fits(next.bytes) {
			return
		}
		for _, earlier := range p.queue[:at] {
			earlier.passed++
		}
		p.queue = slices.Delete(p.queue, at, at+1)
		p.grant(next)
		close(next.granted)
	}
}

// whoseTurn is the place of the oldest claim of the holder who has least.
func (p *pool) whoseTurn() (at int) {
	if p.queue[0].passed >= maxPassed {
		return 0
	}
	for i, c := range p.queue {
		if p.heldBy[c.holder] < p.heldBy[p.queue[at].holder] {
			at = i
		}
	}
	return at
}
