package lazy_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"quern/internal/lazy"
)

func TestCallersShareOneOpeningThatNoneOfThemCanAbort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var openings atomic.Int32
		value := lazy.New(t.Context(), lazy.Never, func(ctx context.Context) (int32, error) {
			time.Sleep(time.Minute)
			return openings.Add(1), ctx.Err()
		})
		_, opened := value.Settle()
		assert.False(t, opened, "nobody has asked yet")

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := value.Get(impatient)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		_, done, _ := value.Peek()
		assert.False(t, done)

		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() {
				got, err := value.Get(t.Context())
				assert.NoError(t, err)
				assert.EqualValues(t, 1, got)
			})
		}
		callers.Wait()
	})
}

func TestAFailureStandsUntilItsRetryIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := errors.New("not now")
		outcome := failure
		value := lazy.New(t.Context(), time.Minute, func(context.Context) (bool, error) { return true, outcome })
		_, err := value.Get(t.Context())
		assert.ErrorIs(t, err, failure)

		outcome = nil
		_, err = value.Get(t.Context())
		assert.ErrorIs(t, err, failure)
		time.Sleep(time.Minute + time.Second)
		_, err = value.Get(t.Context())
		assert.NoError(t, err)
	})
}
