package sqlstep

import (
	"context"
	"sync"
	"time"
)

const (
	// A source has pulsePatience to answer, or relapsePatience if it did not answer the last time.
	pulsePatience   = 2 * time.Second
	relapsePatience = 200 * time.Millisecond
)

// pulse is the trial query that callers of Answers share.
type pulse struct {
	mu     sync.Mutex
	latest *trial
}

type trial struct {
	due      time.Time
	done     chan struct{}
	answered bool // set once done is closed
}

// Answers reports whether the source replies to a trivial query at once. It is for work that could do without the
// source: it waits two seconds at most (ten on Trino), and hardly at all for a source that is known to be silent.
func (s *Source) Answers(ctx context.Context) bool {
	if s.engine.Dialect().InChild {
		return true
	}
	t := s.currentTrial()
	select {
	case <-t.done:
		return t.answered
	case <-time.After(time.Until(t.due)):
	case <-ctx.Done():
	}
	return false
}

// currentTrial is the one under way, or else a new one.
func (s *Source) currentTrial() *trial {
	s.pulse.mu.Lock()
	defer s.pulse.mu.Unlock()
	patience := pulsePatience
	if last := s.pulse.latest; last != nil {
		select {
		case <-last.done:
		default:
			return last
		}
		if !last.answered {
			patience = relapsePatience
		}
	}
	t := &trial{due: time.Now().Add(s.engine.Dialect().Allow(patience)), done: make(chan struct{})}
	s.pulse.latest = t
	go func() {
		defer close(t.done)
		_, err := s.query(s.catalogs.background, Query{SQL: "SELECT 1"})
		t.answered = err == nil
	}()
	return t
}
