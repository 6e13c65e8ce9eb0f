package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

func TestParseSpec(t *testing.T) {
	spec := parseSpec("# Why.\npython=3.13 # pinned\n\npip:fpdf2==2.8\r\nnpm:docx@9")
	require.Equal(t, envSpec{conda: []string{"python=3.13"}, pip: []string{"fpdf2==2.8"}, npm: []string{"docx@9"}}, spec)
}

func TestPostgresMajorIsTheInstalledOne(t *testing.T) {
	_, spec, err := Postgres.locate()
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(spec.conda[0], "postgresql="+postgresMajor+"."), spec.conda)
}

func TestInstallIntoAnEmptyCache(t *testing.T) {
	const small = Env("seccomp")
	program, err := micromamba(t.Context(), nil) // Before the cache moves, so that it is not downloaded again.
	require.NoError(t, err)
	tools := t.TempDir()
	require.NoError(t, os.Symlink(program, filepath.Join(tools, "micromamba")))
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	t.Setenv("QUERN_CACHE_DIR", filepath.Join(t.TempDir(), "new", "cache"))
	defer unix.Umask(unix.Umask(0o077))

	dir, ok := Installed(small)
	require.False(t, ok)
	leftover := filepath.Join(dir, "half-unpacked")
	require.NoError(t, makePublicDir(leftover))

	var installs errgroup.Group
	var progress [2]strings.Builder
	for i := range progress {
		installs.Go(func() error {
			_, err := Install(t.Context(), small, &progress[i])
			return err
		})
	}
	require.NoError(t, installs.Wait())
	require.Equal(t, 1, strings.Count(progress[0].String()+progress[1].String(), "Installing the"))
	require.NoDirExists(t, leftover)
	_, ok = Installed(small)
	require.True(t, ok)
	for _, path := range []string{filepath.Dir(dir), dir, filepath.Join(dir, "include", "seccomp.h")} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.NotZero(t, info.Mode()&0o004, "others cannot read %s", path)
	}
}

func TestInstallNamesAnUnknownEnvironment(t *testing.T) {
	_, err := Install(t.Context(), "cobol", nil)
	require.ErrorContains(t, err, `no environment named "cobol"`)
}
