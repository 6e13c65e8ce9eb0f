package web

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/gofiber/fiber/v2"

	"quern/internal/notebook"
	"quern/internal/store"
	"quern/pyexec"
)

func (h *handlers) ExportNotebook(c *fiber.Ctx, id string) error {
	ctx, caller := c.UserContext(), callerOf(c)
	conversation, err := h.store.Conversation(ctx, caller, id)
	if err != nil {
		return err
	}
	// Runs that were reworded count too, as later steps may read their tables.
	history, err := h.store.WholeConversation(ctx, id)
	if err != nil {
		return err
	}
	working, err := h.filesOf(c, id).List(ctx)
	if err != nil {
		return err
	}
	runs, err := h.notebookRuns(ctx, history, working)
	if err != nil {
		return err
	}
	content, err := notebook.Export(notebook.Conversation{Title: conversation.Title, Runs: runs, Table: func(stepID string) ([]byte, error) {
		parquet, err := h.store.StepTable(ctx, caller.TenantID, stepID)
		if store.Refused(err, store.Gone) {
			err = notebook.ErrGone
		}
		return parquet, err
	}})
	if err != nil {
		return err
	}
	setAttachment(c, cmp.Or(conversation.Title, "conversation")+".ipynb")
	c.Set(fiber.HeaderContentType, "application/x-ipynb+json")
	return c.Send(content)
}

// notebookRuns gives each run its attachments. The first also gets the working files that were put there in another way than by a run.
func (h *handlers) notebookRuns(ctx context.Context, history []store.Run, working []pyexec.File) ([]notebook.Run, error) {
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
	loose := slices.DeleteFunc(working, func(file pyexec.File) bool { return fromRuns[file.ID] })
	runs := make([]notebook.Run, len(history))
	for i, run := range history {
		params, err := run.Request.Arguments()
		if err != nil {
			return nil, err
		}
		runs[i] = notebook.Run{Question: cmp.Or(run.Request.Question, run.Request.Title), Params: params, Outcome: run.Outcome}
		for _, file := range slices.Concat(loose, run.Request.Attachments) {
			read := func() ([]byte, error) { return io.ReadAll(h.store.ReadBlob(ctx, file.ID, file.Size)) }
			runs[i].Files = append(runs[i].Files, notebook.File{File: file, Read: read})
		}
		loose = nil
	}
	return runs, nil
}
