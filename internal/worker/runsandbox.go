package worker

import (
	"context"
	"time"

	"quern/fault"
	"quern/internal/store"
	"quern/pyexec"
)

// runSandbox is a run's hold on a sandbox: its conversation's, or one that is made when code first needs it.
type runSandbox struct {
	worker  *Worker
	claim   store.Claim
	profile pyexec.Profile
	files   pyexec.FileStore
	session *pyexec.Session
}

func (w *Worker) sandboxFor(claim store.Claim) *runSandbox {
	sandbox := &runSandbox{worker: w, claim: claim, profile: pyexec.Profile(claim.Limits.Sandbox)}
	if claim.ConversationID == nil {
		return sandbox
	}
	sandbox.files = w.store.Files(claim.TenantID, claim.Owner, *claim.ConversationID, claim.Limits)
	if kept := w.sandboxes.take(*claim.ConversationID); kept != nil {
		if claim.SandboxReplica == w.id && kept.profile == sandbox.profile && time.Now().Before(kept.expiresAt) && kept.session.Live() {
			sandbox.session = kept.session
		} else {
			kept.session.Close()
		}
	}
	return sandbox
}

// lost reports whether earlier runs left variables that are gone.
func (s *runSandbox) lost() bool { return s.claim.SandboxReplica != "" && s.session == nil }

// Run is planner.Sandbox's.
func (s *runSandbox) Run(ctx context.Context, step pyexec.Step) (pyexec.Outcome, error) {
	if s.session == nil {
		pool, err := s.worker.pools[s.profile].get(ctx)
		if ctx.Err() != nil {
			return pyexec.Outcome{}, ctx.Err()
		}
		if err != nil {
			return pyexec.Outcome{}, fault.From(err, fault.SandboxUnavailable)
		}
		if s.claim.ConversationID != nil {
			if err := s.worker.store.NoteSandbox(ctx, s.claim); err != nil {
				return pyexec.Outcome{}, err
			}
		}
		s.session = pool.Session(pyexec.SessionOptions{Files: s.files, Restarted: s.lost()})
	}
	return s.session.Run(ctx, step)
}

// putBack keeps a conversation's live sandbox for its next run, and returns for how long.
func (s *runSandbox) putBack() time.Duration {
	lifetime := seconds(s.claim.Limits.SandboxMinutes * 60)
	if s.claim.ConversationID == nil || s.session == nil || !s.session.Live() || lifetime == 0 {
		return 0
	}
	s.worker.sandboxes.keep(&keptSandbox{
		conversation: *s.claim.ConversationID, profile: s.profile, session: s.session,
		bytes: s.session.MemoryBytes(), expiresAt: time.Now().Add(lifetime),
	})
	s.session = nil
	return lifetime
}

// discard ends a sandbox that was not kept.
func (s *runSandbox) discard() {
	if s.session != nil {
		s.session.Close()
	}
}
