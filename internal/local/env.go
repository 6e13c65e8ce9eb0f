package local

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Env names a pinned conda-forge environment. Its spec, envs/NAME.txt, has one package a line:
// "name=version" from conda-forge, "pip:name==version" from PyPI, or "npm:name@version", which
// lands in lib/node_modules.
type Env string

// The environments that Quern uses at run time, and from Trino on those for tests.
const (
	Analysis  Env = "analysis"
	Workspace Env = "workspace"
	Render    Env = "render"
	Postgres  Env = "postgres"
	Llama     Env = "llama"
	Ollama    Env = "ollama"
	Trino     Env = "trino"
	PostGIS   Env = "postgis"
	Mailpit   Env = "mailpit"
	MCP       Env = "mcp"
)

//go:embed envs/*.txt
var specFiles embed.FS

// completeMark is written last, so that an interrupted install is never taken for a whole one.
const completeMark = ".complete"

type envSpec struct{ conda, pip, npm []string }

func parseSpec(text string) envSpec {
	var spec envSpec
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if name, ok := strings.CutPrefix(line, "pip:"); ok {
			spec.pip = append(spec.pip, name)
		} else if name, ok := strings.CutPrefix(line, "npm:"); ok {
			spec.npm = append(spec.npm, name)
		} else if line != "" {
			spec.conda = append(spec.conda, line)
		}
	}
	return spec
}

// locate names the directory after the spec's packages, so that two versions of Quern share a cache.
func (e Env) locate() (string, envSpec, error) {
	text, err := specFiles.ReadFile("envs/" + string(e) + ".txt")
	if err != nil {
		return "", envSpec{}, fmt.Errorf("there is no environment named %q", e)
	}
	cache, err := CacheDir()
	if err != nil {
		return "", envSpec{}, err
	}
	spec := parseSpec(string(text))
	digest := sha256.Sum256(fmt.Append(nil, spec.conda, spec.pip, spec.npm))
	return filepath.Join(cache, "envs", fmt.Sprintf("%s-%x", e, digest[:4])), spec, nil
}

// Installed returns the environment's directory, and whether it is there and whole.
func Installed(env Env) (dir string, ok bool) {
	dir, _, err := env.locate()
	return dir, err == nil && exists(filepath.Join(dir, completeMark))
}

// Install returns the environment's directory, after installing it if needed. Several processes
// may call it at once. Progress may be nil.
func Install(ctx context.Context, env Env, progress io.Writer) (dir string, err error) {
	if dir, ok := Installed(env); ok {
		return dir, nil
	}
	dir, spec, err := env.locate()
	if err != nil {
		return "", err
	}
	if _, err := cacheFolder("envs"); err != nil {
		return "", err
	}
	held, err := lockAndSay(ctx, dir+".lock", "installing the "+string(env)+" environment", progress)
	if err != nil {
		return "", err
	}
	defer held.Close() //nolint:errcheck // Only a lock.
	if _, ok := Installed(env); ok {
		return dir, nil
	}

	say(progress, "Installing the %s environment into %s", env, dir)
	started := time.Now()
	stop := every(15*time.Second, func() {
		say(progress, "  still installing %s (%s)", env, time.Since(started).Round(time.Second))
	})
	err = spec.install(ctx, dir, progress)
	stop()
	if err != nil {
		_ = os.RemoveAll(dir)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", fmt.Errorf("install the %s environment: %w", env, err)
	}
	say(progress, "Installed %s in %s", env, time.Since(started).Round(time.Second))
	return dir, nil
}

func (s envSpec) install(ctx context.Context, dir string, progress io.Writer) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := createCondaEnv(ctx, dir, s.conda, progress); err != nil {
		return err
	}
	python := filepath.Join(dir, "bin", "python")
	if len(s.pip) > 0 {
		if err := runInEnv(ctx, dir, python, append([]string{"-I", "-m", "pip", "install", "--no-compile"}, s.pip...)...); err != nil {
			return err
		}
	}
	if len(s.npm) > 0 {
		args := []string{"install", "--global", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund"}
		if err := runInEnv(ctx, dir, filepath.Join(dir, "bin", "npm"), append(args, s.npm...)...); err != nil {
			return err
		}
	}
	if exists(python) {
		// A jail's root is read-only, so Python could never cache its byte code. Some packages ship
		// templates that do not compile, so the exit status means nothing.
		libs, _ := filepath.Glob(filepath.Join(dir, "lib", "python3.[1-9][0-9]"))
		_ = runInEnv(ctx, dir, python, append([]string{"-I", "-m", "compileall", "-qq", "-j0", "-x", "/tests?/"}, libs...)...)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := makeReadable(dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, completeMark), nil, 0o644)
}

// runInEnv runs a program with the environment's own programs first on PATH.
func runInEnv(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Join(dir, "bin")+":"+os.Getenv("PATH"))
	cmd.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	return runTool(cmd)
}

// makeReadable undoes a strict umask: jails and root's PostgreSQL read the files as another user.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		mode := info.Mode().Perm()
		if wanted := mode | (mode&0o500)>>3 | (mode&0o500)>>6; wanted != mode {
			return os.Chmod(path, wanted)
		}
		return nil
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// every calls tick at an interval until stop is called; no call runs after stop returns.
func every(interval time.Duration, tick func()) (stop func()) {
	quit := make(chan struct{})
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				tick()
			}
		}
	}()
	return func() { quit <- struct{}{} }
}
