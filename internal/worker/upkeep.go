package worker

import (
	"context"
	"slices"
	"time"
)

func (w *Worker) startUpkeep(ctx context.Context) {
	w.every(ctx, time.Second, "heartbeat", func(ctx context.Context) error { return w.store.Heartbeat(ctx, w.id) })
	w.every(ctx, pollInterval, "cancels", w.stopUnwanted)
	w.every(ctx, time.Second, "rescue", w.rescue)
	w.every(ctx, 2*time.Second, "sandboxes", w.expireSandboxes)
	w.every(ctx, 30*time.Second, "expiry", func(ctx context.Context) error {
		w.sources.closeUnused()
		return w.store.Expire(ctx)
	})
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
	w.dispatch(ctx, ready)
	return err
}

func (w *Worker) expireSandboxes(ctx context.Context) (err error) {
	var deleted []string
	if conversations, _ := w.sandboxes.census(); len(conversations) > 0 {
		deleted, err = w.store.DeletedConversations(ctx, conversations)
	}
	w.sandboxes.dropIf(func(kept *keptSandbox) bool {
		return time.Now().After(kept.expiresAt) || slices.Contains(deleted, kept.conversation)
	})
	return err
}
