package web

import (
	"cmp"
	"encoding/json"
	"time"

	"quern/fault"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

// runView is the OpenAPI document's Run.
type runView struct {
	ID           string                `json:"id"`
	Status       planner.Status        `json:"status"`
	Question     string                `json:"question"`
	Answer       string                `json:"answer"`
	Clarify      string                `json:"clarify"`
	Error        *fault.Error          `json:"error"`
	Warnings     []planner.Warning     `json:"warnings"`
	Figures      []planner.Figure      `json:"figures"`
	Steps        []planner.Step        `json:"steps"`
	Turns        []planner.Turn        `json:"turns"`
	Chart        json.RawMessage       `json:"chart"`
	ChartStepID  string                `json:"chart_step_id"`
	ChartNote    string                `json:"chart_note"`
	Verified     bool                  `json:"verified"`
	Alternatives []planner.Alternative `json:"alternatives"`
	Plan         *planner.Plan         `json:"plan"`
	Params       any                   `json:"params,omitempty"`
	Title        string                `json:"title"`
	Source       string                `json:"source"`
	Conversation *string               `json:"conversation"`
	Effort       string                `json:"effort"`
	Attachments  []pyexec.File         `json:"attachments"`
	Continues    *string               `json:"continues"`
	Feedback     string                `json:"feedback"`
	CreatedAt    time.Time             `json:"created_at"`
	StartedAt    *time.Time            `json:"started_at"`
	FinishedAt   *time.Time            `json:"finished_at"`
}

func viewRun(run store.Run) runView {
	asked := run.Request
	view := runView{
		ID: run.ID, Status: run.Status, Answer: run.Answer, Clarify: run.Clarify, Error: run.Error, Warnings: orEmpty(run.Warnings),
		Figures: orEmpty(run.Figures), Steps: orEmpty(run.Steps), Turns: orEmpty(run.Turns),
		Chart: run.Chart, ChartStepID: run.ChartStepID, ChartNote: run.ChartNote,
		Verified: run.Verified, Alternatives: orEmpty(run.Alternatives), Plan: run.Plan,
		Question: asked.Question, Title: asked.Title, Source: asked.Source, Conversation: run.ConversationID,
		Effort: cmp.Or(asked.Effort, "normal"), Attachments: orEmpty(asked.Attachments), Continues: asked.Continues,
		Feedback: run.Feedback, CreatedAt: run.CreatedAt, StartedAt: run.StartedAt, FinishedAt: run.FinishedAt,
	}
	if len(asked.Params) > 0 {
		view.Params = asked.Params
	}
	return view
}
