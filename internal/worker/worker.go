// Package worker makes runs and deliveries durable: it queues them, has each performed once, and commits a run's events.
// Any number of replicas may share one store.
package worker

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"

	"quern/internal/domain"
	"quern/internal/store"
)

// Performer does the work of runs.
type Performer interface {
	// Perform takes a run to its outcome. When ctx ends, it stops and gives the status cancelled.
	Perform(ctx context.Context, claim store.Claim, progress Progress) Result
	// Tidy lets go of what it kept between runs and no longer needs. It is called every two seconds.
	Tidy(ctx context.Context) error
}

// Progress is how a Performer reports on one run.
type Progress interface {
	// Record commits a step or a turn, at the latest before the run ends. After an error, which may be an earlier event's, the run must end.
	// What the event points to must not change afterwards.
	Record(domain.Event) error
	// Notice says what the run is waiting for, or with the empty text that the wait is over.
	Notice(text string)
	// AfterEnd puts off work that the caller need not wait for, until the run's end has been committed.
	AfterEnd(func())
}

// Result is how a run ended.
type Result struct {
	Outcome domain.Outcome
	// SandboxFor is how long this replica keeps the conversation's sandbox, so that its next runs should come here.
	SandboxFor time.Duration
}

// Options configure a replica's worker.
type Options struct {
	Store     *store.Store
	Performer Performer
	// Workers is how many runs this replica takes from the shared queue at a time.
	Workers int
	Metrics prometheus.Registerer
	Logger  *slog.Logger
}

// Worker is one replica's share of the work.
type Worker struct {
	id        string
	store     *store.Store
	performer Performer
	courier   atomic.Pointer[Courier]
	log       *slog.Logger
	queue     *river.Client[*sql.Tx]
	places    map[string]places // by queue, for those whose runs may start at once
	active    activeRuns
	watchers  watchers
	receivers sync.Map // of a Receiver by run id
	workers   int
	metrics   *metrics

	// undrained ends when Drain is called.
	undrained  context.Context
	beginDrain context.CancelFunc

	stopBackground context.CancelFunc
	background     sync.WaitGroup
}

// Start returns once runs are being taken.
func Start(ctx context.Context, options Options) (*Worker, error) {
	w := &Worker{id: uuid.NewString(), store: options.Store, performer: options.Performer, log: options.Logger, workers: options.Workers}
	w.undrained, w.beginDrain = context.WithCancel(context.Background())
	w.metrics = newMetrics(w, options.Metrics)
	if err := w.store.Heartbeat(ctx, w.id); err != nil {
		return nil, err
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	w.stopBackground = stop
	if err := w.startQueue(background); err != nil {
		stop()
		return nil, fmt.Errorf("start the queue: %w", err)
	}
	w.startUpkeep(background)
	return w, nil
}

// Draining reports whether Drain has been called.
func (w *Worker) Draining() bool { return w.undrained.Err() != nil }

// Drain takes no more runs, lets those under way finish for as long as grace, and interrupts the rest.
// Queued runs stay in the store for another replica or the next start.
func (w *Worker) Drain(grace time.Duration) {
	w.beginDrain()
	interrupt := time.AfterFunc(grace, w.active.interruptAll)
	defer interrupt.Stop()
	ctx, cancel := context.WithTimeout(context.Background(), grace+5*time.Second)
	defer cancel()
	if err := cmp.Or(w.queue.Stop(ctx), w.closePlaces(ctx)); err != nil {
		w.log.Error("some runs did not stop in time", "cause", err)
	}
	w.stopBackground()
	w.background.Wait()
	if err := w.store.Retire(ctx, w.id); err != nil {
		w.log.Warn("could not tell the store that this replica has stopped", "cause", err)
	}
}
