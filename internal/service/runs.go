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
func (s *Service) Runs(ctx context.Context, caller Caller, paging Paging) (List[Run], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[Run]{}, err
	}
	runs, err := s.store.Runs(ctx, caller, paging)
	return store.MapList(runs, viewRun), err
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
	waiting, stop := context.WithTimeout(ctx, min(wait, MaxWait))
	defer stop()
	defer context.AfterFunc(s.waiting, stop)()
	return s.worker.Await(waiting, caller, id)
}
