package worker

import (
	"context"
	"io"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/store"
)

// progress commits one run's events, and wakes whoever watches it.
type progress struct {
	worker *Worker
	claim  store.Claim
	// ctx does not end with the run, as a stopped run still records the step that was stopped.
	ctx      context.Context
	afterEnd []func()
	// receiver takes the results of a transient run.
	receiver Receiver
}

// Record does not repeat a failed write, as one whose reply was lost may have been committed.
func (p *progress) Record(event domain.Event) error {
	defer p.worker.watchers.notify(p.claim.ID, false)
	p.worker.metrics.observeEvent(event)
	if event.Turn != nil {
		return p.worker.store.RecordTurn(p.ctx, p.claim, *event.Turn)
	}
	step, writeTable := *event.Step, tableOf(*event.Step)
	if p.receiver != nil && writeTable != nil {
		if err := p.receiver.Table(step, writeTable); err != nil {
			return err
		}
		writeTable = nil
	}
	return p.worker.store.RecordStep(p.ctx, p.claim, step, writeTable)
}

// tableOf gives the function that writes a step's table as Parquet, or nil if it has none.
func tableOf(step domain.Step) func(io.Writer) error {
	if step.Table == nil {
		return nil
	}
	return func(to io.Writer) error { return step.Table.Write(to, frame.WriteOptions{Format: frame.Parquet}) }
}

func (p *progress) Notice(text string) {
	defer p.worker.watchers.notify(p.claim.ID, false)
	_ = p.worker.store.RecordNotice(p.ctx, p.claim, text) // If the store is away, the next step finds that out.
}

func (p *progress) AfterEnd(work func()) { p.afterEnd = append(p.afterEnd, work) }
