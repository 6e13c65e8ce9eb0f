package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"quern/internal/store"
)

// runJob invites a replica to claim a run. The run's row is the truth: a repeated job finds nothing to claim,
// and a lost one is sent again by the upkeep.
type runJob struct {
	Run    string `json:"run"`
	Tenant string `json:"tenant"`
}

func (runJob) Kind() string { return "run" }

// startQueue listens on three queues beside those of schedules: the shared one, this replica's own for the runs that must
// come here, and the reserve, by which a tenant with nothing under way gets past those who have taken every worker.
func (w *Worker) startQueue(ctx context.Context) (err error) {
	w.places = map[string]places{river.QueueDefault: make(places, w.workers), w.id: make(places, w.workers)}
	handlers := river.NewWorkers()
	river.AddWorker(handlers, river.WorkFunc(func(ctx context.Context, job *river.Job[runJob]) error {
		return w.workInTurn(ctx, job.Queue, job.Args)
	}))
	river.AddWorker(handlers, river.WorkFunc(w.deliver))
	queues := w.scheduledQueues()
	for _, name := range []string{river.QueueDefault, w.id, store.ReserveQueue} {
		queues[name] = river.QueueConfig{MaxWorkers: w.workers}
	}
	w.queue, err = river.NewClient(riverdatabasesql.New(w.store.Queue()), &river.Config{
		ID:      w.id,
		Workers: handlers,
		Queues:  queues,
		// On lib/pq, River learns at once only of the jobs that this client inserts, and polls for the others.
		FetchCooldown:               time.Millisecond,
		FetchPollInterval:           pollInterval,
		JobTimeout:                  -1,
		MaxAttempts:                 1,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		Logger:                      slog.New(onlyErrors{w.log.Handler()}),
	})
	if err != nil {
		return err
	}
	return w.queue.Start(ctx)
}

// dispatch comes after the commit that admitted the runs, since a job inserted inside it would wait for the next poll.
func (w *Worker) dispatch(ctx context.Context, ready []store.Ready) {
	w.enqueue(ctx, ready, w.active.count() >= w.workers)
}

func (w *Worker) enqueue(ctx context.Context, ready []store.Ready, crowded bool) {
	for _, run := range ready {
		options := river.InsertOpts{Queue: river.QueueDefault}
		if run.Replica != nil {
			options.Queue = *run.Replica
		} else if run.Scheduled {
			options.Queue = store.ScheduledQueue
		} else if run.First && crowded {
			options.Queue = store.ReserveQueue
		}
		if w.startAtOnce(options.Queue, run) {
			continue
		}
		if _, err := w.queue.Insert(context.WithoutCancel(ctx), runJob{Run: run.RunID, Tenant: run.TenantID}, &options); err != nil {
			w.log.Warn("could not queue a run; it will be tried again", "run", run.RunID, "cause", err)
		}
	}
}

// Submit accepts a run durably and returns its id.
func (w *Worker) Submit(ctx context.Context, caller store.Caller, submission store.Submission) (string, error) {
	id, ready, err := w.store.Submit(ctx, caller, submission)
	if err == nil {
		w.dispatch(ctx, ready)
	}
	return id, err
}

// Cancel stops a run, on whichever replica has it.
func (w *Worker) Cancel(ctx context.Context, run store.Run) error {
	ready, err := w.store.Cancel(ctx, run)
	if err != nil {
		return err
	}
	w.active.cancel(run.ID)
	w.watchers.notify(run.ID, true)
	w.dispatch(ctx, ready)
	return nil
}

// DeleteConversation ends a conversation's runs and empties it. Whichever replica works on one of them notices by itself.
func (w *Worker) DeleteConversation(ctx context.Context, tenantID, id string) error {
	ready, err := w.store.DeleteConversation(ctx, tenantID, id)
	if err == nil {
		w.dispatch(ctx, ready)
	}
	return err
}

func (w *Worker) work(ctx context.Context, job runJob) error {
	if job.Tenant == "" {
		return nil // An earlier release queued it. The upkeep queues its run again.
	}
	runID := job.Run
	// The run is known here before it is claimed, so that no cancel can fall between the two.
	runCtx, first := w.active.add(ctx, runID)
	if !first {
		return nil
	}
	defer w.active.remove(runID)
	claim, err := w.store.Claim(ctx, job.Tenant, runID, w.id)
	if errors.Is(err, store.ErrNotHeld) {
		return nil
	}
	if err != nil {
		return err
	}
	w.watchers.notify(runID, false)
	w.execute(runCtx, claim)
	return nil
}

// onlyErrors keeps River's account of its routine out of the log.
type onlyErrors struct{ slog.Handler }

func (onlyErrors) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelError }
