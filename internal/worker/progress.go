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
	// pending yields the result of the writes that go on beside the run. It is nil if there are none.
	pending chan error
}

// Record lets the next step begin while a large table is being stored. That step's end waits for both, so the events
// keep their order, and no more than one table is in flight.
func (p *progress) Record(event domain.Event) error {
	if step := event.Step; step != nil && step.Status == domain.Running && p.pending != nil {
		p.beside(event)
		return nil
	}
	if err := p.flush(); err != nil {
		return err
	}
	if event.Step != nil && event.Step.Stored != nil {
		p.beside(event)
		return nil
	}
	return p.write(event)
}

// beside writes an event after those that are pending, unless one of them fails.
func (p *progress) beside(event domain.Event) {
	earlier, done := p.pending, make(chan error, 1)
	p.pending = done
	go func() {
		var err error
		if earlier != nil {
			err = <-earlier
		}
		if err == nil {
			err = p.write(event)
		}
		done <- err
	}()
}

// flush waits for the pending writes.
func (p *progress) flush() (err error) {
	if p.pending != nil {
		err, p.pending = <-p.pending, nil
	}
	return err
}

// write does not repeat a failed write, as one whose reply was lost may have been committed.
func (p *progress) write(event domain.Event) error {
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
	parquet := frame.WriteOptions{Format: frame.Parquet}
	switch {
	case step.Table != nil:
		return func(to io.Writer) error { return step.Table.Write(to, parquet) }
	case step.Stored != nil:
		return func(to io.Writer) error { return step.Stored.Write(to, frame.Selection{}, parquet) }
	}
	return nil
}

func (p *progress) Notice(text string) {
	defer p.worker.watchers.notify(p.claim.ID, false)
	_ = p.worker.store.RecordNotice(p.ctx, p.claim, text) // If the store is away, the next step finds that out.
}

func (p *progress) AfterEnd(work func()) { p.afterEnd = append(p.afterEnd, work) }
