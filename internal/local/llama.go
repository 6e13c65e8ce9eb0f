package local

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// tuningVariable matches what llama.cpp may see of the environment, which holds secrets too.
var tuningVariable = regexp.MustCompile(`^(LLAMA_ARG_|GGML_|CUDA_|HIP_|LD_LIBRARY_PATH=)`)

// tunesLlama reports whether the user has set one of llama.cpp's own options, which no other server would heed.
func tunesLlama() bool {
	return slices.ContainsFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "LLAMA_ARG_") })
}

// llamaCommand runs llama.cpp, which takes any GGUF file with the chat template that is in it.
func (s *ModelServer) llamaCommand(ctx context.Context, options ModelOptions) (serverCommand, error) {
	program := options.Program
	if program == "" {
		dir, err := Install(ctx, Llama, options.Progress)
		if err != nil {
			return nil, err
		}
		program = filepath.Join(dir, "bin", "llama-server")
	}
	return func(life context.Context) *exec.Cmd {
		// One slot: requests queue instead of sharing the context, and each reuses the last prompt's prefix.
		cmd := exec.CommandContext(life, program, "--model", s.file, "--alias", s.Name,
			"--host", loopback, "--port", strconv.Itoa(s.port), "--ctx-size", strconv.Itoa(s.ContextTokens),
			"--parallel", "1", "--cache-ram", "1024", "--offline", "--no-slots")
		tuning := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !tuningVariable.MatchString(entry) })
		cmd.Env = append(tuning, "LLAMA_API_KEY="+s.APIKey) // Arguments are visible to other users.
		// The switch has had two names, and a build refuses a flag that it does not know, but not a variable.
		cmd.Env = append(cmd.Env, "LLAMA_ARG_NO_WEBUI=1", "LLAMA_ARG_NO_UI=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
		return cmd
	}, nil
}
