// Package worker makes runs durable: it queues them, runs each through the planner once, commits its events,
// and keeps conversations' sandboxes. Any number of replicas may share one store.
package worker

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// Options configure a replica's worker.
type Options struct {
	Store *store.Store
	// OpenModel is called once, in the background, as it may have to download a model.
	OpenModel func(context.Context) (*planner.Model, error)
	// OpenPool starts a kind of sandbox: the analysis one at once, and the workspace one when a run first needs it.
	// What it and OpenModel opened is the caller's to close, after Drain.
	OpenPool func(context.Context, pyexec.Profile) (*pyexec.Pool, error)
	// ScratchDir holds this replica's copies of uploaded tables.
	ScratchDir string
	// Workers is how many runs this replica takes from the shared queue at a time.
	Workers int
	// MaxSandboxes and MaxSandboxBytes cap the sandboxes that idle conversations keep.
	MaxSandboxes    int
	MaxSandboxBytes int64
	Logger          *slog.Logger
}

// Worker is one replica's share of the work.
type Worker struct {
	id        string
	store     *store.Store
	log       *slog.Logger
	queue     *river.Client[*sql.Tx]
	model     *lazy[*planner.Model]
	pools     map[pyexec.Profile]*lazy[*pyexec.Pool]
	sandboxes *sandboxes
	sources   *sources
	active    activeRuns
	watchers  watchers
	metrics   *metrics
	draining  atomic.Bool

	stopBackground context.CancelFunc
	background     sync.WaitGroup
}

// Start returns once runs are being taken. A sandbox or a model that cannot be had does not stop it.
func Start(ctx context.Context, options Options) (*Worker, error) {
	scratch, err := openScratch(options.ScratchDir)
	if err != nil {
		return nil, fmt.Errorf("make the scratch folder: %w", err)
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	w := &Worker{
		id: uuid.NewString(), store: options.Store, log: options.Logger, stopBackground: stop,
		model:     newLazy(background, never, options.OpenModel),
		pools:     map[pyexec.Profile]*lazy[*pyexec.Pool]{},
		sandboxes: newSandboxes(options.MaxSandboxes, options.MaxSandboxBytes),
		sources:   newSources(options.Store, scratch),
	}
	w.metrics = newMetrics(w)
	for _, profile := range []pyexec.Profile{pyexec.Analysis, pyexec.Workspace} {
		w.pools[profile] = newLazy(background, time.Minute, func(ctx context.Context) (*pyexec.Pool, error) {
			pool, err := options.OpenPool(ctx, profile)
			if err != nil && ctx.Err() == nil {
				w.log.Warn("code steps are off; `quern doctor` says more", "sandbox", profile, "cause", err)
			}
			return pool, err
		})
	}
	_, _ = w.pools[pyexec.Analysis].get(ctx)
	w.model.start()
	if err := errors.Join(ctx.Err(), w.store.Heartbeat(ctx, w.id)); err != nil {
		w.release()
		return nil, err
	}
	if err := w.startQueue(background, options.Workers); err != nil {
		w.release()
		return nil, fmt.Errorf("start the queue: %w", err)
	}
	w.startUpkeep(background)
	return w, nil
}

// Ready says why a plan could not run now, if it could not.
func (w *Worker) Ready(ctx context.Context) error {
	if w.draining.Load() {
		return errors.New("the server is shutting down")
	}
	if err := w.store.Ping(ctx); err != nil {
		return errors.New("the store does not answer")
	}
	return nil
}

// Drain takes no more runs, lets those under way finish for as long as grace, and interrupts the rest.
// Queued runs stay in the store for another replica or the next start.
func (w *Worker) Drain(grace time.Duration) {
	w.draining.Store(true)
	interrupt := time.AfterFunc(grace, w.active.interruptAll)
	defer interrupt.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), grace+5*time.Second)
	defer cancel()
	if err := w.queue.Stop(ctx); err != nil {
		w.log.Error("some runs did not stop in time", "cause", err)
	}
	w.release()
	if err := w.store.Retire(ctx, w.id); err != nil {
		w.log.Warn("could not tell the store that this replica has stopped", "cause", err)
	}
}

func (w *Worker) release() {
	w.stopBackground()
	w.background.Wait()
	w.sandboxes.dropIf(func(*keptSandbox) bool { return true })
	w.sources.closeAll()
	w.sources.scratch.remove()
	for _, starting := range w.pools {
		starting.settle()
	}
	w.model.settle()
}

// Availability says whether a part can be used, and if not why.
type Availability struct {
	Available bool   `json:"available"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
}

// Model reports on the model without calling it.
func (w *Worker) Model() Availability {
	model, done, err := w.model.peek()
	switch {
	case !done:
		return Availability{Reason: "The local model is being downloaded or loaded. A question asked now waits for it."}
	case err != nil:
		return Availability{Reason: messageOf(err)}
	}
	return Availability{Available: true, Name: model.Name()}
}

// Sandbox reports on a kind of sandbox. One that has not been needed yet counts as available.
func (w *Worker) Sandbox(profile string) Availability {
	if _, _, err := w.pools[pyexec.Profile(profile)].peek(); err != nil {
		return Availability{Name: profile, Reason: messageOf(err)}
	}
	return Availability{Available: true, Name: profile}
}
