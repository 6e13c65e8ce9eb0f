package service

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/store"
)

const (
	previewRows = 100
	// listBatchBytes is how much of a list of runs is read from the store at a time.
	listBatchBytes = 1 << 20
)

// RunWriter encodes runs as JSON. The store keeps only as many of a step's first rows as are small, so the writer reads any
// more from the step's table as it goes, and never holds them all.
type RunWriter struct {
	service *Service
	caller  Caller
	// maxBytes stops each step's rows before that size, unless it is zero.
	maxBytes int64
}

// Writer gives a writer for the runs that this caller has been given. previewKB bounds each step's rows, unless it is zero.
func (s *Service) Writer(caller Caller, previewKB int) RunWriter {
	return RunWriter{service: s, caller: caller, maxBytes: int64(previewKB) << 10}
}

// Run writes one run.
func (w RunWriter) Run(ctx context.Context, to io.Writer, run Run) error {
	withoutSteps := struct {
		Run
		Steps any `json:"steps,omitempty"`
	}{Run: run}
	return writeWith(to, withoutSteps, "steps", func() error {
		list := listWriter{to: to}
		for _, step := range run.Steps {
			if err := list.add(func() error { return w.Step(ctx, to, step) }); err != nil {
				return err
			}
		}
		return list.close()
	})
}

// Step writes one step.
func (w RunWriter) Step(ctx context.Context, to io.Writer, step domain.Step) error {
	page := step.Result
	if page == nil {
		return writeJSON(to, step)
	}
	hasAll := len(page.Rows) >= min(page.RowCount, previewRows)
	hasEnough := w.maxBytes > 0 && w.maxBytes <= store.PreviewBytes && len(page.Rows) > 0
	if hasAll || hasEnough {
		if w.maxBytes > 0 {
			step.Result = new(page.Within(w.maxBytes))
		}
		return writeJSON(to, step)
	}
	table, err := w.service.store.OpenStepTable(ctx, w.caller.TenantID, step.ID)
	if err != nil {
		return err
	}
	withoutResult := struct {
		domain.Step
		Result any `json:"result,omitempty"`
	}{Step: step}
	return writeWith(to, withoutResult, "result", func() error {
		rows := frame.Selection{Limit: previewRows, MaxBytes: w.maxBytes}
		return writeRows(w.service.budgeted(ctx, w.caller), oneLine{to}, table, rows, frame.WriteOptions{Format: frame.JSON})
	})
}

// Event writes an event's payload, on one line.
func (w RunWriter) Event(ctx context.Context, to io.Writer, event Event) error {
	switch payload := event.Payload.(type) {
	case Run:
		return w.Run(ctx, to, payload)
	case *domain.Step:
		return w.Step(ctx, to, *payload)
	default:
		return writeJSON(to, payload)
	}
}

// RunList is a page of runs that have not been read yet.
type RunList = List[store.RunEntry]

// List reads and writes a page of runs, a few at a time.
func (w RunWriter) List(ctx context.Context, to io.Writer, page RunList) error {
	return writeWith(to, map[string]any{"next_cursor": page.NextCursor}, "items", func() error {
		list := listWriter{to: to}
		for rest := page.Items; len(rest) > 0; {
			ids := firstBatch(rest)
			rest = rest[len(ids):]
			runs, err := w.service.store.ReadRuns(ctx, w.caller, ids)
			if err != nil {
				return err
			}
			for _, run := range runs {
				if err := list.add(func() error { return w.Run(ctx, to, viewRun(run)) }); err != nil {
					return err
				}
			}
		}
		return list.close()
	})
}

func firstBatch(entries []store.RunEntry) (ids []string) {
	var bytes int64
	for _, entry := range entries {
		if bytes += entry.Bytes; bytes > listBatchBytes && len(ids) > 0 {
			break
		}
		ids = append(ids, entry.ID)
	}
	return ids
}

func writeJSON(to io.Writer, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encode a run: %w", err)
	}
	_, err = to.Write(text)
	return err
}

// writeWith writes an object that has some fields already, and then one more, whose value writeValue writes.
func writeWith(to io.Writer, object any, field string, writeValue func() error) error {
	text, err := json.Marshal(object)
	if err != nil {
		return fmt.Errorf("encode a run: %w", err)
	}
	if _, err := to.Write(fmt.Appendf(text[:len(text)-len("}")], ",%q:", field)); err != nil {
		return err
	}
	if err := writeValue(); err != nil {
		return err
	}
	_, err = io.WriteString(to, "}")
	return err
}

// listWriter writes the brackets and commas of a JSON array.
type listWriter struct {
	to    io.Writer
	begun bool
}

func (l *listWriter) add(writeItem func() error) error {
	mark := ","
	if !l.begun {
		mark, l.begun = "[", true
	}
	if _, err := io.WriteString(l.to, mark); err != nil {
		return err
	}
	return writeItem()
}

func (l *listWriter) close() error {
	mark := "]"
	if !l.begun {
		mark = "[]"
	}
	_, err := io.WriteString(l.to, mark)
	return err
}

// oneLine turns JSON's line breaks, which can only be white space, into spaces: an event's data ends at the first.
type oneLine struct{ to io.Writer }

func (o oneLine) Write(text []byte) (int, error) {
	if !bytes.ContainsAny(text, "\r\n") {
		return o.to.Write(text)
	}
	return o.to.Write(bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r"), []byte(" ")), []byte("\n"), []byte(" ")))
}
