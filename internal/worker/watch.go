package worker

import (
	"context"
	"sync"
	"time"

	"quern/internal/store"
)

// pollInterval bounds how long news from another replica takes to arrive.
const pollInterval = 200 * time.Millisecond

// watchers are woken by this replica's commits. That is only a hint: they also poll, for other replicas' commits.
type watchers struct {
	mu   sync.Mutex
	runs map[string]map[*Watch]struct{}
}

// Watch waits for news of one run.
type Watch struct {
	all     *watchers
	runID   string
	onlyEnd bool
	hint    chan struct{}
}

// Watch starts listening for a run's events. Read the store after this call, so that none is missed, and Close it when done.
func (w *Worker) Watch(runID string) *Watch { return w.watchers.add(runID, false) }

func (all *watchers) add(runID string, onlyEnd bool) *Watch {
	watch := &Watch{all: all, runID: runID, onlyEnd: onlyEnd, hint: make(chan struct{}, 1)}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.runs == nil {
		all.runs = map[string]map[*Watch]struct{}{}
	}
	if all.runs[runID] == nil {
		all.runs[runID] = map[*Watch]struct{}{}
	}
	all.runs[runID][watch] = struct{}{}
	return watch
}

func (all *watchers) notify(runID string, ended bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for watch := range all.runs[runID] {
		if ended || !watch.onlyEnd {
			select {
			case watch.hint <- struct{}{}:
			default:
			}
		}
	}
}

// Next returns when the store is worth reading again, or false when ctx has ended.
func (w *Watch) Next(ctx context.Context) bool {
	select {
	case <-w.hint:
	case <-time.After(pollInterval):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Close stops listening.
func (w *Watch) Close() {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	delete(w.all.runs[w.runID], w)
	if len(w.all.runs[w.runID]) == 0 {
		delete(w.all.runs, w.runID)
	}
}

// Await returns a run once it has ended, or as it is when waiting has ended.
func (w *Worker) Await(waiting context.Context, caller store.Caller, runID string) (store.Run, error) {
	ctx := context.WithoutCancel(waiting)
	watch := w.watchers.add(runID, true)
	defer watch.Close()
	for waiting.Err() == nil {
		ended, err := w.store.RunEnded(ctx, caller, runID)
		// A store that is restarting is worth waiting for; a run that is not there is not.
		if ended || store.Refused(err, store.NotFound) {
			break
		}
		watch.Next(waiting)
	}
	return w.store.Run(ctx, caller, runID)
}
