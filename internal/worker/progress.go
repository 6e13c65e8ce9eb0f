package worker

import (
	"bytes"
	"context"
	"fmt"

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
}

// Record does not repeat a failed write, as one whose reply was lost may have been committed.
func (p *progress) Record(event domain.Event) error {
	defer p.worker.watchers.notify(p.claim.ID, false)
	p.worker.metrics.observeEvent(event)
	if event.Turn != nil {
		return p.worker.store.RecordTurn(p.ctx, p.claim, *event.Turn)
	}
	var table bytes.Buffer
	if event.Step.Table != nil {
		if err := event.Step.Table.Write(&table, frame.WriteOptions{Format: frame.Parquet}); err != nil {
			return fmt.Errorf("store the table of step %s: %w", event.Step.Name, err)
		}
	}
	return p.worker.store.RecordStep(p.ctx, p.claim, *event.Step, table.Bytes())
}

func (p *progress) Notice(text string) {
	defer p.worker.watchers.notify(p.claim.ID, false)
	_ = p.worker.store.RecordNotice(p.ctx, p.claim, text) // If the store is away, the next step finds that out.
}

func (p *progress) AfterEnd(work func()) { p.afterEnd = append(p.afterEnd, work) }
