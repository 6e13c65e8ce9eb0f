// Package service is all that Quern does for a caller, whichever door they came through.
//
// A use case is a method that takes a context and a Caller. It checks the caller's role, spends their quotas and writes
// its audit entry itself, so a door only decodes a request and encodes the reply. What a caller can mend is a *refusal.Error.
package service

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"quern/internal/delivery"
	"quern/internal/memory"
	"quern/internal/report"
	"quern/internal/runner"
	"quern/internal/runtimes"
	"quern/internal/scratch"
	"quern/internal/signon"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/internal/worker"
	"quern/pyexec"
	"quern/sqlstep"
)

// Options configure one replica. Store and Runtimes are the caller's to close, after Drain.
type Options struct {
	Store    *store.Store
	Runtimes *runtimes.Runtimes
	// SourceOptions are the operator's settings for every source.
	SourceOptions sqlstep.Options
	// ScratchDir is the parent of this replica's folder for uploads and copies of their tables.
	ScratchDir string
	// MemoryBytes is what this replica may hold of tables.
	MemoryBytes int64
	// Workers is how many runs this replica takes from the shared queue at a time.
	Workers int
	// MaxSandboxes and MaxSandboxBytes cap the sandboxes that idle conversations keep.
	MaxSandboxes    int
	MaxSandboxBytes int64
	// Mail is nil if no mail can be sent. PublicURL, with no slash at its end, is where links lead; empty leaves them out.
	Mail      *delivery.MailServer
	PublicURL string
	// Provider is nil without single sign-on.
	Provider *signon.Provider
	Logger   *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	store    *store.Store
	runtimes *runtimes.Runtimes
	sources  *sources.Pool
	scratch  *scratch.Dir
	memory   *memory.Budget
	orders   *orders
	renderer *report.Renderer
	runner   *runner.Runner
	worker   *worker.Worker
	metrics  *prometheus.Registry
	log      *slog.Logger

	channels  delivery.Channels
	sendsMail bool
	publicURL string
	provider  *signon.Provider

	// waiting ends when callers may no longer wait for runs.
	waiting    context.Context
	endWaiting context.CancelFunc
}

// Start returns once runs are being taken. A sandbox or a model that cannot be had does not stop it.
func Start(ctx context.Context, options Options) (*Service, error) {
	dir, err := scratch.Open(options.ScratchDir)
	if err != nil {
		return nil, err
	}
	s := &Service{
		store: options.Store, runtimes: options.Runtimes, scratch: dir, log: options.Logger, metrics: prometheus.NewRegistry(),
		sources: sources.NewPool(options.Store, dir, options.SourceOptions), provider: options.Provider,
	}
	s.budgetMemory(options.MemoryBytes)
	s.renderer = report.NewRenderer()
	s.channels, s.sendsMail, s.publicURL = delivery.Open(options.Mail, s.renderer), options.Mail != nil, options.PublicURL
	s.waiting, s.endWaiting = context.WithCancel(context.Background())
	s.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.runner = runner.New(runner.Options{
		Store: s.store, Sources: s.sources, Runtimes: s.runtimes, Memory: s.memory, Scratch: s.scratch, Metrics: s.metrics,
		MaxSandboxes: options.MaxSandboxes, MaxSandboxBytes: options.MaxSandboxBytes,
	})
	s.runtimes.AwaitPool(ctx, pyexec.Analysis)
	s.runtimes.StartModel()
	s.worker, err = worker.Start(ctx, worker.Options{Store: s.store, Performer: s.runner, Workers: options.Workers, Metrics: s.metrics, Logger: s.log})
	if err != nil {
		s.release()
		return nil, err
	}
	s.worker.StartSchedules(courier{s})
	return s, nil
}

// budgetMemory sets a thirty-second of the bytes aside for the orders of sorted tables, which outlast the work that made them.
func (s *Service) budgetMemory(bytes int64) {
	s.orders = newOrders(bytes / 32)
	s.memory = memory.New(bytes - bytes/32)
	gauge := func(name, help string, read func() float64) {
		s.metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read))
	}
	gauge("quern_table_memory_bytes", "Memory that work on tables has been granted.", func() float64 {
		held, _ := s.memory.Use()
		return float64(held)
	})
	gauge("quern_table_memory_waiting", "Work on tables that waits for memory.", func() float64 {
		_, waiting := s.memory.Use()
		return float64(waiting)
	})
}

// budgeted makes work under ctx draw on the memory budget, in the turn of the caller's tenant.
func (s *Service) budgeted(ctx context.Context, caller Caller) context.Context {
	return memory.With(ctx, s.memory, caller.TenantID)
}

// Drain takes no more runs, lets those under way finish for as long as grace, and interrupts the rest.
// Then it ends the waits of those who follow a run that is queued or elsewhere.
func (s *Service) Drain(grace time.Duration) {
	s.worker.Drain(grace)
	s.release()
}

func (s *Service) release() {
	s.endWaiting()
	s.renderer.Close()
	s.runner.Close()
	s.sources.Close()
	s.scratch.Remove()
}

// Ready says why a plan could not run now, if it could not.
func (s *Service) Ready(ctx context.Context) error {
	if s.worker.Draining() {
		return errors.New("the server is shutting down")
	}
	// A frozen store does not answer a cancel either, so the ping is left behind rather than waited for.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	answered := make(chan bool, 1)
	go func() { answered <- s.store.Ping(ctx) == nil }()
	select {
	case ok := <-answered:
		if ok {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("the store does not answer")
}

// Registerer takes a door's own metrics.
func (s *Service) Registerer() prometheus.Registerer { return s.metrics }

// Metrics gives this replica's measurements to the operator.
func (s *Service) Metrics(_ context.Context, caller Caller) (prometheus.Gatherer, error) {
	return s.metrics, Require(caller, Operator)
}
