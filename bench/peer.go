package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// peer is a Python script in peers/ that does its work once for each line of input, and answers with a trial.
type peer struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

// script is the command that runs a peer in an environment.
func (r *rig) script(env, name string, args ...string) []string {
	return append([]string{filepath.Join(env, "bin", "python"), filepath.Join(r.dir, "peers", name)}, args...)
}

// startPeer returns once the peer has loaded its libraries.
func (r *rig) startPeer(ctx context.Context, command []string) (p *peer, err error) {
	p = &peer{cmd: exec.CommandContext(ctx, command[0], command[1:]...)}
	// Peers get none of the user's keys, and no leave to report home.
	p.cmd.Env = []string{"HOME=" + r.dir, "OPENBLAS_NUM_THREADS=1", "DO_NOT_TRACK=1", "ANONYMIZED_TELEMETRY=False"}
	p.cmd.Stderr = os.Stderr
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.replies = json.NewDecoder(output)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	if err := p.replies.Decode(new(string)); err != nil {
		p.stop()
		return nil, fmt.Errorf("the peer did not get ready: %w", err)
	}
	return p, nil
}

// try takes the peer's own timing, which leaves out the pipe.
func (p *peer) try(context.Context) (t trial, err error) {
	if _, err = io.WriteString(p.requests, "\n"); err == nil {
		err = p.replies.Decode(&t)
	}
	if err != nil {
		return t, fmt.Errorf("the peer gave no answer: %w", err)
	}
	return t, nil
}

func (p *peer) stop() {
	_ = p.requests.Close()
	_ = p.cmd.Wait()
}

// warm is a peer that starts at its first turn, the warm-up, and stays.
func (r *rig) warm(name string, command []string) contender {
	var p *peer
	return contender{name: name, try: func(ctx context.Context) (t trial, err error) {
		if p == nil {
			if p, err = r.startPeer(ctx, command); err != nil {
				return t, err
			}
			r.atEnd(p.stop)
		}
		return p.try(ctx)
	}}
}

// cold is a peer that starts anew for each trial. It is timed up to its answer, not its exit.
func (r *rig) cold(name string, command []string) contender {
	return contender{name: name, every: 4, try: func(ctx context.Context) (trial, error) {
		started := time.Now()
		p, err := r.startPeer(ctx, command)
		if err != nil {
			return trial{}, err
		}
		defer p.stop()
		t, err := p.try(ctx)
		t.Figure = time.Since(started).Seconds()
		return t, err
	}}
}
