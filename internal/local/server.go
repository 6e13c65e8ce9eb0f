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
	"sync"
	"time"
)

const defaultContextTokens = 16384

// ModelOptions configures StartModel.
type ModelOptions struct {
	// File is a GGUF of the user's own. Empty means the best default model that can be downloaded.
	File string
	// Template is File's chat template in Ollama's syntax. Without one, the slower llama.cpp serves it.
	Template string
	// Program is a llama-server of the user's own, such as one built for a GPU.
	Program string
	// ContextTokens is 16,384 by default. A model that was trained on less gets less.
	ContextTokens int
	Progress      io.Writer
}

// ModelServer is an OpenAI-compatible server, on loopback and behind a key. It is restarted when it dies, and dies with
// this process.
type ModelServer struct {
	BaseURL, APIKey, Name string
	ContextTokens         int

	file    string
	port    int
	command serverCommand
	log     recentOutput
	cancel  context.CancelFunc
	stopped chan struct{}
}

// serverCommand makes a server's process, which ends with life. Its ExtraFiles are closed once it has started, and its Err
// says if it cannot.
type serverCommand func(life context.Context) *exec.Cmd

// StartModel returns once the model is loaded. The context bounds only the start.
func StartModel(ctx context.Context, options ModelOptions) (*ModelServer, error) {
	file, err := modelFile(ctx, options)
	if err != nil {
		return nil, err
	}
	if isDefaultModel(file) {
		options.Template = cmp.Or(options.Template, chatML)
	}
	if options.Template != "" && options.Program == "" && !tunesLlama() {
		server, err := startServer(ctx, file, options, (*ModelServer).ollamaCommand)
		if err == nil || ctx.Err() != nil {
			return server, err
		}
		say(options.Progress, "Taking llama.cpp, which is much slower, as Ollama cannot %v", err)
	}
	return startServer(ctx, file, options, (*ModelServer).llamaCommand)
}

func startServer(
	ctx context.Context, file string, options ModelOptions, prepare func(*ModelServer, context.Context, ModelOptions) (serverCommand, error),
) (*ModelServer, error) {
	port, err := freePort(0)
	if err != nil {
		return nil, err
	}
	server := &ModelServer{
		BaseURL: "http://" + loopbackAddr(port) + "/v1", APIKey: rand.Text(), Name: modelName(file),
		ContextTokens: cmp.Or(options.ContextTokens, defaultContextTokens), file: file, port: port, stopped: make(chan struct{}),
	}
	if server.command, err = prepare(server, ctx, options); err != nil {
		return nil, err
	}
	say(options.Progress, "Loading the model %s", server.Name)
	var life context.Context
	life, server.cancel = context.WithCancel(context.Background())
	ended, err := server.launch(life)
	if err == nil {
		err = server.awaitLoaded(ctx, ended)
	}
	if err != nil {
		server.cancel()
		<-ended
		return nil, fmt.Errorf("load the model %s: %w", file, err)
	}
	go server.supervise(life, ended, options.Progress)
	return server, nil
}

// launch returns a channel that closes when the server has ended, or at once if it did not start.
func (s *ModelServer) launch(life context.Context) (ended <-chan struct{}, err error) {
	cmd := s.command(life)
	for _, file := range cmd.ExtraFiles {
		defer file.Close() //nolint:errcheck // The server has its own copy.
	}
	cmd.Stdout, cmd.Stderr = &s.log, &s.log
	return spawn(cmd)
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

// properties are what a server says of itself once its model is loaded.
type properties struct {
	Settings struct {
		ContextTokens int `json:"n_ctx"`
	} `json:"default_generation_settings"`
}

// awaitLoaded waits for the server, and takes over the context size that it settled on.
func (s *ModelServer) awaitLoaded(ctx context.Context, ended <-chan struct{}) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+loopbackAddr(s.port)+"/props", nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.APIKey)
	return poll(ctx, func() (bool, error) {
		if closed(ended) {
			return false, fmt.Errorf("its server exited:\n%s", s.log.tail())
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false, nil // Not listening yet.
		}
		defer response.Body.Close() //nolint:errcheck // Read only.
		if response.StatusCode != http.StatusOK {
			return false, nil
		}
		var settled properties
		err = json.NewDecoder(response.Body).Decode(&settled)
		s.ContextTokens = cmp.Or(settled.Settings.ContextTokens, s.ContextTokens)
		return true, err
	})
}

func (s *ModelServer) supervise(life context.Context, ended <-chan struct{}, progress io.Writer) {
	defer close(s.stopped)
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		<-ended
		if life.Err() != nil {
			return
		}
		say(progress, "The model's server has stopped; starting it again in %s. It last said:\n%s", pause, s.log.tail())
		select {
		case <-life.Done():
			return
		case <-time.After(pause):
		}
		var err error
		if ended, err = s.launch(life); err != nil {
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
