package worker

import (
	"context"
	"io"
	"sync"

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

	mu sync.Mutex
	// last is the latest of the writes that go on beside the run, or nil before the first.
	last *write
}

// write is the commit of one event. Its err may be read once done is closed.
type write struct {
	done chan struct{}
	err  error
}

func (w *write) wait() error {
	if w == nil {
		return nil
	}
	<-w.done
	return w.err
}

// Record lets the run go on while its events are committed, in order. A step's end waits for the earlier events, so a run
// gets at most one step ahead of the store, and no more than one table is in flight.
func (p *progress) Record(event domain.Event) error {
	if event.Step != nil && event.Step.Status != domain.Running {
		if err := p.flush(); err != nil {
			return err
		}
	}
	p.beside(func() error { return p.commit(event) })
	return nil
}

// beside does a commit after those that are pending, unless one of them fails.
func (p *progress) beside(commit func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier, next := p.last, &write{done: make(chan struct{})}
	p.last = next
	go func() {
		defer close(next.done)
		if next.err = earlier.wait(); next.err == nil {
			next.err = commit()
			p.worker.watchers.notify(p.claim.ID, false)
		}
		if next.err != nil {
			p.worker.active.cancel(p.claim.ID) // Nothing that the run still does could be kept.
		}
	}()
}

// flush waits for the pending writes.
func (p *progress) flush() error {
	p.mu.Lock()
	last := p.last
	p.mu.Unlock()
	return last.wait()
}

// commit does not repeat a failed write, as one whose reply was lost may have been committed.
func (p *progress) commit(event domain.Event) error {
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
	p.beside(func() error {
		_ = p.worker.store.RecordNotice(p.ctx, p.claim, text) // If the store is away, the next step finds that out.
		return nil
	})
}

func (p *progress) AfterEnd(work func()) { p.afterEnd = append(p.afterEnd, work) }
