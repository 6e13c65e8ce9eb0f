package store_test

import (
	"io"
	"os"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/local/pgtest"
	"quern/internal/store"
	"quern/internal/store/storetest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var (
	question  = storetest.Question()
	succeeded = domain.Outcome{Status: domain.Succeeded, Answer: "Three."}
)

// queue is one tenant's runs, with a replica that takes them.
type queue struct {
	storetest.Store
	t       *testing.T
	caller  store.Caller
	replica string
}

func newQueue(t *testing.T, concurrentRuns int) queue {
	s := storetest.New(t)
	return queue{Store: s, t: t, caller: s.NewTenant(concurrentRuns), replica: uuid.NewString()}
}

// submit returns the new run, and those that may now start.
func (q queue) submit(submission store.Submission) (id string, ready []string) {
	q.t.Helper()
	id, admitted, err := q.Submit(q.t.Context(), q.caller, submission)
	require.NoError(q.t, err)
	return id, idsOf(admitted)
}

func (q queue) claim(id string) store.Claim {
	q.t.Helper()
	claim, err := q.Claim(q.t.Context(), q.caller.TenantID, id, q.replica)
	require.NoError(q.t, err)
	return claim
}

func (q queue) start(submission store.Submission) store.Claim {
	q.t.Helper()
	id, _ := q.submit(submission)
	return q.claim(id)
}

func (q queue) finish(claim store.Claim) (ready []string) {
	q.t.Helper()
	admitted, err := q.Finish(q.t.Context(), claim, succeeded, 0)
	require.NoError(q.t, err)
	return idsOf(admitted)
}

func (q queue) cancel(id string) (ready []string) {
	q.t.Helper()
	admitted, err := q.Cancel(q.t.Context(), q.run(id))
	require.NoError(q.t, err)
	return idsOf(admitted)
}

func (q queue) run(id string) store.Run {
	q.t.Helper()
	return q.MustRun(q.caller, id)
}

// beginStep records the start of a step, and returns its id.
func (q queue) beginStep(claim store.Claim) (id string, err error) {
	step := domain.Step{ID: uuid.NewString(), Name: "rows", Kind: domain.KindSQL, Code: "SELECT 3", Status: domain.Running}
	return step.ID, q.RecordStep(q.t.Context(), claim, step, nil)
}

// storeTable records the end of a step, with these bytes as its table, and returns its id.
func (q queue) storeTable(claim store.Claim, table []byte) (id string, err error) {
	step := domain.Step{ID: uuid.NewString(), Name: canary, Kind: domain.KindSQL, Status: domain.Succeeded}
	return step.ID, q.RecordStep(q.t.Context(), claim, step, func(to io.Writer) error {
		_, err := to.Write(table)
		return err
	})
}

// events lists what a run's watchers are told, and requires that it is numbered without a gap.
func (q queue) events(id string) (kinds []store.EventKind) {
	q.t.Helper()
	events, err := q.Events(q.t.Context(), q.caller.TenantID, id, 0)
	require.NoError(q.t, err)
	for i, event := range events {
		require.Equal(q.t, i+1, event.Seq)
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func (q queue) unwanted(ids ...string) []string {
	q.t.Helper()
	unwanted, err := q.Unwanted(q.t.Context(), ids)
	require.NoError(q.t, err)
	return unwanted
}

func (q queue) stalled() []store.Ready {
	q.t.Helper()
	ready, err := q.Stalled(q.t.Context())
	require.NoError(q.t, err)
	return ready
}

func idsOf(ready []store.Ready) (ids []string) {
	for _, run := range ready {
		ids = append(ids, run.RunID)
	}
	return ids
}

// atOnce releases n calls together, and returns the error of each.
func atOnce(n int, call func(i int) error) []error {
	errs, gate := make([]error, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-gate
			errs[i] = call(i)
		})
	}
	close(gate)
	calls.Wait()
	return errs
}

// failures leaves out the calls that worked.
func failures(errs []error) (failed []error) {
	for _, err := range errs {
		if err != nil {
			failed = append(failed, err)
		}
	}
	return failed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
