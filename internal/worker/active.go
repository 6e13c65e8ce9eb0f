package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
)

var errShuttingDown = errors.New("the server is shutting down")

// activeRuns are those that this replica is working on.
type activeRuns struct {
	mu    sync.Mutex
	stops map[string]context.CancelCauseFunc
}

// add returns the run's context, unless the run is active already.
func (a *activeRuns) add(parent context.Context, id string) (ctx context.Context, first bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stops[id] != nil {
		return nil, false
	}
	if a.stops == nil {
		a.stops = map[string]context.CancelCauseFunc{}
	}
	ctx, a.stops[id] = context.WithCancelCause(parent)
	return ctx, true
}

func (a *activeRuns) remove(id string) {
	a.cancel(id)
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.stops, id)
}

func (a *activeRuns) cancel(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if stop := a.stops[id]; stop != nil {
		stop(nil)
	}
}

func (a *activeRuns) interruptAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, stop := range a.stops {
		stop(errShuttingDown)
	}
}

func (a *activeRuns) ids() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Keys(a.stops))
}

func (a *activeRuns) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.stops)
}
