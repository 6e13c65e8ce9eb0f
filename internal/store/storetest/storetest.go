// Package storetest gives tests a store of their own on real PostgreSQL. Their TestMain must call pgtest.Main.
package storetest

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/store"
)

// Store is a store that ends with its test.
type Store struct {
	*store.Store
	URL string
	t   testing.TB
}

// New opens a store in a new database.
func New(t testing.TB) Store {
	t.Helper()
	return Open(t, pgtest.Database(t, ""))
}

// Open connects to the store at a URL, as one more replica would.
func Open(t testing.TB, url string) Store {
	t.Helper()
	opened, err := store.Open(t.Context(), url, "secret key")
	require.NoError(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return Store{Store: opened, URL: url, t: t}
}

// Exec runs statements behind the store's back, such as to let time pass.
func (s Store) Exec(statements string) {
	s.t.Helper()
	pgtest.Exec(s.t, s.URL, statements)
}

// NewTenant makes a tenant that may have so many runs under way, on a service plan of its own, and returns its admin.
func (s Store) NewTenant(concurrentRuns int) store.Caller {
	s.t.Helper()
	name := rand.Text()
	s.SetConcurrentRuns(name, concurrentRuns)
	tenant, err := s.PutTenant(s.t.Context(), name, &name, nil)
	require.NoError(s.t, err)
	key, err := s.CreateKey(s.t.Context(), tenant.ID, store.Key{Name: "admin", Role: store.Admin})
	require.NoError(s.t, err)
	admin, err := s.CallerByKey(s.t.Context(), key.Secret)
	require.NoError(s.t, err)
	return admin
}

// SetConcurrentRuns saves a service plan that has that limit, and otherwise the defaults.
func (s Store) SetConcurrentRuns(servicePlan string, limit int) {
	s.t.Helper()
	plan := store.ServicePlan{Name: servicePlan, Limits: store.DefaultLimits()}
	plan.ConcurrentRuns = limit
	require.NoError(s.t, s.PutServicePlan(s.t.Context(), plan, func(*store.Limits) error { return nil }))
}

// NewConversation starts a conversation, and returns a question in it.
func (s Store) NewConversation(caller store.Caller) store.Submission {
	s.t.Helper()
	conversation, err := s.CreateConversation(s.t.Context(), caller, "")
	require.NoError(s.t, err)
	submission := Question()
	submission.ConversationID = &conversation.ID
	return submission
}

// Question is a run that stands alone.
func Question() store.Submission {
	return store.Submission{Request: store.Request{Question: "How many?"}}
}

// MustRun reads a run.
func (s Store) MustRun(caller store.Caller, id string) store.Run {
	s.t.Helper()
	run, err := s.Run(s.t.Context(), caller, id)
	require.NoError(s.t, err)
	return run
}
