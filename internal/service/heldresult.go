package service

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/scratch"
)

// heldBytes is the largest table that is held in memory rather than in a scratch file.
const heldBytes = 256 << 10

// heldResult keeps a poll's outcome and its latest table until they have been sent. It is a worker.Receiver.
type heldResult struct {
	scratch *scratch.Dir

	mu      sync.Mutex
	outcome domain.Outcome
	table   *spillBuffer
	closed  bool
}

func (h *heldResult) Table(step domain.Step, write func(io.Writer) error) error {
	table := &spillBuffer{scratch: h.scratch}
	if err := write(table); err != nil {
		table.close()
		return fmt.Errorf("keep the table of step %s: %w", step.Name, err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		table.close()
		return nil
	}
	h.table.close()
	h.table = table
	return nil
}

func (h *heldResult) Outcome(outcome domain.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.outcome = outcome
}

// finalOutcome hands the outcome over, so that its rows are not held for as long as the download takes.
func (h *heldResult) finalOutcome() domain.Outcome {
	h.mu.Lock()
	defer h.mu.Unlock()
	outcome := h.outcome
	h.outcome = domain.Outcome{}
	return outcome
}

func (h *heldResult) open() (*frame.Stored, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.table == nil:
		return nil, errors.New("the run did not hand it over")
	case h.table.file == nil:
		return frame.OpenParquet(bytes.NewReader(h.table.start), h.table.size)
	}
	return frame.OpenParquet(h.table.file, h.table.size)
}

func (h *heldResult) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.table.close()
	h.table, h.closed = nil, true
}

// spillBuffer moves to a scratch file once it has more than heldBytes.
type spillBuffer struct {
	scratch *scratch.Dir
	size    int64
	start   []byte
	file    *os.File
	remove  func()
}

func (b *spillBuffer) Write(data []byte) (n int, err error) {
	b.size += int64(len(data))
	if b.size <= heldBytes {
		b.start = append(b.start, data...)
		return len(data), nil
	}
	if b.file == nil {
		if b.file, b.remove, err = b.scratch.NewFile(); err != nil {
			return 0, err
		}
		if _, err := b.file.Write(b.start); err != nil {
			return 0, err
		}
		b.start = nil
	}
	return b.file.Write(data)
}

func (b *spillBuffer) close() {
	if b != nil && b.file != nil {
		b.remove()
	}
}
