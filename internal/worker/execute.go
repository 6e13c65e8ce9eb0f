package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/store"
	"quern/planner"
)

// execute takes a claimed run to its last status.
func (w *Worker) execute(ctx context.Context, claim store.Claim) {
	began := time.Now()
	sandbox := w.sandboxFor(claim)
	outcome := w.plan(ctx, claim, sandbox)
	if outcome.Status == planner.Cancelled && errors.Is(context.Cause(ctx), errShuttingDown) {
		outcome = store.Interrupted()
	}

	// The sandbox is put back first, as finishing lets the conversation's next run start.
	keptFor := sandbox.putBack()
	var ready []store.Ready
	err := w.persist(ctx, func(ctx context.Context) (err error) {
		ready, err = w.store.Finish(ctx, claim, outcome, keptFor)
		return err
	})
	w.watchers.notify(claim.ID, true)
	w.dispatch(ctx, ready)
	sandbox.discard()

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

func (w *Worker) plan(ctx context.Context, claim store.Claim, sandbox *runSandbox) (outcome planner.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error("a run panicked", "run", claim.ID, "cause", cause, "stack", string(debug.Stack()))
			outcome = failure(errors.New("a fault in Quern ended this run; the server's log has the details"))
		}
	}()
	request, release, err := w.request(ctx, claim, sandbox)
	defer release()
	switch {
	case ctx.Err() != nil:
		return planner.Outcome{Status: planner.Cancelled}
	case err != nil:
		return failure(err)
	}
	request.OnEvent = func(event planner.Event) error { return w.record(ctx, claim, event) }
	return planner.Run(ctx, request)
}

func failure(err error) planner.Outcome {
	return planner.Outcome{Status: planner.Failed, Error: fault.From(err, fault.Interrupted)}
}

func messageOf(err error) string { return fault.From(err, fault.Interrupted).Message }

func (w *Worker) record(ctx context.Context, claim store.Claim, event planner.Event) error {
	defer w.watchers.notify(claim.ID, false)
	w.metrics.observeEvent(event)
	// A failed write is not repeated, as one whose reply was lost may have been committed: the run is interrupted instead.
	ctx = context.WithoutCancel(ctx)
	if event.Turn != nil {
		return w.store.RecordTurn(ctx, claim, *event.Turn)
	}
	var table bytes.Buffer
	if event.Step.Table != nil {
		if err := event.Step.Table.Write(&table, frame.WriteOptions{Format: frame.Parquet}); err != nil {
			return fmt.Errorf("store the table of step %s: %w", event.Step.Name, err)
		}
	}
	return w.store.RecordStep(ctx, claim, *event.Step, table.Bytes())
}

// persist repeats a write that is safe to repeat while the store restarts.
func (w *Worker) persist(ctx context.Context, write func(context.Context) error) error {
	ctx = context.WithoutCancel(ctx)
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(pollInterval) {
		err := write(ctx)
		if err == nil || errors.Is(err, store.ErrNotHeld) || w.draining.Load() || time.Now().After(deadline) {
			return err
		}
	}
}
