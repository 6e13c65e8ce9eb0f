package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"quern/internal/store"
)

// Courier does the work of schedules.
type Courier interface {
	// Times is a store.Times.
	Times(schedule store.Schedule, now time.Time) (due time.Time, next *time.Time)
	// Deliver makes one try, and commits how it went. When ctx ends, it stops soon and leaves the delivery to a later try.
	Deliver(ctx context.Context, attempt store.Attempt) error
}

// deliveryJob invites a replica to claim a delivery. As with a run, the row is the truth.
type deliveryJob struct {
	Delivery string `json:"delivery"`
}

func (deliveryJob) Kind() string { return "delivery" }

const deliveryQueue = "deliveries"

// scheduledQueues are apart from the analysts', and smaller, so that schedules take none of their workers.
func (w *Worker) scheduledQueues() map[string]river.QueueConfig {
	return map[string]river.QueueConfig{store.ScheduledQueue: {MaxWorkers: max(w.workers/8, 1)}, deliveryQueue: {MaxWorkers: max(w.workers/4, 1)}}
}

// StartSchedules comes after Start, as a courier submits runs to this worker.
func (w *Worker) StartSchedules(courier Courier) { w.courier.Store(&courier) }

func (w *Worker) fireSchedules(ctx context.Context) error {
	courier := w.courier.Load()
	if courier == nil || w.Draining() {
		return nil
	}
	now, err := w.store.Now(ctx)
	if err != nil {
		return err
	}
	return errors.Join(w.store.Fire(ctx, now, (*courier).Times), w.QueueDeliveries(ctx))
}

// QueueDeliveries has those tried now that the upkeep would find within a second.
func (w *Worker) QueueDeliveries(ctx context.Context) error {
	waiting, err := w.store.WaitingDeliveries(ctx, w.id)
	for _, id := range waiting {
		if _, err := w.queue.Insert(ctx, deliveryJob{Delivery: id}, &river.InsertOpts{Queue: deliveryQueue}); err != nil {
			return err
		}
	}
	return err
}

func (w *Worker) deliver(ctx context.Context, job *river.Job[deliveryJob]) error {
	courier := w.courier.Load()
	if courier == nil || w.Draining() {
		return nil // The upkeep queues it again.
	}
	attempt, err := w.store.ClaimDelivery(ctx, job.Args.Delivery, w.id)
	if err == nil {
		// A replica that drains starts no more runs, so a delivery must not go on waiting for its own.
		trying, cancel := context.WithTimeout(w.undrained, store.AttemptTime)
		defer cancel()
		err = (*courier).Deliver(trying, attempt)
	}
	if err != nil && !errors.Is(err, store.ErrNotHeld) {
		w.log.Error("could not store how a delivery went; it will be tried again", "delivery", job.Args.Delivery, "cause", err)
		return w.persist(ctx, func(ctx context.Context) error { return w.store.RetryLater(ctx, attempt, time.Second) })
	}
	return w.QueueDeliveries(ctx)
}
