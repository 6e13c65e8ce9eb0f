package pyexec

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"quern/internal/jail"
)

//go:embed quern_runner/*.py fonts.conf step.cjs
var embedded embed.FS

// The runtime has this path in every jail, wherever it lies on the host.
const runtimeDir = "/runtime"

var commonEnv = []string{
	"HOME=/tmp", "TMPDIR=/tmp", "USER=sandbox", "LANG=C.UTF-8", "TZ=UTC", "PATH=/runtime/bin:/bin",
	"LD_LIBRARY_PATH=/runtime/lib:/lib", // Without /proc the loader cannot resolve $ORIGIN.
	"PYTHONPATH=/quern", "PYTHONUTF8=1", "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1", "PYTHONNOUSERSITE=1",
	"PYTHONTZPATH=/runtime/share/zoneinfo", "TZDIR=/runtime/share/zoneinfo",
	// Only a process with one thread can fork safely or enter a user namespace.
	"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1",
	"ARROW_DEFAULT_MEMORY_POOL=system", "JE_ARROW_MALLOC_CONF=background_thread:false",
	"MALLOC_ARENA_MAX=1", // Each further arena would take 64 MB from an address-space limit.
}

var workspaceEnv = []string{
	"NODE_PATH=/runtime/lib/node_modules", "MPLBACKEND=Agg", "OMP_THREAD_LIMIT=1",
	"TESSDATA_PREFIX=/runtime/share/tessdata", "FONTCONFIG_FILE=/quern/fonts.conf", "OPENSSL_CONF=/dev/null",
	"MAGIC=/runtime/share/misc/magic.mgc",
}

// zygoteProgram describes the Python that jails are forked from, and all the files that they can see.
func zygoteProgram(runtime string, profile Profile) (jail.Program, error) {
	runtime, err := filepath.Abs(runtime)
	if err != nil {
		return jail.Program{}, err
	}
	python, err := filepath.EvalSymlinks(filepath.Join(runtime, "bin", "python"))
	if err != nil {
		return jail.Program{}, fmt.Errorf("there is no Python in %s. Install the runtime with: make build", runtime)
	}
	program := jail.Program{
		Args: []string{runtimeDir + "/bin/python", "-m", "quern_runner", string(profile), jail.FilterPath},
		Env:  commonEnv,
		Root: jail.Root{
			Files: rootFiles(),
			Dirs:  []string{"/" + workDir, "/tmp", "/" + inputsDir, "/" + skillsDir},
			Links: map[string]string{"/usr/share/zoneinfo": runtimeDir + "/share/zoneinfo", "/dev/shm": "/tmp"},
			Binds: map[string]string{
				runtimeDir + "/bin/python":     python,
				runtimeDir + "/lib":            filepath.Join(runtime, "lib"),
				runtimeDir + "/share/zoneinfo": filepath.Join(runtime, "share", "zoneinfo"),
			},
		},
	}
	if profile == Workspace {
		addPrograms(&program, runtime)
	}
	return program, program.Root.BindLibc(python)
}

func rootFiles() map[string][]byte {
	files := map[string][]byte{
		"/etc/passwd": []byte("sandbox:x:65534:65534::/tmp:/bin/sh\n"),
		"/etc/group":  []byte("sandbox:x:65534:\n"),
	}
	names, _ := fs.Glob(embedded, "quern_runner/*")
	for _, name := range append(names, "fonts.conf", "step.cjs") {
		files["/quern/"+name], _ = embedded.ReadFile(name)
	}
	return files
}

func addPrograms(program *jail.Program, runtime string) {
	program.Policy = jail.Programs
	program.Env = append(append([]string{}, commonEnv...), workspaceEnv...)
	root := &program.Root
	root.Proc = true
	root.Binds = map[string]string{runtimeDir: runtime}
	maps.Copy(root.Links, map[string]string{
		"/bin/sh": runtimeDir + "/bin/bash", "/usr/bin": "/bin", "/dev/fd": "/proc/self/fd",
		"/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
	})
	programs, _ := os.ReadDir(filepath.Join(runtime, "bin"))
	for _, entry := range programs {
		root.Links["/bin/"+entry.Name()] = runtimeDir + "/bin/" + entry.Name()
	}
	// Conda writes the place of installation into scripts and binaries.
	if top := strings.Split(runtime, "/")[1]; "/"+top != runtimeDir && top != "dev" {
		root.Links[runtime] = runtimeDir
	}
	for _, locale := range []string{"/usr/lib/locale/C.utf8", "/usr/lib/locale/C.UTF-8"} {
		if _, err := os.Stat(locale); err == nil {
			root.Binds[locale] = locale
		}
	}
}
