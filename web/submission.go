package web

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/internal/worker"
	"quern/planner"
	"quern/pyexec"
)

// runRequest is the OpenAPI document's RunRequest, with the numbers in its plan and parameters left as they were written.
type runRequest struct {
	Question, Title, Source, Conversation, Effort, Replaces string
	Plan                                                    *json.RawMessage
	Params                                                  map[string]json.RawMessage
	Chart                                                   *bool
	Attachments                                             []string
}

func (h *handlers) readSubmission(c *fiber.Ctx) (submission store.Submission, err error) {
	var body runRequest
	if err := decode(c, &body); err != nil {
		return submission, err
	}
	request := store.Request{
		Question: strings.TrimSpace(body.Question), Title: body.Title, Params: body.Params, Source: body.Source, Chart: body.Chart, Effort: body.Effort,
	}
	if (request.Question == "") == (body.Plan == nil) {
		return submission, invalid(`Give either a "question" or a "plan".`)
	}
	if body.Plan != nil {
		if request.Plan, err = readPlan(*body.Plan); err != nil {
			return submission, err
		}
	}
	if submission, err = h.prepare(c, request, body.Conversation); err != nil {
		return submission, err
	}
	if submission.ConversationID == nil && (len(body.Attachments) > 0 || body.Replaces != "") {
		return submission, invalid(`"attachments" and "replaces" need a "conversation".`)
	}
	for _, path := range body.Attachments {
		file, err := h.filesOf(c, body.Conversation).Stat(c.UserContext(), path)
		if err != nil {
			return submission, err
		}
		submission.Request.Attachments = append(submission.Request.Attachments, file)
	}
	if body.Replaces != "" {
		submission.Replaces, err = &body.Replaces, h.checkReplaceable(c, body.Replaces, *submission.ConversationID)
	}
	return submission, err
}

func readPlan(text json.RawMessage) (*planner.Plan, error) {
	plan, err := planner.ParsePlan(text)
	if err != nil {
		return nil, invalid("The plan is wrong: %v", err)
	}
	return &plan, nil
}

// prepare checks that the caller can run a request, in a conversation if one is named, and gives it its default source.
func (h *handlers) prepare(c *fiber.Ctx, request store.Request, conversationID string) (submission store.Submission, err error) {
	caller := callerOf(c)
	var conversation store.Conversation
	if conversationID != "" {
		if conversation, err = h.store.OwnConversation(c.UserContext(), caller, conversationID); err != nil {
			return submission, err
		}
		submission.ConversationID = &conversation.ID
	}
	if _, err := request.Arguments(); err != nil {
		return submission, err
	}
	for _, name := range worker.SourcesOf(request) {
		if _, err := h.source(c, name); err != nil {
			return submission, err
		}
	}
	steps := valueOf(request.Plan).Steps
	sourceless := slices.IndexFunc(steps, func(step planner.PlanStep) bool { return step.Kind == planner.KindSQL && step.Source == "" })
	if request.Source == "" && (request.Plan == nil || sourceless >= 0) {
		if request.Source, err = h.defaultSource(c, conversation.Source); err != nil {
			return submission, err
		}
		if request.Source == "" && sourceless >= 0 {
			return submission, invalid(`Step %q is SQL, so it or the run must name a "source".`, steps[sourceless].Name)
		}
	}
	for _, step := range steps {
		if step.Kind != planner.KindSQL && step.Kind != planner.KindPython && caller.Limits.Sandbox != string(pyexec.Workspace) {
			return submission, invalid("Step %q is %s, which needs a service plan with the workspace sandbox.", step.Name, step.Kind)
		}
	}
	submission.Request = request
	return submission, nil
}

// defaultSource is the one that a conversation last used, or else the tenant's only one, or else none.
func (h *handlers) defaultSource(c *fiber.Ctx, lastUsed string) (string, error) {
	if lastUsed != "" {
		if _, err := h.source(c, lastUsed); !store.Refused(err, store.NotFound) {
			return lastUsed, err
		}
	}
	sources, err := h.store.Sources(c.UserContext(), callerOf(c).TenantID, store.Paging{Limit: 2})
	if err != nil || len(sources.Items) != 1 {
		return "", err
	}
	return sources.Items[0].Name, nil
}

func (h *handlers) checkReplaceable(c *fiber.Ctx, id, conversationID string) error {
	run, err := h.store.OwnRun(c.UserContext(), callerOf(c), id)
	if err == nil && (valueOf(run.ConversationID) != conversationID || !run.Ended() || run.Status == planner.Succeeded) {
		err = invalid("Only a run of the same conversation that ended without an answer can be replaced.")
	}
	return err
}

// canonicalJSON lets a repeated request differ in spacing and in the order of its keys.
func canonicalJSON(body []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // It has been validated, or is empty.
	canonical, _ := json.Marshal(value)
	return canonical
}
