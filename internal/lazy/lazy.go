// Package lazy opens something slow once, in the background, so that a caller who gives up does not abort it for the others.
package lazy

import (
	"context"
	"math"
	"sync"
	"time"
)

// Never is a wait before a retry that does not end.
const Never = time.Duration(math.MaxInt64)

// Value is opened when it is first asked for.
type Value[T any] struct {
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

// New does not start. After a failure, callers get that error until retryAfter has passed. open is called with lifetime.
func New[T any](lifetime context.Context, retryAfter time.Duration, open func(context.Context) (T, error)) *Value[T] {
	return &Value[T]{lifetime: lifetime, retryAfter: retryAfter, open: open}
}

// Start begins to open the value, and does not wait.
func (l *Value[T]) Start() { l.start() }

func (l *Value[T]) start() *attempt[T] {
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

// Get waits for the value, or until ctx ends.
func (l *Value[T]) Get(ctx context.Context) (value T, err error) {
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

func (l *Value[T]) latest() *attempt[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.attempt
}

// Peek neither starts nor waits.
func (l *Value[T]) Peek() (value T, done bool, err error) {
	if a := l.latest(); a != nil && a.ended() {
		return a.value, true, a.err
	}
	return value, false, nil
}

// Settle waits for an attempt under way, and returns the value if there is one to close.
func (l *Value[T]) Settle() (value T, ok bool) {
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
