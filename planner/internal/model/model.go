// Package model is what the strategies know of a language model: how to ask it, how to treat it, and how to read its reply.
package model

import (
	"context"
	"time"

	"quern/internal/domain"
	"quern/planner/internal/llm"
)

// Model gives one reply to a chat.
type Model interface {
	// Complete returns a reply, ctx's error or a MODEL_ERROR. llm.ErrContextFull is in the chain if a shorter prompt would do.
	Complete(ctx context.Context, request llm.Request) (llm.Reply, error)
	Policy() Policy
}

// Server is a Model behind an OpenAI-compatible server.
type Server struct {
	client *llm.Client
	policy Policy
	prices Prices
}

// Prices are for a million tokens.
type Prices struct{ Input, Output float64 }

// NewServer does no I/O.
func NewServer(options llm.Options, policy Policy, prices Prices) *Server {
	options.MaxTokens, options.MostTokens = policy.ReplyTokens, policy.ThinkingTokens
	return &Server{client: llm.New(options), policy: policy, prices: prices}
}

// Complete implements Model.
func (s *Server) Complete(ctx context.Context, request llm.Request) (llm.Reply, error) {
	got, err := s.client.Complete(ctx, request)
	got.Cost = (float64(got.PromptTokens)*s.prices.Input + float64(got.CompletionTokens)*s.prices.Output) / 1e6
	return got, err
}

// List gives the models that the server offers.
func (s *Server) List(ctx context.Context) ([]llm.Listed, error) { return s.client.List(ctx) }

// Policy implements Model.
func (s *Server) Policy() Policy { return s.policy }

// Name is the model's name, if it is known yet.
func (s *Server) Name() string { return s.client.Name() }

// TurnOf records a reply that was asked for at began.
func TurnOf(got llm.Reply, began time.Time) domain.Turn {
	return domain.Turn{
		Model: got.Model, PromptTokens: got.PromptTokens, CompletionTokens: got.CompletionTokens, Cost: got.Cost,
		DurationMS: float64(time.Since(began).Microseconds()) / 1000,
	}
}
