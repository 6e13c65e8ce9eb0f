package pyexec

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"quern/internal/jail"
)

// headStart lets a short step finish before the fork that replaces its spare competes with it for CPU and cache.
// Further demand cuts it short.
const headStart = 20 * time.Millisecond

// box is a jail and what the host knows of its contents.
type box struct {
	*jail.Jail
	busy      sync.Mutex // held by whoever talks to the jail or touches its scratch space
	discarded atomic.Bool

	rehearsed bool              // touched only by the pool's upkeep
	files     map[string]string // the digest of each file that the working directory shares with the store
	staged    staged
}

func (b *box) usable() bool { return b != nil && !b.discarded.Load() && b.Alive() }

// takeSpare returns the oldest spare, which has rehearsed the most, or nil.
func (p *Pool) takeSpare() *box {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.spares) > 0 {
		b := p.spares[0]
		p.spares = slices.Delete(p.spares, 0, 1)
		select {
		case p.wake <- struct{}{}:
		default:
		}
		if b.usable() {
			return b
		}
		p.discardLocked(b)
	}
	return nil
}

// keepSpares forks and rehearses spares until the zygote dies or the pool is closed.
func (p *Pool) keepSpares(zygote *jail.Zygote) {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	go func() {
		<-zygote.Done()
		cancel()
	}()
	for ctx.Err() == nil {
		var again <-chan time.Time
		switch count, novice := p.surveySpares(); {
		case count < p.options.Spares:
			if p.addSpare(ctx, zygote) {
				continue
			}
			again = time.After(time.Second)
		case novice != nil && int(p.running.Load()) < runtime.GOMAXPROCS(0) && !jail.MachineIsBusy():
			p.rehearse(novice)
			continue
		case novice != nil:
			again = time.After(10 * time.Millisecond)
		}
		select {
		case <-again:
		case <-p.wake:
			if again == nil {
				p.sleep(headStart, p.wake)
			}
		case <-ctx.Done():
		}
	}
}

// surveySpares counts the spares and finds the oldest that has more to rehearse.
func (p *Pool) surveySpares() (int, *box) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.spares, func(b *box) bool { return !b.rehearsed }); i >= 0 {
		return len(p.spares), p.spares[i]
	}
	return len(p.spares), nil
}

func (p *Pool) addSpare(ctx context.Context, zygote *jail.Zygote) bool {
	b, err := p.fork(ctx, zygote)
	if err != nil {
		if ctx.Err() == nil {
			p.options.Logger.Warn("cannot fork a spare sandbox", "profile", p.options.Profile, "error", err)
		}
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spares = append(p.spares, b)
	return true
}

// rehearse has a spare do one short exercise on made-up data. A forked process pays for each page that it first
// touches, and this pays ahead for the pages that common work needs. A session that takes the spare meanwhile waits
// for this one exercise.
func (p *Pool) rehearse(b *box) {
	b.busy.Lock()
	defer b.busy.Unlock()
	p.mu.Lock()
	stillSpare := slices.Contains(p.spares, b)
	p.mu.Unlock()
	if !stillSpare {
		return
	}
	stuck := time.AfterFunc(10*time.Second, func() { p.discard(b) })
	defer stuck.Stop()
	var answer reply
	err := b.send(request{Kind: "rehearse"})
	if err == nil {
		answer, err = readReply(b.Replies(), 0, nil)
	}
	if err != nil {
		p.discard(b)
	}
	if b.rehearsed = answer.Status != statusMore; b.rehearsed && err == nil {
		// Only limits that change are written, so a step with the usual ones finds them set.
		_ = b.setLimits(*p.usualLimits.Load(), 0, 0)
		b.Usage()
	}
}
