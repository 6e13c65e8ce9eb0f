package runner

import (
	"slices"
	"sync"
	"time"

	"quern/pyexec"
)

// idleSandboxes holds the sandboxes of idle conversations, capped by count and by memory. A run takes its own out while it lasts.
type idleSandboxes struct {
	maxCount int
	maxBytes int64

	mu   sync.Mutex
	idle []*keptSandbox // least recently used first
}

type keptSandbox struct {
	conversation string
	profile      pyexec.Profile
	session      *pyexec.Session
	bytes        int64
	expiresAt    time.Time
}

func (s *idleSandboxes) take(conversation string) *keptSandbox {
	taken := s.remove(func(kept *keptSandbox) bool { return kept.conversation == conversation })
	if len(taken) == 0 {
		return nil
	}
	return taken[0]
}

// keep adds a sandbox and ends the least recently used until the caps hold.
func (s *idleSandboxes) keep(kept *keptSandbox) {
	s.mu.Lock()
	s.idle = append(s.idle, kept)
	bytes, evict := s.bytes(), 0
	for ; len(s.idle)-evict > s.maxCount || bytes > s.maxBytes; evict++ {
		bytes -= s.idle[evict].bytes
	}
	evicted := slices.Clone(s.idle[:evict])
	s.idle = slices.Delete(s.idle, 0, evict)
	s.mu.Unlock()
	closeAll(evicted)
}

func (s *idleSandboxes) dropIf(unwanted func(*keptSandbox) bool) { closeAll(s.remove(unwanted)) }

func (s *idleSandboxes) remove(matches func(*keptSandbox) bool) (removed []*keptSandbox) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = slices.DeleteFunc(s.idle, func(kept *keptSandbox) bool {
		if !matches(kept) {
			return false
		}
		removed = append(removed, kept)
		return true
	})
	return removed
}

// census lists the conversations that have a sandbox, and the memory that those use.
func (s *idleSandboxes) census() (conversations []string, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.idle {
		conversations = append(conversations, kept.conversation)
	}
	return conversations, s.bytes()
}

func (s *idleSandboxes) bytes() (total int64) {
	for _, kept := range s.idle {
		total += kept.bytes
	}
	return total
}

func closeAll(all []*keptSandbox) {
	for _, kept := range all {
		kept.session.Close()
	}
}
