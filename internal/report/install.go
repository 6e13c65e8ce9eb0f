package report

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"quern/fault"
	"quern/internal/lazy"
	"quern/internal/local"
)

// Status says whether a Renderer has its programs.
type Status struct {
	// State is ready, absent, installing or failed.
	State   string `json:"state"`
	Message string `json:"message"`
}

// installer gets the renderer's runtime in the background, so that a caller who gives up does not undo it.
type installer struct {
	installed *lazy.Value[string]
	began     atomic.Pointer[time.Time]
	cancel    context.CancelFunc
}

func newInstaller() *installer {
	lifetime, cancel := context.WithCancel(context.Background())
	i := &installer{cancel: cancel}
	i.installed = lazy.New(lifetime, 10*time.Second, func(ctx context.Context) (string, error) {
		i.began.Store(new(time.Now()))
		dir, err := local.Install(ctx, local.Render, nil)
		if err != nil {
			return "", fault.New(fault.SandboxUnavailable, "The renderer could not be installed, which `quern setup` also does: %v", err)
		}
		return dir, nil
	})
	return i
}

// Status neither installs nor waits.
func (i *installer) Status() Status {
	if _, ok := local.Installed(local.Render); ok {
		return Status{State: "ready"}
	}
	if _, _, err := i.installed.Peek(); err != nil {
		return Status{State: "failed", Message: fault.From(err, fault.SandboxUnavailable).Message}
	}
	began := i.began.Load()
	if began == nil {
		return Status{State: "absent", Message: "The first export installs the renderer, which takes a minute or two."}
	}
	return Status{State: "installing", Message: fmt.Sprintf(
		"The renderer and its fonts are being installed (%s so far). This happens once.", time.Since(*began).Round(time.Second))}
}

// Close ends an install that is under way.
func (i *installer) Close() {
	i.cancel()
	i.installed.Settle()
}
