package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"quern/internal/refusal"
	"quern/internal/store"
)

// pollInterval bounds how long news from another replica takes to arrive.
const pollInterval = 200 * time.Millisecond

// watchers are woken at once by this replica's commits, and by one poll for all of them when another replica commits.
type watchers struct {
	mu   sync.Mutex
	runs map[string]*watchedRun
}

type watchedRun struct {
	watches map[*Watch]struct{}
	// polledEvent is the run's last event at the last poll.
	polledEvent int
}

// Watch waits for news of one run.
type Watch struct {
	all     *watchers
	runID   string
	onlyEnd bool
	news    chan struct{}
	// finishedHere is set once this replica has committed the run's end.
	finishedHere atomic.Bool
}

// Watch starts listening for a run's events. Read the store after this call, so that none is missed, and Close it when done.
func (w *Worker) Watch(runID string) *Watch { return w.watchers.add(runID, false) }

func (all *watchers) add(runID string, onlyEnd bool) *Watch {
	id, _ := uuid.Parse(runID) // Anything else becomes the nil UUID, which is no run's.
	watch := &Watch{all: all, runID: id.String(), onlyEnd: onlyEnd, news: make(chan struct{}, 1)}
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.runs == nil {
		all.runs = map[string]*watchedRun{}
	}
	if all.runs[watch.runID] == nil {
		all.runs[watch.runID] = &watchedRun{watches: map[*Watch]struct{}{}}
	}
	all.runs[watch.runID].watches[watch] = struct{}{}
	return watch
}

func (all *watchers) notify(runID string, ended bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if run := all.runs[runID]; run != nil {
		run.wake(ended)
	}
}

// finished is notify for an end that is certain, so that those who await it need not ask the store whether it is.
func (all *watchers) finished(runID string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if run := all.runs[runID]; run != nil {
		for watch := range run.watches {
			watch.finishedHere.Store(true)
		}
		run.wake(true)
	}
}

func (r *watchedRun) wake(ended bool) {
	for watch := range r.watches {
		if ended || !watch.onlyEnd {
			select {
			case watch.news <- struct{}{}:
			default:
			}
		}
	}
}

// pollWatched asks the store about every watched run in one statement.
func (w *Worker) pollWatched(ctx context.Context) error {
	all := &w.watchers
	all.mu.Lock()
	ids := slices.Collect(maps.Keys(all.runs))
	all.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	polled, err := w.store.ProgressOf(ctx, ids)
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, now := range polled {
		// An ended run wakes its watchers at every poll, as their reading of it may have failed.
		if run := all.runs[now.RunID]; run != nil && (now.Ended || now.LastEvent != run.polledEvent) {
			run.polledEvent = now.LastEvent
			run.wake(now.Ended)
		}
	}
	return err
}

// News has a value when the store is worth reading again.
func (w *Watch) News() <-chan struct{} { return w.news }

// Close stops listening.
func (w *Watch) Close() {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	run := w.all.runs[w.runID]
	delete(run.watches, w)
	if len(run.watches) == 0 {
		delete(w.all.runs, w.runID)
	}
}

// Await returns a run once it has ended, or as it is when waiting has ended.
func (w *Worker) Await(waiting context.Context, caller store.Caller, runID string) (store.Run, error) {
	ctx := context.WithoutCancel(waiting)
	w.await(waiting, runID, func() (bool, error) {
		progress, err := w.store.RunProgress(ctx, caller, runID)
		return progress.Ended, err
	})
	return w.store.Run(ctx, caller, runID)
}

// AwaitPolled is Await for a run that a poll started or joined, which may be someone else's.
func (w *Worker) AwaitPolled(waiting context.Context, tenantID, runID string) (store.Run, error) {
	ctx := context.WithoutCancel(waiting)
	w.await(waiting, runID, func() (bool, error) {
		progress, err := w.store.ProgressOf(ctx, []string{runID})
		return err == nil && progress[0].Ended, err
	})
	return w.store.PolledRun(ctx, tenantID, runID)
}

func (w *Worker) await(waiting context.Context, runID string, hasEnded func() (bool, error)) {
	watch := w.watchers.add(runID, true)
	defer watch.Close()
	for waiting.Err() == nil && !watch.finishedHere.Load() {
		// A store that is restarting is worth waiting for; a run that is not there is not.
		if ended, err := hasEnded(); ended || refusal.Is(err, refusal.NotFound) {
			return
		}
		select {
		case <-watch.News():
		case <-waiting.Done():
		}
	}
}

// Watched reports whether anyone on this replica waits for a run.
func (w *Worker) Watched(runID string) bool {
	w.watchers.mu.Lock()
	defer w.watchers.mu.Unlock()
	return w.watchers.runs[runID] != nil
}
