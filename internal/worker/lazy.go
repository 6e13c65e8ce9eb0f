package worker

import (
	"context"
	"math"
	"sync"
	"time"
)

const never = time.Duration(math.MaxInt64)

// lazy opens something slow once, in the background, so that a caller who gives up does not abort it for the others.
// After a failure, callers get that error until retryAfter has passed.
type lazy[T any] struct {
	lifetime   context.Context
	retryAfter time.Duration
	open       func(context.Context) (T, error)

	mu      sync.Mutex
	attempt *attempt[T]
}

type attempt[T any] struct {
	done    chan struct{}
	value   T
	err     error
	endedAt time.Time
}

func newLazy[T any](lifetime context.Context, retryAfter time.Duration, open func(context.Context) (T, error)) *lazy[T] {
	return &lazy[T]{lifetime: lifetime, retryAfter: retryAfter, open: open}
}

func (l *lazy[T]) start() *attempt[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.attempt; a == nil || a.ended() && a.err != nil && time.Since(a.endedAt) > l.retryAfter {
		next := &attempt[T]{done: make(chan struct{})}
		l.attempt = next
		go func() {
			defer close(next.done)
			next.value, next.err = l.open(l.lifetime)
			next.endedAt = time.Now()
		}()
	}
	return l.attempt
}

func (l *lazy[T]) get(ctx context.Context) (value T, err error) {
	a := l.start()
	select {
	case <-a.done:
	case <-ctx.Done():
	}
	if !a.ended() {
		return value, ctx.Err()
	}
	return a.value, a.err
}

func (l *lazy[T]) latest() *attempt[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.attempt
}

// peek neither starts nor waits.
func (l *lazy[T]) peek() (value T, done bool, err error) {
	if a := l.latest(); a != nil && a.ended() {
		return a.value, true, a.err
	}
	return value, false, nil
}

// settle waits for an attempt under way, and returns the value if there is one to close.
func (l *lazy[T]) settle() (value T, ok bool) {
	a := l.latest()
	if a == nil {
		return value, false
	}
	<-a.done
	return a.value, a.err == nil
}

func (a *attempt[T]) ended() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}
