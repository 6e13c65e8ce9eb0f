package worker

import (
	"context"

	"quern/internal/store"
)

// places are the workers of one queue. Runs that come by a job and runs that start at once share them.
type places chan struct{}

func (p places) take(ctx context.Context) (taken bool) {
	select {
	case p <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// takeIfQuiet succeeds only while most places are free, as then no job can be waiting for one.
func (p places) takeIfQuiet() (taken bool) {
	if len(p) >= cap(p)/2 {
		return false
	}
	select {
	case p <- struct{}{}:
		return true
	default:
		return false
	}
}

func (p places) leave() { <-p }

// startAtOnce spares a run the way through River, which takes longer than a small query. If this replica dies before it
// has claimed the run, the upkeep queues it, as it does any run whose job was lost.
func (w *Worker) startAtOnce(queue string, run store.Ready) (started bool) {
	free := w.places[queue]
	if w.Draining() || !free.takeIfQuiet() {
		return false
	}
	go func() {
		defer free.leave()
		if err := w.work(context.Background(), runJob{Run: run.RunID, Tenant: run.TenantID}); err != nil {
			w.log.Warn("could not claim a run; it will be tried again", "run", run.RunID, "cause", err)
		}
	}()
	return true
}

// workInTurn does a job once its queue has a place for it. One that meets a drain leaves its run to the upkeep.
func (w *Worker) workInTurn(ctx context.Context, queue string, job runJob) error {
	if free, shared := w.places[queue]; shared {
		if !free.take(w.undrained) {
			return nil
		}
		defer free.leave()
	}
	return w.work(ctx, job)
}

// closePlaces waits for the runs that started at once, by taking every place for good.
func (w *Worker) closePlaces(ctx context.Context) error {
	for _, free := range w.places {
		for range cap(free) {
			if !free.take(ctx) {
				return ctx.Err()
			}
		}
	}
	return nil
}
