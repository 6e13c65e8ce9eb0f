package runtimes

import (
	"context"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/internal/lazy"
	"quern/internal/local"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/planner"
)

const modelLoading = "The local model is being downloaded or loaded. A question asked now waits for it."

// defaultModel is the environment's model, or else the local one. One that cannot be had is tried again when it is next wanted.
type defaultModel struct {
	*lazy.Value[*planner.Model]
	gauge *local.Gauge
	// failure is the latest, and stands as the reason while a further attempt has nothing to show.
	failure atomic.Pointer[string]
}

func newDefaultModel(lifetime context.Context, retryAfter time.Duration, options Options, atClose func(stop func())) *defaultModel {
	m := &defaultModel{gauge: options.ModelGauge}
	m.Value = lazy.New(lifetime, retryAfter, func(ctx context.Context) (*planner.Model, error) {
		model, stop, err := options.OpenModel(ctx)
		atClose(stop)
		if err != nil && ctx.Err() == nil && m.failure.Swap(new(messageOf(err))) == nil {
			options.Logger.Warn("there is no model: only plans, saved analyses, verified questions and plain questions about metrics run", "cause", err)
		}
		return model, err
	})
	return m
}

func (m *defaultModel) availability() Availability {
	m.Start()
	if model, done, err := m.Peek(); done && err == nil {
		return Availability{Available: true, Name: model.Name()}
	}
	download, failure := m.gauge.Download(), m.failure.Load()
	if download == nil && failure != nil {
		return Availability{Reason: *failure}
	}
	return Availability{Reason: modelLoading, Download: download}
}

// ModelAvailability reports on the model that a service plan names, without calling it. No name is the default model.
func (r *Runtimes) ModelAvailability(name string) Availability {
	if name != "" {
		return Availability{Available: true, Name: name}
	}
	return r.model.availability()
}

// DefaultModel waits for the default model.
func (r *Runtimes) DefaultModel(ctx context.Context) (*planner.Model, error) { return r.model.Get(ctx) }

// connectedModel keeps a client, with what it has learnt of its server, for as long as its options stay the same.
type connectedModel struct {
	revision string
	model    *planner.Model
}

// ConnectedModel gives a model as the store has it now, so a change reaches every replica's next run. If it has been
// removed, the run fails: its data goes to no other model.
func (r *Runtimes) ConnectedModel(ctx context.Context, from *store.Store, name string) (*planner.Model, error) {
	stored, err := from.Model(ctx, name)
	if refusal.Is(err, refusal.NotFound) {
		return nil, fault.New(fault.ModelError, "the model %q was removed after this run was accepted: ask again", name)
	} else if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.connected[name].revision != stored.Revision {
		key, err := from.ModelKey(stored)
		if err != nil {
			return nil, err
		}
		r.connected[name] = connectedModel{revision: stored.Revision, model: planner.NewModel(ModelOptions(name, stored.ModelSettings, key))}
	}
	return r.connected[name].model, nil
}

// ModelOptions are a connected model as the planner takes it.
func ModelOptions(name string, settings store.ModelSettings, key string) planner.ModelOptions {
	return planner.ModelOptions{
		Label: name, BaseURL: settings.BaseURL, APIKey: key, Name: settings.Model,
		ContextChars: PromptChars(settings.ContextTokens, settings.ReplyTokens), ReplyTokens: settings.ReplyTokens,
		Vision: settings.Vision, Small: settings.Small, Timeout: time.Duration(settings.TimeoutSeconds) * time.Second,
		InputPrice: settings.InputPrice, OutputPrice: settings.OutputPrice,
	}
}

// PromptChars leaves at least a quarter of the context for the reply, and takes a token for three characters.
// It is zero for a context that is not known.
func PromptChars(contextTokens, replyTokens int) int {
	return 3 * min(contextTokens*3/4, max(contextTokens-replyTokens, contextTokens/2))
}
