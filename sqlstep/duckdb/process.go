package duckdb

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/jail"
	"quern/sqlstep/internal/engine"
)

// process is the parent's handle on one child.
type process struct {
	cmd       exec.Cmd
	requests  io.WriteCloser
	replies   *os.File
	stderr    firstBytes
	exited    <-chan error
	expiry    *time.Timer
	release   func() // gives back what an idle child holds of the memory budget
	overgrown bool
}

func startProcess(dir string) (*process, error) {
	p := &process{}
	replies, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close() //nolint:errcheck // the child has its own copy
	p.replies, p.cmd.Stdout, p.cmd.Stderr = replies, childEnd, &p.stderr
	if p.requests, err = p.cmd.StdinPipe(); err == nil {
		if p.exited, err = jail.StartReader(&p.cmd, childName, dir); err == nil {
			return p, nil
		}
		_, _ = p.requests.Close(), p.cmd.Stdin.(io.Closer).Close()
	}
	_ = replies.Close()
	return nil, fault.New(fault.SourceUnavailable, "cannot start DuckDB on the source's files: %v", err)
}

// response is all that a child answered, but for the batches that went to the spool.
type response struct {
	reply
	table *frame.Frame
	bytes int64 // of all the batches
}

// exchange fails only if the child broke off. A failure of the spool is in the response.
func (p *process) exchange(question request, spool *frame.Spool, granted *grant) (answer response, err error) {
	stop := jail.WatchMemory(p.cmd.Process, granted.allows)
	defer func() { p.overgrown = stop() }()
	if err := writeMessage(p.requests, question); err != nil {
		return answer, err
	}
	for {
		if err := p.readBatch(&answer, 2*question.MaxBytes+maxMessageBytes); err != nil {
			return answer, err
		}
		if spool != nil && !answer.Continues {
			spool.Discard()
		}
		if !answer.More {
			return answer, nil
		}
		if spool == nil || answer.table == nil {
			return answer, errMalformed
		}
		if err := spool.Add(answer.table); err != nil {
			answer.Failure = &engine.Error{Fault: fault.From(engine.CannotSpill(err), fault.Interrupted)}
			return answer, nil
		}
	}
}

var errMalformed = errors.New("the reply is malformed")

// readBatch reads the next reply and its table. All the batches of a result together are held to limit.
func (p *process) readBatch(answer *response, limit int64) error {
	answer.reply, answer.table = reply{}, nil
	if err := readMessage(p.replies, &answer.reply); err != nil {
		return err
	}
	if answer.Failure != nil && answer.Failure.Fault == nil {
		return errMalformed
	}
	if !answer.Continues {
		answer.bytes = 0
	}
	block, err := readBlock(p.replies, limit-answer.bytes)
	if err != nil || len(block) == 0 {
		return err
	}
	answer.bytes += int64(len(block))
	answer.table, err = frame.ReadArrow(block)
	return err
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

// end kills the child and waits for it. It is called once.
func (p *process) end() {
	p.kill()
	<-p.exited
	_ = p.replies.Close()
}

var outOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory|bad_alloc|pthread_create failed`)

// explain ends a child that broke off an exchange, and says why it did.
func (p *process) explain(broken error) error {
	p.end()
	complaint, _, _ := strings.Cut(string(p.stderr), "\n\n")
	complaint = fmt.Sprintf("%.400s", strings.TrimSpace(complaint))
	switch {
	case p.overgrown || outOfMemory.Match(p.stderr):
		return tooMuchMemory()
	case p.cmd.ProcessState.ExitCode() == exitCannotStart || p.cmd.ProcessState.ExitCode() == 127: // 127 is the loader's
		return fault.New(fault.SourceUnavailable, "cannot start DuckDB on the source's files: %s", complaint)
	case complaint == "":
		return fault.New(fault.SQLError, "DuckDB stopped during the query (%v; %v); try a simpler one", p.cmd.ProcessState, broken)
	default:
		return fault.New(fault.SQLError, "the query crashed DuckDB (%s); try a simpler one", complaint)
	}
}

func tooMuchMemory() *fault.Error {
	return fault.New(fault.MemoryLimit, "the query needs more memory than DuckDB may use (%d MB); filter or aggregate earlier", queryMemory>>20)
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 2048-len(*b))]...)
	return len(p), nil
}
