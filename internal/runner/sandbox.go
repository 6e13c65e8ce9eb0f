package runner

import (
	"context"
	"time"

	"quern/internal/runtimes"
	"quern/internal/store"
	"quern/pyexec"
)

// sandboxFor gives a run its conversation's sandbox if that is still good, and else one that starts when code needs it.
func (r *Runner) sandboxFor(claim store.Claim) *runtimes.Sandbox {
	sandbox := r.runtimes.Sandbox(pyexec.Profile(claim.Limits.Sandbox))
	if claim.ConversationID == nil {
		if files := claim.Request.SavedFiles; len(files) > 0 {
			sandbox.Files = &savedFiles{store: r.store, tenantID: claim.TenantID, files: files}
		}
		return sandbox
	}
	sandbox.Files = r.store.Files(claim.TenantID, claim.Owner, *claim.ConversationID, claim.Limits)
	sandbox.BeforeStart = func(ctx context.Context) error { return r.store.NoteSandbox(ctx, claim) }
	if kept := r.idle.take(*claim.ConversationID); kept != nil {
		latest := claim.SandboxReplica == claim.Replica
		if latest && kept.profile == sandbox.Profile && time.Now().Before(kept.expiresAt) && kept.session.Live() {
			sandbox.Session = kept.session
		} else {
			kept.session.Close()
		}
	}
	sandbox.Lost = claim.SandboxReplica != "" && sandbox.Session == nil
	return sandbox
}

// keep takes a conversation's live session out of a run's sandbox for its next run, and returns for how long.
func (r *Runner) keep(claim store.Claim, sandbox *runtimes.Sandbox) time.Duration {
	lifetime := time.Duration(claim.Limits.SandboxMinutes * float64(time.Minute))
	session := sandbox.Session
	if claim.ConversationID == nil || session == nil || !session.Live() || lifetime == 0 {
		return 0
	}
	sandbox.Session = nil
	r.idle.keep(&keptSandbox{
		conversation: *claim.ConversationID, profile: sandbox.Profile, session: session,
		bytes: session.MemoryBytes(), expiresAt: time.Now().Add(lifetime),
	})
	return lifetime
}
