package local

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const micromambaRelease = "2.9.0-0"

var micromambaBuilds = map[string]struct{ platform, sha256 string }{
	"amd64": {"linux-64", "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3"},
	"arm64": {"linux-aarch64", "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7"},
}

func createCondaEnv(ctx context.Context, dir string, packages []string, progress io.Writer) error {
	program, err := micromamba(ctx, progress)
	if err != nil {
		return err
	}
	root, err := cacheFolder("mamba")
	if err != nil {
		return err
	}
	// Environments share packages, and two micromambas that unpack the same one spoil it.
	held, err := lockAndSay(ctx, filepath.Join(root, "packages.lock"), "downloading packages", progress)
	if err != nil {
		return err
	}
	defer held.Close() //nolint:errcheck // Only a lock.
	args := []string{"create", "--yes", "--quiet", "--no-pyc", "--root-prefix", root, "--prefix", dir,
		"--override-channels", "--channel", "conda-forge"}
	return runInEnv(ctx, dir, program, append(args, packages...)...)
}

// micromamba is the one on PATH, or else its makers' pinned release.
func micromamba(ctx context.Context, progress io.Writer) (string, error) {
	if program, err := exec.LookPath("micromamba"); err == nil {
		return program, nil
	}
	build, ok := micromambaBuilds[runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("no micromamba is pinned for %s; install it and put it on PATH", runtime.GOARCH)
	}
	dir, err := cacheFolder("tools")
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "micromamba-"+micromambaRelease)
	release := download{
		url:    "https://github.com/mamba-org/micromamba-releases/releases/download/" + micromambaRelease + "/micromamba-" + build.platform,
		sha256: build.sha256,
		path:   program,
	}
	if err := release.fetch(ctx, progress); err != nil {
		return "", fmt.Errorf("get micromamba (or install it yourself and put it on PATH): %w", err)
	}
	return program, os.Chmod(program, 0o755)
}
