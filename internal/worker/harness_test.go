package worker_test

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/local/pgtest"
	"quern/internal/store"
	"quern/internal/store/storetest"
	"quern/internal/worker"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	workers = 4
	// patience only keeps a broken test from hanging.
	patience = time.Minute
)

var (
	question  = storetest.Question()
	succeeded = worker.Result{Outcome: domain.Outcome{Status: domain.Succeeded}}
)

// performance is a run under way, which lasts until the test ends it or its worker stops it.
type performance struct {
	claim    store.Claim
	progress worker.Progress
	stopped  <-chan struct{}
	ending   chan func() worker.Result
}

func (p performance) end(result worker.Result) { p.ending <- func() worker.Result { return result } }

func (p performance) beginStep() error {
	return p.progress.Record(domain.Event{Step: &domain.Step{ID: uuid.NewString(), Name: "rows", Kind: domain.KindSQL, Status: domain.Running}})
}

// endStep also waits for the earlier events, and reports their failure.
func (p performance) endStep() error {
	return p.progress.Record(domain.Event{Step: &domain.Step{ID: uuid.NewString(), Name: "rows", Kind: domain.KindSQL, Status: domain.Succeeded}})
}

// cluster is a store and a tenant. It is also its replicas' Performer, which hands each run to the test.
type cluster struct {
	storetest.Store
	t      *testing.T
	caller store.Caller
	begun  chan performance
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	return clusterOn(t, storetest.New(t))
}

func clusterOn(t *testing.T, s storetest.Store) *cluster {
	return &cluster{Store: s, t: t, caller: s.NewTenant(workers), begun: make(chan performance, 100)}
}

func (c *cluster) Perform(ctx context.Context, claim store.Claim, progress worker.Progress) worker.Result {
	run := performance{claim: claim, progress: progress, stopped: ctx.Done(), ending: make(chan func() worker.Result, 1)}
	c.begun <- run
	select {
	case end := <-run.ending:
		return end()
	case <-ctx.Done():
		return worker.Result{Outcome: domain.Outcome{Status: domain.Cancelled}}
	}
}

func (*cluster) Tidy(context.Context) error { return nil }

// replica is a worker that may be drained before its test ends.
type replica struct {
	*worker.Worker
	drained sync.Once
}

func (r *replica) Drain(grace time.Duration) { r.drained.Do(func() { r.Worker.Drain(grace) }) }

func (c *cluster) startReplica(log ...slog.Handler) *replica {
	c.t.Helper()
	log = append(log, slog.NewTextHandler(c.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	started, err := worker.Start(c.t.Context(), worker.Options{
		Store: c.Store.Store, Performer: c, Workers: workers, Metrics: prometheus.NewRegistry(), Logger: slog.New(log[0]),
	})
	require.NoError(c.t, err)
	r := &replica{Worker: started}
	c.t.Cleanup(func() { r.Drain(0) })
	return r
}

func (c *cluster) submit(to *replica, submission store.Submission) string {
	c.t.Helper()
	id, err := to.Submit(c.t.Context(), c.caller, submission)
	require.NoError(c.t, err)
	return id
}

// begin submits a run, and waits until some replica has begun it.
func (c *cluster) begin(to *replica, submission store.Submission) performance {
	c.t.Helper()
	return c.expect(c.submit(to, submission))
}

// expect requires that the next run to begin is this one.
func (c *cluster) expect(id string) performance {
	c.t.Helper()
	run := receive(c.t, c.begun)
	require.Equal(c.t, id, run.claim.ID)
	return run
}

// await requires that a replica hears of a run's end.
func (c *cluster) await(on *replica, id string) store.Run {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	run, err := on.Await(ctx, c.caller, id)
	require.NoError(c.t, err)
	require.NoError(c.t, ctx.Err(), "the run is %s", run.Status)
	return run
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("waited in vain")
	}
	return value
}
