package local

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"

	"golang.org/x/sys/unix"
)

// ollamaCommand runs Ollama behind a gate. Ollama has no key, and lets any caller replace or download models, so it gets a
// network of its own, in which the gate is its only caller.
func (s *ModelServer) ollamaCommand(ctx context.Context, options ModelOptions) (serverCommand, error) {
	s.Name = ollamaName(s.Name)
	dir, err := Install(ctx, Ollama, options.Progress)
	if err != nil {
		return nil, err
	}
	file, err := filepath.Abs(s.file)
	if err != nil {
		return nil, err
	}
	orders, err := json.Marshal(gateOrders{
		Program: filepath.Join(dir, "bin", "ollama"), Home: filepath.Join(dir, "conda-meta"),
		Name: s.Name, File: file, Template: options.Template, ContextTokens: s.ContextTokens, Key: s.APIKey,
	})
	if err != nil {
		return nil, err
	}
	return func(life context.Context) *exec.Cmd {
		socket, err := listeningSocket(s.port)
		if err != nil {
			return &exec.Cmd{Err: err}
		}
		cmd := exec.CommandContext(life, "/proc/self/exe")
		cmd.Args, cmd.Env, cmd.Dir = []string{gateName}, []string{}, "/"
		cmd.Stdin, cmd.ExtraFiles = bytes.NewReader(orders), []*os.File{socket}
		cmd.SysProcAttr = &syscall.SysProcAttr{
			// As the first process of its namespace, the gate takes Ollama's own children with it when it ends.
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
			Setsid:      true, Pdeathsig: syscall.SIGKILL,
		}
		return cmd
	}, nil
}

var unfitForName = regexp.MustCompile(`^[^A-Za-z0-9]|[^\w.-]`)

// ollamaName is a name as close to the file's as Ollama takes.
func ollamaName(name string) string {
	return fmt.Sprintf("%.80s", unfitForName.ReplaceAllString(name, "_"))
}

// listeningSocket stays in this process's network, wherever it is passed.
func listeningSocket(port int) (*os.File, error) {
	listener, err := net.Listen("tcp", loopbackAddr(port))
	if err != nil {
		return nil, err
	}
	socket, err := listener.(*net.TCPListener).File()
	return socket, errors.Join(err, listener.Close())
}

// writeOllamaStore lays out a store whose weights are a link to file. An import would copy them, or else touch the file.
func writeOllamaStore(dir, name, file, template string) error {
	blobs, manifests := filepath.Join(dir, "blobs"), filepath.Join(dir, "manifests", "registry.ollama.ai", "library", name)
	if err := errors.Join(os.MkdirAll(blobs, 0o700), os.MkdirAll(manifests, 0o700)); err != nil {
		return err
	}
	type layer struct {
		MediaType string `json:"mediaType"`
		Digest    string `json:"digest"`
	}
	var failures []error
	add := func(mediaType, content string, write func(content, path string) error) layer {
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		failures = append(failures, write(content, filepath.Join(blobs, "sha256-"+digest)))
		return layer{MediaType: "application/vnd." + mediaType, Digest: "sha256:" + digest}
	}
	writeText := func(content, path string) error { return os.WriteFile(path, []byte(content), 0o600) }
	manifest, err := json.Marshal(map[string]any{
		"schemaVersion": 2,
		"config":        add("docker.container.image.v1+json", `{"model_format": "gguf"}`, writeText),
		"layers": []layer{
			add("ollama.image.model", file, os.Symlink),
			add("ollama.image.template", template, writeText),
			// Ollama's own default punishes repeated tokens, and code must repeat its names.
			add("ollama.image.params", `{"repeat_penalty": 1}`, writeText),
		},
	})
	return errors.Join(append(failures, err, writeText(string(manifest), filepath.Join(manifests, "latest")))...)
}
