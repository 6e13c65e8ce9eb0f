package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const defaultContextTokens = 16384

// tuningVariable matches what llama.cpp may see of the environment, which holds secrets too.
var tuningVariable = regexp.MustCompile(`^(LLAMA_ARG_|GGML_|CUDA_|HIP_|LD_LIBRARY_PATH=)`)

// ModelOptions configures StartModel.
type ModelOptions struct {
	// File is a GGUF of the user's own. Empty means the best default model that can be downloaded.
	File string
	// Program is a llama-server of the user's own, such as one built for a GPU. Empty means conda-forge's.
	Program string
	// ContextTokens is 16,384 by default. A model that was trained on less gets less.
	ContextTokens int
	Progress      io.Writer
}

// ModelServer is llama.cpp's OpenAI-compatible server, on loopback and behind a key. It is
// restarted when it dies, and dies with this process.
type ModelServer struct {
	BaseURL, APIKey, Name string
	ContextTokens         int

	program, file string
	port          int
	cancel        context.CancelFunc
	stopped       chan struct{}
}

// StartModel returns once the model is loaded. The context bounds only the start.
func StartModel(ctx context.Context, options ModelOptions) (*ModelServer, error) {
	file, err := modelFile(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.Program == "" {
		dir, err := Install(ctx, Llama, options.Progress)
		if err != nil {
			return nil, err
		}
		options.Program = filepath.Join(dir, "bin", "llama-server")
	}
	port, err := freePort(0)
	if err != nil {
		return nil, err
	}
	life, cancel := context.WithCancel(context.Background())
	server := &ModelServer{
		BaseURL: "http://" + loopbackAddr(port) + "/v1", APIKey: rand.Text(), Name: modelName(file),
		ContextTokens: cmp.Or(options.ContextTokens, defaultContextTokens),
		program:       options.Program, file: file, port: port,
		cancel: cancel, stopped: make(chan struct{}),
	}
	say(options.Progress, "Loading the model %s", server.Name)
	log := &recentOutput{}
	ended, err := spawn(server.command(life, log))
	if err == nil {
		err = server.awaitLoaded(ctx, ended, log)
	}
	if err != nil {
		cancel()
		<-ended
		return nil, fmt.Errorf("load the model %s: %w", file, err)
	}
	go server.supervise(life, ended, log, options.Progress)
	return server, nil
}

// Stop ends the server and waits for it.
func (s *ModelServer) Stop() {
	s.cancel()
	<-s.stopped
}

func modelFile(ctx context.Context, options ModelOptions) (string, error) {
	if options.File == "" {
		return DownloadModel(ctx, options.Progress)
	}
	return options.File, CheckModelFile(options.File)
}

// CheckModelFile reports whether the path is a readable GGUF file.
func CheckModelFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("read the model: %w", err)
	}
	defer file.Close() //nolint:errcheck // Read only.
	magic := make([]byte, 4)
	if _, err := io.ReadFull(file, magic); err != nil || string(magic) != "GGUF" {
		return fmt.Errorf("%s is not a GGUF file", path)
	}
	return nil
}

func (s *ModelServer) command(life context.Context, log io.Writer) *exec.Cmd {
	// One slot: requests queue instead of sharing the context, and each reuses the last prompt's prefix.
	cmd := exec.CommandContext(life, s.program, "--model", s.file, "--alias", s.Name,
		"--host", loopback, "--port", strconv.Itoa(s.port), "--ctx-size", strconv.Itoa(s.ContextTokens),
		"--parallel", "1", "--cache-ram", "1024", "--offline", "--no-slots")
	tuning := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !tuningVariable.MatchString(entry) })
	cmd.Env = append(tuning, "LLAMA_API_KEY="+s.APIKey) // Arguments are visible to other users.
	// The switch has had two names, and a build refuses a flag that it does not know, but not a variable.
	cmd.Env = append(cmd.Env, "LLAMA_ARG_NO_WEBUI=1", "LLAMA_ARG_NO_UI=1")
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// awaitLoaded waits for the server, and takes over the context size that it settled on.
func (s *ModelServer) awaitLoaded(ctx context.Context, ended <-chan struct{}, log *recentOutput) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+loopbackAddr(s.port)+"/props", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.APIKey)
	return poll(ctx, func() (bool, error) {
		if closed(ended) {
			return false, fmt.Errorf("llama-server exited:\n%s", log.tail())
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, nil // Not listening yet.
		}
		defer response.Body.Close() //nolint:errcheck // Read only.
		if response.StatusCode != http.StatusOK {
			return false, nil
		}
		var properties struct {
			Settings struct {
				ContextTokens int `json:"n_ctx"`
			} `json:"default_generation_settings"`
		}
		err = json.NewDecoder(response.Body).Decode(&properties)
		s.ContextTokens = cmp.Or(properties.Settings.ContextTokens, s.ContextTokens)
		return true, err
	})
}

func (s *ModelServer) supervise(life context.Context, ended <-chan struct{}, log *recentOutput, progress io.Writer) {
	defer close(s.stopped)
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		<-ended
		if life.Err() != nil {
			return
		}
		say(progress, "The model's server has stopped; starting it again in %s. It last said:\n%s", pause, log.tail())
		select {
		case <-life.Done():
			return
		case <-time.After(pause):
		}
		var err error
		if ended, err = spawn(s.command(life, log)); err != nil {
			say(progress, "The model's server did not start: %v", err)
		}
	}
}

// recentOutput keeps the end of what a server prints.
type recentOutput struct {
	mutex sync.Mutex
	bytes []byte
}

func (r *recentOutput) Write(p []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.bytes = append(r.bytes, p...)
	r.bytes = r.bytes[max(0, len(r.bytes)-4096):]
	return len(p), nil
}

func (r *recentOutput) tail() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return lastLines(r.bytes)
}
