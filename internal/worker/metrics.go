package worker

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"quern/internal/domain"
	"quern/internal/store"
)

type metrics struct {
	runs, tokens              *prometheus.CounterVec
	runTime, queueTime, turns prometheus.Histogram
	steps                     *prometheus.HistogramVec
}

func newMetrics(w *Worker, registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, read func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	duration := func(name, help string) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.005, 2, 17)}
	}
	gauge("quern_runs_active", "Runs that this replica is working on.", func() float64 { return float64(w.active.count()) })
	gauge("quern_runs_queued", "Runs that wait, on all replicas.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		waiting, err := w.store.QueueDepth(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(waiting)
	})
	return &metrics{
		runs:      factory.NewCounterVec(prometheus.CounterOpts{Name: "quern_runs_total", Help: "Runs ended here."}, []string{"status", "class"}),
		tokens:    factory.NewCounterVec(prometheus.CounterOpts{Name: "quern_model_tokens_total", Help: "Model tokens used."}, []string{"kind"}),
		runTime:   factory.NewHistogram(duration("quern_run_seconds", "Time from a run's start to its end.")),
		queueTime: factory.NewHistogram(duration("quern_queue_seconds", "Time from a run's acceptance to its start.")),
		turns:     factory.NewHistogram(duration("quern_model_seconds", "Time of a model call.")),
		steps:     factory.NewHistogramVec(duration("quern_step_seconds", "Time of a step."), []string{"kind", "status"}),
	}
}

func (m *metrics) observeRun(outcome domain.Outcome, claim store.Claim, took time.Duration) {
	class := ""
	if outcome.Error != nil {
		class = string(outcome.Error.Class)
	}
	m.runs.WithLabelValues(string(outcome.Status), class).Inc()
	m.runTime.Observe(took.Seconds())
	m.queueTime.Observe(claim.StartedAt.Sub(claim.CreatedAt).Seconds())
}

func (m *metrics) observeEvent(event domain.Event) {
	if turn := event.Turn; turn != nil {
		m.turns.Observe(turn.DurationMS / 1000)
		m.tokens.WithLabelValues("prompt").Add(float64(max(turn.PromptTokens, 0)))
		m.tokens.WithLabelValues("completion").Add(float64(max(turn.CompletionTokens, 0)))
	}
	if step := event.Step; step != nil && step.Status != domain.Running {
		m.steps.WithLabelValues(step.Kind, string(step.Status)).Observe(step.DurationMS / 1000)
	}
}
