package service

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/notebook"
	"quern/internal/period"
	"quern/internal/refusal"
	"quern/internal/runner"
	"quern/internal/store"
)

// Notebook is a conversation as a Jupyter notebook.
type Notebook struct {
	Filename string
	Content  []byte
}

// ExportNotebook writes a conversation that the caller may read as a notebook.
func (s *Service) ExportNotebook(ctx context.Context, caller Caller, id string) (Notebook, error) {
	conversation, err := s.Conversation(ctx, caller, id)
	if err != nil {
		return Notebook{}, err
	}
	// Runs that were reworded count too, as later steps may read their tables.
	history, err := s.store.WholeConversation(ctx, caller.TenantID, id)
	if err != nil {
		return Notebook{}, err
	}
	working, err := s.filesOf(caller, id).List(ctx)
	if err != nil {
		return Notebook{}, err
	}
	runs, err := s.notebookRuns(ctx, caller, history, working)
	if err != nil {
		return Notebook{}, err
	}
	// Its tables and files are held as they were read, as base64, and in the JSON.
	release, err := memory.Take(s.budgeted(ctx, caller), 4*notebook.MaxStoredBytes)
	defer release()
	if err != nil {
		return Notebook{}, err
	}
	content, err := notebook.Export(notebook.Conversation{Title: conversation.Title, Runs: runs, Table: func(stepID string) ([]byte, error) {
		result, err := s.store.StepResult(ctx, caller.TenantID, stepID)
		if refusal.Is(err, refusal.Gone) {
			return nil, notebook.ErrGone
		} else if err != nil {
			return nil, err
		}
		return readForNotebook(s.store.ReadResult(ctx, result))
	}})
	return Notebook{Filename: cmp.Or(conversation.Title, "conversation") + ".ipynb", Content: content}, err
}

// notebookRuns gives each run its attachments. The first also gets the working files that were put there in another way than by a run.
func (s *Service) notebookRuns(ctx context.Context, caller Caller, history []store.Run, working []domain.File) ([]notebook.Run, error) {
	fromRuns := map[string]bool{}
	for _, run := range history {
		for _, file := range run.Request.Attachments {
			fromRuns[file.ID] = true
		}
		for _, step := range run.Steps {
			for _, file := range step.Files {
				fromRuns[file.ID] = true
			}
		}
	}
	loose := slices.DeleteFunc(working, func(file domain.File) bool { return fromRuns[file.ID] })
	runs := make([]notebook.Run, len(history))
	for i, run := range history {
		params, err := runner.Arguments(run.Request)
		if err := cmp.Or(err, runner.FixDates(params, func() (period.Calendar, error) { return s.calendarOf(ctx, run), nil })); err != nil {
			return nil, err
		}
		runs[i] = notebook.Run{Question: cmp.Or(run.Request.Question, run.Request.Title), Params: params, Outcome: run.Outcome}
		for _, file := range slices.Concat(loose, run.Request.Attachments) {
			read := func() ([]byte, error) { return readForNotebook(s.open(ctx, caller, file).Content) }
			runs[i].Files = append(runs[i].Files, notebook.File{File: file, Read: read})
		}
		loose = nil
	}
	return runs, nil
}

// calendarOf is the calendar that a run's relative dates were read in, as far as that can still be told.
func (s *Service) calendarOf(ctx context.Context, run store.Run) period.Calendar {
	zone, _ := domain.LoadZone(run.TimeZone)
	source, _ := s.store.Source(ctx, run.TenantID, run.Request.Source)
	return period.At(run.CreatedAt, cmp.Or(zone, time.UTC), source.Knowledge.FiscalYearStart)
}

func readForNotebook(content *io.SectionReader) ([]byte, error) {
	if content.Size() > notebook.MaxStoredBytes {
		return nil, notebook.ErrTooLarge
	}
	whole := make([]byte, content.Size())
	_, err := io.ReadFull(content, whole)
	if errors.Is(err, store.ErrBlobGone) {
		err = notebook.ErrGone
	}
	return whole, err
}
