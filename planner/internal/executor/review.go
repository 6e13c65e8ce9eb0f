package executor

import (
	"context"

	"quern/internal/domain"
	"quern/sqlstep"
)

// reviews run one at a time, beside the steps that follow, so they add little to a run's time or to a source's load.
type reviews struct {
	byStep map[*domain.Step]*review
	latest *review
}

type review struct {
	cancel   context.CancelFunc
	done     chan struct{}
	findings []sqlstep.Finding // set once done is closed
}

func (x *Executor) startReview(ctx context.Context, step *domain.Step) {
	all, examine := &x.ledger.reviews, handlers[step.Kind].review
	if examine == nil || step.Table == nil && step.Stored == nil || all.byStep[step] != nil {
		return
	}
	if all.byStep == nil {
		all.byStep = map[*domain.Step]*review{}
	}
	ctx, cancel := context.WithCancel(ctx)
	previous, next := all.latest, &review{cancel: cancel, done: make(chan struct{})}
	all.byStep[step], all.latest = next, next
	go func() {
		defer close(next.done)
		if previous != nil {
			<-previous.done
		}
		next.findings = examine(ctx, x, step)
	}()
}

func (all *reviews) stop() {
	for _, r := range all.byStep {
		r.cancel()
	}
	if all.latest != nil {
		<-all.latest.done
	}
}

// Findings are the reasons to doubt a step that this run has reviewed. It waits for the review to end.
func (x *Executor) Findings(step *domain.Step) []sqlstep.Finding {
	r := x.ledger.reviews.byStep[step]
	if r == nil {
		return nil
	}
	<-r.done
	return r.findings
}

// Review is Findings, but also reviews a step of an earlier run whose table has been opened, as one that an answer cites has.
func (x *Executor) Review(ctx context.Context, step *domain.Step) []sqlstep.Finding {
	x.startReview(ctx, step)
	return x.Findings(step)
}
