package runtimes

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/planner"
)

func TestAModelThatCouldNotBeHadIsTriedAgain(t *testing.T) {
	outcomes := make(chan error, 1)
	open := func(context.Context) (*planner.Model, func(), error) {
		return planner.NewModel(planner.ModelOptions{Name: "local"}), nil, <-outcomes
	}
	model := newDefaultModel(t.Context(), -1, Options{OpenModel: open, Logger: slog.New(slog.DiscardHandler)}, func(func()) {})
	require.Equal(t, Availability{Reason: modelLoading}, model.availability())

	outcomes <- errors.New("the hub is down")
	model.Settle()
	require.Contains(t, model.availability().Reason, "the hub is down")

	outcomes <- nil
	model.Settle()
	require.Equal(t, Availability{Available: true, Name: "local"}, model.availability())
}
