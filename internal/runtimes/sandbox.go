package runtimes

import (
	"context"
	"fmt"

	"quern/fault"
	"quern/pyexec"
)

// Sandbox is one run's hold on a sandbox. Many runs have no code, so it waits for its pool only when there is some.
// Set its fields before its first step.
type Sandbox struct {
	Profile pyexec.Profile
	Files   pyexec.FileStore
	// Session is one that an earlier run left, or else nil until the first step.
	Session *pyexec.Session
	// Lost says that earlier runs left variables that are gone.
	Lost bool
	// BeforeStart is called before a session is made.
	BeforeStart func(context.Context) error
	// Notify is told what a long wait is for, and then the empty text.
	Notify func(text string)

	runtimes *Runtimes
}

// Sandbox costs nothing until its first step.
func (r *Runtimes) Sandbox(profile pyexec.Profile) *Sandbox {
	return &Sandbox{runtimes: r, Profile: profile}
}

// Run is planner.Sandbox's.
func (s *Sandbox) Run(ctx context.Context, step pyexec.Step) (pyexec.Outcome, error) {
	if s.Session == nil {
		if err := s.start(ctx); err != nil {
			return pyexec.Outcome{}, err
		}
	}
	return s.Session.Run(ctx, step)
}

func (s *Sandbox) start(ctx context.Context) error {
	notice := fmt.Sprintf("The %s sandbox is being set up. The first time, it installs its programs, which can take a few minutes.", s.Profile)
	pool, err := await(ctx, s.runtimes.pools[s.Profile], s.Notify, notice)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fault.From(err, fault.SandboxUnavailable)
	}
	if s.BeforeStart != nil {
		if err := s.BeforeStart(ctx); err != nil {
			return err
		}
	}
	s.Session = pool.Session(pyexec.SessionOptions{Files: s.Files, Restarted: s.Lost})
	return nil
}

// Close ends the session, if there is one.
func (s *Sandbox) Close() {
	if s.Session != nil {
		s.Session.Close()
	}
}
