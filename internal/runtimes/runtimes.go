// Package runtimes has the model and the sandboxes that runs use, and gives them to the planner under a service plan's limits.
// The server, `quern ask` and `quern eval` all get theirs here.
package runtimes

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"quern/fault"
	"quern/internal/lazy"
	"quern/internal/local"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// Options say how to get each part. Each is called when its part is first needed, and gives a function that ends it.
type Options struct {
	OpenModel func(context.Context) (model *planner.Model, stop func(), err error)
	OpenPool  func(context.Context, pyexec.Profile) (pool *pyexec.Pool, stop func(), err error)
	// ModelGauge, if set, is where OpenModel writes its progress.
	ModelGauge *local.Gauge
	Logger     *slog.Logger
}

// InstallPool gives an OpenPool that installs a profile's runtime if need be, and starts it with the rest of options.
func InstallPool(options pyexec.Options, progress io.Writer) func(context.Context, pyexec.Profile) (*pyexec.Pool, func(), error) {
	return func(ctx context.Context, profile pyexec.Profile) (*pyexec.Pool, func(), error) {
		dir, err := local.Install(ctx, local.Env(profile), progress)
		if err != nil {
			return nil, nil, fault.New(fault.SandboxUnavailable, "The %s sandbox's runtime could not be installed: %v", profile, err)
		}
		own := options
		own.Runtime, own.Profile = dir, profile
		pool, err := pyexec.Start(ctx, own)
		if err != nil {
			return nil, nil, err
		}
		return pool, pool.Close, nil
	}
}

// Runtimes opens each part in the background. One that cannot be had fails only the runs that need it.
type Runtimes struct {
	model  *defaultModel
	pools  map[pyexec.Profile]*lazy.Value[*pyexec.Pool]
	cancel context.CancelFunc

	mu        sync.Mutex
	stops     []func()
	connected map[string]connectedModel // by name
}

// New opens nothing yet.
func New(options Options) *Runtimes {
	lifetime, cancel := context.WithCancel(context.Background())
	r := &Runtimes{cancel: cancel, pools: map[pyexec.Profile]*lazy.Value[*pyexec.Pool]{}, connected: map[string]connectedModel{}}
	r.model = newDefaultModel(lifetime, time.Minute, options, r.atClose)
	for _, profile := range []pyexec.Profile{pyexec.Analysis, pyexec.Workspace} {
		r.pools[profile] = lazy.New(lifetime, time.Minute, func(ctx context.Context) (*pyexec.Pool, error) {
			pool, stop, err := options.OpenPool(ctx, profile)
			if err != nil && ctx.Err() == nil {
				options.Logger.Warn("code steps are off; `quern doctor` says more", "sandbox", profile, "cause", err)
			}
			r.atClose(stop)
			return pool, err
		})
	}
	return r
}

func (r *Runtimes) atClose(stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if stop != nil {
		r.stops = append(r.stops, stop)
	}
}

// Close ends what was opened, and what is being opened.
func (r *Runtimes) Close() {
	r.cancel()
	r.model.Settle()
	for _, pool := range r.pools {
		pool.Settle()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stop := range r.stops {
		stop()
	}
	r.stops = nil
}

// StartModel begins to open the model, which may mean a download, and does not wait.
func (r *Runtimes) StartModel() { r.model.Start() }

// StartPool begins to start a kind of sandbox, and does not wait.
func (r *Runtimes) StartPool(profile pyexec.Profile) { r.pools[profile].Start() }

// AwaitPool returns once a kind of sandbox has started or has failed to, or ctx has ended.
func (r *Runtimes) AwaitPool(ctx context.Context, profile pyexec.Profile) {
	_, _ = r.pools[profile].Get(ctx)
}

// Equip gives a request its limits, its sandbox and the way to the default model, for which only a run that needs it waits.
func (r *Runtimes) Equip(request *planner.Request, limits store.Limits, sandbox *Sandbox) {
	request.Limits = PlannerLimits(limits)
	request.Sandbox, request.Profile, request.Files = sandbox, sandbox.Profile, sandbox.Files
	request.OpenModel = func(ctx context.Context) (*planner.Model, error) {
		return await(ctx, r.model.Value, sandbox.Notify, modelLoading)
	}
}

// PlannerLimits is a service plan as the planner takes it.
func PlannerLimits(limits store.Limits) planner.Limits {
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	return planner.Limits{
		Code: pyexec.Limits{
			Timeout: seconds(limits.TimeoutSeconds), MemoryMB: limits.MemoryMB, CPUCores: limits.CPUCores,
			OutputMB: limits.OutputMB, DiskMB: limits.DiskMB, Processes: limits.Processes,
		},
		RepairBudget: &limits.RepairBudget,
		MaxRows:      limits.MaxRows,
		QueryTimeout: seconds(*cmp.Or(limits.QueryTimeoutSeconds, &limits.TimeoutSeconds)),
	}
}

// await gets a part, and has notify say what the wait is for if it lasts long enough to be noticed.
func await[T any](ctx context.Context, part *lazy.Value[T], notify func(string), notice string) (T, error) {
	briefly, stop := context.WithTimeout(ctx, 3*time.Second)
	defer stop()
	value, err := part.Get(briefly)
	if briefly.Err() == nil || ctx.Err() != nil {
		return value, err
	}
	if notify != nil {
		notify(notice)
		defer notify("")
	}
	return part.Get(ctx)
}

// Availability says whether a part can be used, and if not why.
type Availability struct {
	Available bool   `json:"available"`
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	// Download is set while the part is being downloaded.
	Download *local.Download `json:"download,omitempty"`
}

// SandboxAvailability reports on a kind of sandbox. One that has not been needed yet counts as available.
func (r *Runtimes) SandboxAvailability(profile pyexec.Profile) Availability {
	if _, _, err := r.pools[profile].Peek(); err != nil {
		return Availability{Name: string(profile), Reason: messageOf(err)}
	}
	return Availability{Available: true, Name: string(profile)}
}

func messageOf(err error) string { return fault.From(err, fault.Interrupted).Message }
