// Package runner takes a stored run through the planner: it gathers the run's sources, history, skills and sandbox,
// and keeps a conversation's sandbox for its next run.
package runner

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/runtimes"
	"quern/internal/scratch"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/internal/worker"
	"quern/planner"
)

// Options configure a replica's runner.
type Options struct {
	Store    *store.Store
	Sources  *sources.Pool
	Runtimes *runtimes.Runtimes
	Memory   *memory.Budget
	Scratch  *scratch.Dir
	Metrics  prometheus.Registerer
	// MaxSandboxes and MaxSandboxBytes cap the sandboxes that idle conversations keep.
	MaxSandboxes    int
	MaxSandboxBytes int64
}

// Runner is a worker.Performer.
type Runner struct {
	store    *store.Store
	sources  *sources.Pool
	runtimes *runtimes.Runtimes
	memory   *memory.Budget
	scratch  *scratch.Dir
	idle     *idleSandboxes
}

// New starts nothing.
func New(options Options) *Runner {
	idle := &idleSandboxes{maxCount: options.MaxSandboxes, maxBytes: options.MaxSandboxBytes}
	gauge := func(name, help string, read func() float64) {
		promauto.With(options.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	gauge("quern_idle_sandboxes", "Sandboxes that idle conversations keep.", func() float64 {
		conversations, _ := idle.census()
		return float64(len(conversations))
	})
	gauge("quern_idle_sandbox_bytes", "Memory of the sandboxes that idle conversations keep.", func() float64 {
		_, bytes := idle.census()
		return float64(bytes)
	})
	return &Runner{store: options.Store, sources: options.Sources, runtimes: options.Runtimes, memory: options.Memory, scratch: options.Scratch, idle: idle}
}

// Perform runs a claimed run through the planner.
func (r *Runner) Perform(ctx context.Context, claim store.Claim, progress worker.Progress) worker.Result {
	sandbox := r.sandboxFor(claim)
	sandbox.Notify = progress.Notice
	progress.AfterEnd(sandbox.Close)
	outcome := r.plan(memory.With(ctx, r.memory, claim.TenantID), claim, sandbox, progress)
	// The sandbox is put back before the run is finished, as finishing lets the conversation's next run start.
	return worker.Result{Outcome: outcome, SandboxFor: r.keep(claim, sandbox)}
}

func (r *Runner) plan(ctx context.Context, claim store.Claim, sandbox *runtimes.Sandbox, progress worker.Progress) domain.Outcome {
	request, release, err := r.request(ctx, claim, sandbox)
	defer release()
	switch {
	case ctx.Err() != nil:
		return domain.Outcome{Status: domain.Cancelled}
	case err != nil:
		return domain.Outcome{Status: domain.Failed, Error: fault.From(err, fault.Interrupted)}
	}
	spilled := &spillFiles{dir: r.scratch}
	progress.AfterEnd(spilled.close)
	request.OnEvent, request.OnNotice, request.NewFile = progress.Record, progress.Notice, spilled.create
	outcome := planner.Run(ctx, request)
	if doubts := claim.Request.Warnings; len(doubts) > 0 {
		outcome.Warnings, outcome.Verified = slices.Concat(doubts, outcome.Warnings), false
	}
	r.explainFailure(ctx, claim, request, &outcome)
	return outcome
}

// Tidy closes unused sources, and ends the idle sandboxes that have expired or whose conversation another replica has deleted.
func (r *Runner) Tidy(ctx context.Context) (err error) {
	r.sources.CloseUnused()
	var deleted []string
	if conversations, _ := r.idle.census(); len(conversations) > 0 {
		deleted, err = r.store.DeletedConversations(ctx, conversations)
	}
	r.idle.dropIf(func(kept *keptSandbox) bool {
		return time.Now().After(kept.expiresAt) || slices.Contains(deleted, kept.conversation)
	})
	return err
}

// DropSandbox ends a conversation's idle sandbox, if it is here.
func (r *Runner) DropSandbox(conversationID string) {
	r.idle.dropIf(func(kept *keptSandbox) bool { return kept.conversation == conversationID })
}

// Close ends every idle sandbox.
func (r *Runner) Close() { r.idle.dropIf(func(*keptSandbox) bool { return true }) }
