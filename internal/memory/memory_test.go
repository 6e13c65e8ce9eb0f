package memory_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/memory"
)

const mb = 1 << 20

func take(t *testing.T, ctx context.Context, bytes int64) func() {
	release, err := memory.Take(ctx, bytes)
	require.NoError(t, err)
	return release
}

func TestTheHolderWhoHasLeastGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := memory.New(80 * mb)
		busy, quiet := memory.With(t.Context(), budget, "busy"), memory.With(t.Context(), budget, "quiet")
		first, second := take(t, busy, 40*mb), take(t, busy, 40*mb)
		served := make(chan string, 2)
		for name, ctx := range []context.Context{busy, quiet} {
			go func() {
				defer take(t, ctx, 40*mb)()
				served <- []string{"busy", "quiet"}[name]
			}()
			synctest.Wait()
		}
		first()
		assert.Equal(t, []string{"quiet", "busy"}, []string{<-served, <-served})
		second()
	})
}

func TestSlowClientsCannotHoldUpOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, leave := context.WithCancel(memory.With(t.Context(), memory.New(80*mb), ""))
		defer leave()
		for range 10 {
			go func() { _, _ = memory.TakePaced(ctx, 10*mb) }() // They never finish reading.
		}
		synctest.Wait()
		take(t, ctx, 1000*mb)()
	})
}

func TestAClaimThatGivesUpLetsTheNextThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := memory.New(80 * mb)
		ctx := memory.With(t.Context(), budget, "")
		defer take(t, ctx, 50*mb)()
		impatient, stop := context.WithTimeout(ctx, time.Second)
		defer stop()
		go func() {
			_, err := memory.Take(impatient, 50*mb)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
		}()
		synctest.Wait()
		_, ok := memory.TryTake(ctx, mb)
		assert.False(t, ok, "another waits")
		began := time.Now()
		take(t, ctx, 20*mb)()
		assert.Equal(t, time.Second, time.Since(began), "it fitted, but it was not its turn")
	})
}

func TestAllWorkEndsWithinTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		budget := memory.New(64 * mb)
		var work sync.WaitGroup
		for range rapid.IntRange(1, 40).Draw(t, "pieces") {
			ctx := memory.With(context.Background(), budget, rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "holder"))
			bytes, take := rapid.Int64Range(0, 100*mb).Draw(t, "bytes"), memory.Take
			if rapid.Bool().Draw(t, "paced") {
				take = memory.TakePaced
			}
			work.Go(func() {
				release, err := take(ctx, bytes)
				defer release()
				held, _ := budget.Use()
				assert.NoError(t, err)
				assert.LessOrEqual(t, held, budget.Size())
			})
		}
		work.Wait()
		held, waiting := budget.Use()
		assert.Zero(t, held)
		assert.Zero(t, waiting)
	})
}

func TestWhatIsKeptCannotHoldUpOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := memory.With(t.Context(), memory.New(80*mb), "")
		kept := 0
		for range 80 {
			if _, ok := memory.TryKeep(ctx, mb); ok {
				kept++
			}
		}
		assert.Equal(t, 10, kept)
		_, err := memory.TakePaced(ctx, 1000*mb)
		require.NoError(t, err)
		take(t, ctx, 1000*mb)()
	})
}

func TestATimeLimitDoesNotCountAWaitForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := memory.With(t.Context(), memory.New(80*mb), "")
		time.AfterFunc(time.Minute, take(t, ctx, 50*mb))
		began := time.Now()
		limited, stop := memory.WithTimeout(ctx, time.Second)
		defer stop()
		take(t, limited, 50*mb)()
		<-limited.Done()
		assert.Equal(t, time.Minute+time.Second, time.Since(began))
		assert.ErrorIs(t, context.Cause(limited), context.DeadlineExceeded)
	})
}
