package main

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"quern/fault"
	"quern/internal/local"
	"quern/planner"
	"quern/pyexec"
)

// runtimes are the sandbox pools and the model that a server's worker has asked for.
type runtimes struct {
	log   *slog.Logger
	mu    sync.Mutex
	stops []func()
}

func (r *runtimes) openPool(ctx context.Context, profile pyexec.Profile) (*pyexec.Pool, error) {
	runtime, err := local.Install(ctx, local.Env(profile), os.Stderr)
	if err != nil {
		return nil, fault.New(fault.SandboxUnavailable, "The %s sandbox's runtime could not be installed: %v", profile, err)
	}
	pool, err := pyexec.Start(ctx, pyexec.Options{Runtime: runtime, Profile: profile, Logger: r.log})
	if err == nil {
		r.atClose(pool.Close)
	}
	return pool, err
}

func (r *runtimes) openModel(ctx context.Context) (*planner.Model, error) {
	model, stop, err := openModel(ctx, os.Stderr)
	if err != nil && ctx.Err() == nil {
		r.log.Warn("questions are off, though plans and saved analyses run", "cause", err)
	}
	r.atClose(stop)
	return model, err
}

func (r *runtimes) atClose(stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stops = append(r.stops, stop)
}

func (r *runtimes) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, stop := range r.stops {
		stop()
	}
}
