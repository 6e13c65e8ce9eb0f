package migrations_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/migrations"
)

// A store that ran a migration never runs it again, so an edit would leave it different from a new one.
func TestMigrationsAreOnlyEverAdded(t *testing.T) {
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	sums := ""
	for _, name := range names {
		text, err := migrations.Files.ReadFile(name)
		require.NoError(t, err)
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(text), name)
	}
	recorded, err := os.ReadFile("SHA256SUMS")
	require.NoError(t, err)
	require.Equal(t, string(recorded), sums, "append a new migration's line to SHA256SUMS, and change no other")
}
