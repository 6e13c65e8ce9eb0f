package service

import (
	"context"
	"time"

	"quern/internal/refusal"
	"quern/internal/store"
)

const (
	// MaxWait is the longest that one request waits for a run.
	MaxWait = 10 * time.Minute
	// cancelWait lets the reply to a cancel show the run as stopped.
	cancelWait = time.Second
)

func viewed(run store.Run, err error) (Run, error) { return viewRun(run), err }

// Runs lists the caller's own runs, newest first.
func (s *Service) Runs(ctx context.Context, caller Caller, paging Paging) (RunList, error) {
	if err := Require(caller, Viewer); err != nil {
		return RunList{}, err
	}
	return s.store.Runs(ctx, caller, paging)
}

// Run reads a run that is the caller's own or in a shared conversation, after waiting that long for its end.
func (s *Service) Run(ctx context.Context, caller Caller, id string, wait time.Duration) (Run, error) {
	if err := Require(caller, Viewer); err != nil {
		return Run{}, err
	}
	return viewed(s.await(ctx, caller, id, wait))
}

// CancelRun stops one of the caller's runs, on whichever replica has it. One that has ended stays as it is.
func (s *Service) CancelRun(ctx context.Context, caller Caller, id string) (Run, error) {
	run, err := s.ownRun(ctx, caller, id)
	if err != nil {
		return Run{}, err
	}
	if err := s.worker.Cancel(ctx, run); err != nil {
		return Run{}, err
	}
	return viewed(s.await(ctx, caller, run.ID, cancelWait))
}

// DeleteRun removes one of the caller's runs that has ended and stands alone. A viewer may, as their reruns are theirs.
func (s *Service) DeleteRun(ctx context.Context, caller Caller, id string) error {
	if err := Require(caller, Viewer); err != nil {
		return err
	}
	run, err := s.store.Run(ctx, caller, id)
	switch {
	case err != nil:
		return err
	case run.ConversationID != nil:
		return refusal.New(refusal.Conflict, "This run is part of a conversation, whose later runs may rest on it. Delete the conversation instead.")
	case !run.Ended():
		return refusal.New(refusal.Conflict, "This run is %s. Cancel it first.", run.Status)
	}
	return s.store.DeleteRun(ctx, run)
}

// ownRun reads a run that the caller may stop, continue, edit or rate.
func (s *Service) ownRun(ctx context.Context, caller Caller, id string) (store.Run, error) {
	if err := Require(caller, Analyst); err != nil {
		return store.Run{}, err
	}
	run, err := s.store.Run(ctx, caller, id)
	if err == nil && run.Owner != caller.Owner() {
		err = refusal.New(refusal.Forbidden, "This run was shared for reading. Only its owner can change it.")
	}
	return run, err
}

func (s *Service) await(ctx context.Context, caller Caller, id string, wait time.Duration) (store.Run, error) {
	waiting, stop := s.waitFor(ctx, wait)
	defer stop()
	return s.worker.Await(waiting, caller, id)
}

// waitFor gives a context that ends after that long, or when the server stops.
func (s *Service) waitFor(ctx context.Context, wait time.Duration) (waiting context.Context, stop func()) {
	waiting, cancel := context.WithTimeout(ctx, min(wait, MaxWait))
	unhook := context.AfterFunc(s.waiting, cancel)
	return waiting, func() {
		unhook()
		cancel()
	}
}
