package worker

import (
	"context"
	"time"
)

func (w *Worker) startUpkeep(ctx context.Context) {
	w.every(ctx, time.Second, "heartbeat", func(ctx context.Context) error { return w.store.Heartbeat(ctx, w.id) })
	w.every(ctx, pollInterval, "cancels", w.stopUnwanted)
	w.every(ctx, time.Second, "rescue", w.rescue)
	w.every(ctx, time.Second, "schedules", w.fireSchedules)
	w.every(ctx, pollInterval, "watched runs", w.pollWatched)
	w.every(ctx, 2*time.Second, "sandboxes", w.performer.Tidy)
	w.every(ctx, 30*time.Second, "expiry", w.store.Expire)
}

// every repeats a task until ctx ends, and logs only the first failure of a series.
func (w *Worker) every(ctx context.Context, interval time.Duration, name string, task func(context.Context) error) {
	w.background.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for failing := false; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			err := task(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				w.log.Warn("upkeep failed and will be tried again", "task", name, "cause", err)
			}
			failing = err != nil
		}
	})
}

// stopUnwanted carries a cancel or a deletion from another replica to this one.
func (w *Worker) stopUnwanted(ctx context.Context) error {
	active := w.active.ids()
	if len(active) == 0 {
		return nil
	}
	unwanted, err := w.store.Unwanted(ctx, active)
	for _, id := range unwanted {
		w.active.cancel(id)
	}
	return err
}

// rescue ends the runs of dead replicas and queues the runs that have no job.
func (w *Worker) rescue(ctx context.Context) error {
	interrupted, err := w.store.InterruptOrphans(ctx, w.id, w.active.ids())
	for _, id := range interrupted {
		w.log.Warn("run interrupted: its replica is gone", "run", id)
		w.watchers.notify(id, true)
	}
	if err != nil {
		return err
	}
	ready, err := w.store.Stalled(ctx)
	w.enqueue(ctx, ready, true)
	return err
}
