package store_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/store"
	"quern/internal/store/storetest"
)

// commitsRunsDurably has the server itself refuse any change to a run that would not wait for the disk.
const commitsRunsDurably = `
	CREATE FUNCTION insist() RETURNS trigger LANGUAGE plpgsql AS $$
	BEGIN ASSERT current_setting('synchronous_commit') = 'on', 'a run was not committed durably'; RETURN NULL; END $$;
	CREATE TRIGGER durable AFTER INSERT OR UPDATE ON runs EXECUTE FUNCTION insist()`

// durableDatabase has PostgreSQL's usual setting, which the tests' own server may lack.
func durableDatabase(t *testing.T) string {
	return pgtest.Database(t, `DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = on', current_database()); END $$`)
}

func synchronousCommit(t *testing.T, db *sql.DB) (setting string) {
	require.NoError(t, db.QueryRow(`SHOW synchronous_commit`).Scan(&setting))
	return setting
}

// workHard has heartbeats and whole runs share the store's connections.
func workHard(t *testing.T, s storetest.Store) {
	s.Exec(commitsRunsDurably)
	caller, ctx := s.NewTenant(100), t.Context()
	require.Empty(t, failures(atOnce(40, func(int) error {
		replica := uuid.NewString()
		if err := s.Heartbeat(ctx, replica); err != nil {
			return err
		}
		id, _, err := s.Submit(ctx, caller, question)
		if err != nil {
			return err
		}
		claim, err := s.Claim(ctx, caller.TenantID, id, replica)
		if err != nil {
			return err
		}
		if unwanted, err := s.Unwanted(ctx, []string{id}); err != nil || len(unwanted) > 0 {
			return fmt.Errorf("unwanted %v: %w", unwanted, err)
		}
		_, err = s.Finish(ctx, claim, succeeded, 0)
		return err
	})))
}

func TestOnlyTheQueueCommitsWithoutWaitingForTheDisk(t *testing.T) {
	s := storetest.Open(t, durableDatabase(t))
	workHard(t, s)
	assert.Equal(t, "off", synchronousCommit(t, s.Queue()))
}

// In transaction mode the queue and the runs share sessions, so none of those may be told not to wait.
func TestTheStoreWorksBehindPgBouncer(t *testing.T) {
	direct := durableDatabase(t)
	pooled := pgtest.Bouncer(t, direct)
	require.Empty(t, failures(atOnce(3, func(int) error { // Replicas that start together migrate in turn.
		s, err := store.Open(t.Context(), pooled+"&pgbouncer=true", "secret key")
		if err != nil {
			return err
		}
		return s.Close()
	})))
	assert.False(t, must(store.IsEmpty(t.Context(), pooled)))

	s := storetest.Open(t, pooled)
	workHard(t, s)
	assert.Equal(t, "on", synchronousCommit(t, s.Queue()))
}
