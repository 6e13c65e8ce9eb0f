package llm

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"syscall"
	"time"
)

const (
	firstBackOff     = 250 * time.Millisecond
	longestBackOff   = 30 * time.Second
	statusOverloaded = 529 // Anthropic's
)

// retries is how often the same call is worth making again.
func (f *failure) retries() int {
	const few, forAMinute = 4, 8
	switch {
	case f.status == 0 && (errors.Is(f.err, io.EOF) || errors.Is(f.err, io.ErrUnexpectedEOF) ||
		errors.Is(f.err, syscall.ECONNRESET) || errors.Is(f.err, syscall.EPIPE)):
		return few
	case f.mentions("exceeded your current quota, please check your plan") && f.retryAfter == nil: // Out of credit.
		return 0
	case f.retryAfter == nil && (f.status == http.StatusTooManyRequests || f.status == http.StatusServiceUnavailable || f.status == statusOverloaded):
		return forAMinute // Rate limits are counted by the minute.
	case f.status == http.StatusTooManyRequests || f.status == http.StatusRequestTimeout || f.status >= 500:
		return few
	}
	return 0
}

var waitInWords = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[\d.]+(?:ms|h|m|s))+)`)

// waitAskedIn finds the "try again in 4.77s" that stands for a Retry-After.
func waitAskedIn(said string) *time.Duration {
	if match := waitInWords.FindStringSubmatch(said); match != nil {
		if wait, err := time.ParseDuration(match[1]); err == nil {
			return new(wait + firstBackOff)
		}
	}
	return nil
}

// backOff obeys the server. Otherwise it doubles, with jitter so that parallel runs do not return together.
func backOff(retries int, asked *time.Duration) time.Duration {
	if asked != nil {
		return min(*asked, longestBackOff)
	}
	wait := firstBackOff << retries
	return min(wait+rand.N(wait/2), longestBackOff)
}

func pause(ctx context.Context, wait time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}
