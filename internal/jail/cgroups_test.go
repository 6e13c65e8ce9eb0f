package jail

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestOwnCgroupsAreFoundInEachLayout(t *testing.T) {
	const (
		unifiedMount = "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
		legacyMounts = "31 24 0:27 /docker/a /cg/memory rw - cgroup cgroup rw,memory\n" +
			"32 24 0:28 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n" +
			"33 24 0:29 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n" +
			"34 24 0:30 / /cg/pids rw - cgroup cgroup rw,pids\n"
	)
	dirs, unified, err := ownCgroups("0::/system.slice/quern.service/"+hostLeaf+"\n", unifiedMount)
	require.NoError(t, err)
	assert.True(t, unified)
	assert.Equal(t, []string{"/sys/fs/cgroup/system.slice/quern.service"}, distinct(dirs))

	dirs, unified, err = ownCgroups("4:memory:/docker/a/b\n3:cpu,cpuacct:/c\n2:pids:/\n0::/\n", unifiedMount+legacyMounts)
	require.NoError(t, err)
	assert.False(t, unified)
	assert.Equal(t, map[string]string{"memory": "/cg/memory/b", "cpu": "/cg/cpu,cpuacct/c", "pids": "/cg/pids"}, dirs)

	_, _, err = ownCgroups("4:memory:/elsewhere\n", legacyMounts)
	assert.ErrorContains(t, err, "memory cgroup is not mounted")
}

func TestTheSweepTakesOnlyOurOwnUnlockedCgroups(t *testing.T) {
	parent := t.TempDir()
	stale, living, foreign := filepath.Join(parent, poolPrefix+"a"), filepath.Join(parent, poolPrefix+"b"), filepath.Join(parent, "other")
	for _, dir := range []string{stale, living, foreign} {
		require.NoError(t, os.Mkdir(dir, 0o755))
	}
	held, err := lock(living, unix.LOCK_EX)
	require.NoError(t, err)
	defer closeAll(held)

	sweep(parent)
	assert.NoDirExists(t, stale)
	assert.DirExists(t, living)
	assert.DirExists(t, foreign)
}
