package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"quern/frame"
)

type object = map[string]any

// server is a `quern serve` with a new store, default settings, and the shop as a source.
type server struct {
	cmd       *exec.Cmd
	base, key string
	store     string // the name of its database
	client    *http.Client
}

// startServer takes any further settings as NAME=value.
func (r *rig) startServer(ctx context.Context, settings ...string) (*server, error) {
	r.stores++
	store := "store_" + strconv.Itoa(r.stores)
	if err := r.postgres.EnsureDatabase(ctx, store); err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(r.dir, store+".log"))
	if err != nil {
		return nil, err
	}
	s := &server{store: store, base: "http://" + address, key: rand.Text() + rand.Text(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}}
	s.cmd = exec.Command(r.binary, "serve", "--addr", address, "--data-dir", filepath.Join(r.dir, store))
	s.cmd.Env = append(os.Environ(), "QUERN_DATABASE_URL="+r.postgres.URL(store), "QUERN_ADMIN_KEY="+s.key,
		"OPENAI_BASE_URL="+r.model.URL+"/quern/v1", "OPENAI_API_KEY=scripted", "QUERN_MODEL=scripted")
	s.cmd.Env = append(s.cmd.Env, settings...)
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make build`, or name the program with -quern", err)
	}
	exited := make(chan struct{})
	go func() {
		_, _ = s.cmd.Wait(), log.Close()
		close(exited)
	}()
	r.atEnd(func() {
		s.client.CloseIdleConnections()
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		<-exited
	})
	if err := s.awaitReady(ctx, exited); err != nil {
		written, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%w\n%s", err, written)
	}
	return s, s.addSource(ctx, "shop", r.shop)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *server) awaitReady(ctx context.Context, exited <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		_, err := s.send(ctx, "GET", "/readyz", nil)
		if err == nil || ctx.Err() != nil {
			return err
		}
		select {
		case <-exited:
			return fmt.Errorf("the server ended with %s", s.cmd.ProcessState)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// open leaves the body of a response unread, unless its status is a failure.
func (s *server) open(ctx context.Context, method, path, contentType string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.base+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.key}, "Content-Type": {contentType}}
	response, err := s.client.Do(request)
	if err != nil || response.StatusCode < 300 {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, _ := io.ReadAll(response.Body)
	return nil, fmt.Errorf("%s %s: %s: %.500s", method, path, response.Status, reply)
}

func (s *server) send(ctx context.Context, method, path string, body object) ([]byte, error) {
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // only strings, numbers and lists
	}
	response, err := s.open(ctx, method, path, "application/json", bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

func (s *server) setLimits(ctx context.Context, limits object) error {
	_, err := s.send(ctx, "PUT", "/v1/admin/plans/default", limits)
	return err
}

func (s *server) addSource(ctx context.Context, name, url string) error {
	_, err := s.send(ctx, "POST", "/v1/sources", object{"name": name, "url": url})
	return err
}

func (s *server) newConversation(ctx context.Context) (string, error) {
	var conversation struct{ ID string }
	reply, err := s.send(ctx, "POST", "/v1/conversations", object{})
	if err == nil {
		err = json.Unmarshal(reply, &conversation)
	}
	return conversation.ID, err
}

// runReply is as much of a run as the checks read.
type runReply struct {
	ID, Status, Answer string
	Error, Chart       any
	Steps              []struct {
		Name   string
		Result frame.Page
	}
}

func (s *server) readRun(ctx context.Context, method, path string, request object) (run runReply, err error) {
	reply, err := s.send(ctx, method, path, request)
	if err == nil {
		err = json.Unmarshal(reply, &run)
	}
	return run, err
}

func (s *server) start(ctx context.Context, request object) (runReply, error) {
	return s.readRun(ctx, "POST", "/v1/runs", request)
}

// finish waits for a run to succeed, with its chart if it asked for one.
func (s *server) finish(ctx context.Context, request object) (runReply, error) {
	const waiting = "?wait=60&preview_kb=256"
	run, err := s.readRun(ctx, "POST", "/v1/runs"+waiting, request)
	for err == nil && (run.Status == "queued" || run.Status == "running") {
		run, err = s.readRun(ctx, "GET", "/v1/runs/"+run.ID+waiting, nil)
	}
	if err == nil && (run.Status != "succeeded" || len(run.Steps) == 0 || request["chart"] == true && run.Chart == nil) {
		err = fmt.Errorf("a run is %s, with error %v and %d steps, or lacks its chart", run.Status, run.Error, len(run.Steps))
	}
	return run, err
}

// run finishes a run, and sums its last table.
func (s *server) run(ctx context.Context, request object) (check float64, err error) {
	run, err := s.finish(ctx, request)
	if err != nil {
		return 0, err
	}
	page := run.Steps[len(run.Steps)-1].Result
	table, err := frame.New(page.Columns, page.Rows)
	if err != nil {
		return 0, err
	}
	return sum(table, "value"), nil
}

func (s *server) running(request object) contender {
	return contender{name: "Quern", try: timed(func(ctx context.Context) (float64, error) { return s.run(ctx, request) })}
}

// allocated is all the memory that the server's Go code has asked for so far.
func (s *server) allocated(ctx context.Context) (float64, error) {
	return s.metric(ctx, "go_memstats_alloc_bytes_total")
}

func (s *server) metric(ctx context.Context, name string) (float64, error) {
	metrics, err := s.send(ctx, "GET", "/metrics", nil)
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(metrics)
	if match == nil {
		return 0, fmt.Errorf("/metrics has no %s", name)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}

// sum is zero if the table lacks the column, which no peer then agrees with.
func sum(table *frame.Frame, name string) (total float64) {
	column := table.Index(name)
	for row := 0; column >= 0 && row < table.NumRows(); row++ {
		x, _ := table.Float(row, column)
		total += x
	}
	return total
}
