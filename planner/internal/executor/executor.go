// Package executor runs steps. It owns what they leave: their tables, the doubts about them, and the knowledge of which
// of them a model may see. It never calls a model.
//
// Each kind of step has a handler, in a file of its own.
package executor

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/pyexec"
)

// Config is all that the steps of one run may use.
type Config struct {
	Source  string // for steps that name none; may be empty
	Sources []Source
	Params  map[string]any
	Limits  Limits

	Sandbox Sandbox // nil if code cannot run here
	Profile pyexec.Profile
	Files   pyexec.FileStore // may be nil
	Skills  []domain.Skill   // those that the profile can use

	// Question and Attachments come from the analyst, so a model may see their words even of a private source.
	Question    string
	Attachments []string
	ByModel     bool // a model writes the steps, and can mend one that names a wrong source

	History   []domain.Exchange
	LoadTable func(ctx context.Context, stepID string) (parquet []byte, err error)
	OpenTable func(ctx context.Context, stepID string) (*frame.Stored, error) // takes the place of LoadTable
	NewFile   func() (*os.File, error)                                        // for tables that are not held in memory; may be nil
	OnStep    func(domain.Step) error                                         // when a step starts and when it ends; an error stops the run
}

// Sandbox runs code steps and keeps their variables. A *pyexec.Session is one.
type Sandbox interface {
	Run(ctx context.Context, step pyexec.Step) (pyexec.Outcome, error)
}

// Limits bound a run. A zero value means the default.
type Limits struct {
	Code         pyexec.Limits
	RepairBudget *int // attempts after the first; 3 if nil
	MaxRows      int
	QueryTimeout time.Duration
}

// Executor is one line of work towards an answer. It is not safe for concurrent use.
type Executor struct {
	config    *Config
	ledger    *ledger
	steps     []*domain.Step // those of History, then its own
	inherited int            // how many of steps are of History
	opened    []string       // the skills that the model has opened
}

// ledger is what holds for the whole run, in all its branches.
type ledger struct {
	past  [][]*domain.Step // the steps of each Exchange
	trace []*domain.Step   // this run's, in order

	privateErrors map[*domain.Step]string // failures in words that quote no stored value
	reviews       reviews
	zones         map[string]*time.Location // by source; nil for one that could not say
	macros        macroChecks
	explanations  sync.Map // by question; reviews read it too
	releases      []func() // give back the memory of the tables that are held

	noSandbox     string // why code cannot run, once that is known
	sandboxMissed bool   // a step needed it
}

// New starts a run's first line of work. Close it when the run ends.
func New(ctx context.Context, config Config) *Executor {
	l := &ledger{privateErrors: map[*domain.Step]string{}, zones: map[string]*time.Location{}}
	for _, exchange := range config.History {
		steps := make([]*domain.Step, len(exchange.Steps))
		for i, step := range exchange.Steps {
			steps[i] = &step
		}
		l.past = append(l.past, steps)
	}
	if config.Sandbox == nil {
		l.noSandbox = "this server has no sandbox; quern doctor says why"
	}
	x := newBranch(&config, l)
	if len(config.Attachments) > 0 {
		x.checkMacros(ctx, func(path string) bool { return slices.Contains(config.Attachments, path) })
	}
	return x
}

// Branch starts another line of work, which sees the conversation's steps but none of this run's.
func (x *Executor) Branch() *Executor { return newBranch(x.config, x.ledger) }

func newBranch(config *Config, l *ledger) *Executor {
	steps := slices.Concat(l.past...)
	return &Executor{config: config, ledger: l, steps: steps, inherited: len(steps)}
}

// Close stops the reviews that any branch still has running, and gives the run's memory back.
func (x *Executor) Close() {
	x.ledger.reviews.stop()
	for _, release := range x.ledger.releases {
		release()
	}
}

// Config is what the run was given. Do not change it.
func (x *Executor) Config() *Config { return x.config }

// Steps are those of the conversation, then the executor's own.
func (x *Executor) Steps() []*domain.Step { return x.steps }

// Own are the steps that this executor ran.
func (x *Executor) Own() []*domain.Step { return x.steps[x.inherited:] }

// Past are the steps of one Exchange of the History.
func (x *Executor) Past(exchange int) []*domain.Step { return x.ledger.past[exchange] }

// Trace is every attempt of the run, in all its branches.
func (x *Executor) Trace() []domain.Step {
	steps := make([]domain.Step, len(x.ledger.trace))
	for i, step := range x.ledger.trace {
		steps[i] = *step
	}
	return steps
}

// Run runs normalized steps in order, and stops at the first failure. The error is that step's own, or why the run
// must stop.
func (x *Executor) Run(ctx context.Context, steps ...domain.PlanStep) error {
	for _, planned := range steps {
		step, err := x.track(ctx, planned, handlers[planned.Kind].run)
		if err != nil {
			return err
		}
		x.startReview(ctx, step)
	}
	return ctx.Err()
}

// track does a step's work, records it, and reports its start and its end.
func (x *Executor) track(ctx context.Context, planned domain.PlanStep, work runFunc) (*domain.Step, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	began := time.Now()
	step := &domain.Step{
		ID: uuid.NewString(), Name: planned.Name, Kind: planned.Kind, Purpose: planned.Purpose, Code: planned.Code,
		Source: x.SourceName(planned), Inputs: append([]string{}, planned.Inputs...), Files: []domain.File{},
		Query: planned.Query, Values: planned.Values, Status: domain.Running, StartedAt: began.UTC(),
	}
	if source := x.Source(step.Source); source != nil {
		step.SourceID = source.ID
	}
	if err := x.config.OnStep(*step); err != nil {
		return nil, err
	}
	err := work(ctx, x, step)
	if err == nil {
		err = x.shelve(ctx, step)
	}
	failure := settle(ctx, step, err)
	step.DurationMS = milliseconds(time.Since(began))
	x.steps = append(x.steps, step)
	x.ledger.trace = append(x.ledger.trace, step)
	if err := x.config.OnStep(*step); err != nil {
		return step, err
	}
	return step, failure
}

// settle gives the step its last status, and returns the failure as the caller should see it.
func settle(ctx context.Context, step *domain.Step, err error) error {
	if err == nil {
		step.Status = domain.Succeeded
		return nil
	}
	step.Table, step.Stored, step.Result = nil, nil, nil
	if ctx.Err() != nil {
		step.Status = domain.Cancelled
		return ctx.Err()
	}
	step.Status, step.Error = domain.Failed, fault.From(err, fault.Interrupted)
	if step.Error.Class == fault.Timeout {
		step.Status = domain.TimedOut
	}
	return step.Error
}

// refuse fails a step in the executor's own words, which quote no stored value.
func (x *Executor) refuse(step *domain.Step, failure *fault.Error) error {
	x.ledger.privateErrors[step] = failure.Message
	return failure
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
