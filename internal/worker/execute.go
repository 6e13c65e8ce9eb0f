package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/store"
)

// execute takes a claimed run to its last status.
func (w *Worker) execute(ctx context.Context, claim store.Claim) {
	began := time.Now()
	progress := &progress{worker: w, claim: claim, ctx: context.WithoutCancel(ctx), receiver: w.receiverOf(claim.ID)}
	result := Result{Outcome: domain.Outcome{Status: domain.Cancelled}}
	// Nobody could read a transient run whose caller is not here.
	if progress.receiver != nil || !claim.Request.Transient {
		result = w.perform(ctx, claim, progress)
	}
	outcome := result.Outcome
	if err := progress.flush(); err != nil {
		outcome = domain.Outcome{Status: domain.Failed, Error: fault.New(fault.Interrupted, "the run's progress could not be recorded: %v", err)}
	}
	if outcome.Status == domain.Cancelled && errors.Is(context.Cause(ctx), errShuttingDown) {
		outcome = store.Interrupted()
	}

	if progress.receiver != nil {
		progress.receiver.Outcome(outcome)
	}
	var ready []store.Ready
	err := w.persist(ctx, func(ctx context.Context) (err error) {
		ready, err = w.store.Finish(ctx, claim, outcome, result.SandboxFor)
		return err
	})
	if err == nil {
		w.watchers.finished(claim.ID)
	} else {
		w.watchers.notify(claim.ID, true)
	}
	w.dispatch(ctx, ready)
	for _, work := range progress.afterEnd {
		work()
	}

	w.metrics.observeRun(outcome, claim, time.Since(began))
	log := w.log.With("run", claim.ID, "tenant", claim.TenantID)
	if outcome.Error != nil {
		log = log.With("class", outcome.Error.Class)
	}
	if err != nil && !errors.Is(err, store.ErrNotHeld) {
		log.Error("could not store the end of a run; it will count as interrupted", "cause", err)
		return
	}
	log.Info("run ended", "status", outcome.Status, "steps", len(outcome.Steps), "ms", time.Since(began).Milliseconds())
}

func (w *Worker) perform(ctx context.Context, claim store.Claim, progress Progress) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error("a run panicked", "run", claim.ID, "cause", cause, "stack", string(debug.Stack()))
			failure := fault.New(fault.Interrupted, "a fault in Quern ended this run; the server's log has the details")
			result = Result{Outcome: domain.Outcome{Status: domain.Failed, Error: failure}}
		}
	}()
	return w.performer.Perform(ctx, claim, progress)
}

// persist repeats a write that is safe to repeat while the store restarts.
func (w *Worker) persist(ctx context.Context, write func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(pollInterval) {
		err := write(ctx)
		if err == nil || errors.Is(err, store.ErrNotHeld) || w.Draining() || time.Now().After(deadline) {
			return err
		}
	}
}
