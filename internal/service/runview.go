package service

import (
	"cmp"
	"encoding/json"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/store"
)

// Run is a question or a plan, and all that has come of it so far.
type Run struct {
	ID           string               `json:"id"`
	Status       domain.Status        `json:"status"`
	Question     string               `json:"question"`
	Answer       string               `json:"answer"`
	Clarify      string               `json:"clarify"`
	Error        *fault.Error         `json:"error"`
	Warnings     []domain.Warning     `json:"warnings"`
	Figures      []domain.Figure      `json:"figures"`
	Claims       []domain.Claim       `json:"claims"`
	Ungrounded   []domain.Span        `json:"ungrounded"`
	Blocks       []domain.Block       `json:"blocks"`
	AnswerStepID string               `json:"answer_step_id"`
	Steps        []domain.Step        `json:"steps"`
	Turns        []domain.Turn        `json:"turns"`
	Chart        json.RawMessage      `json:"chart"`
	ChartStepID  string               `json:"chart_step_id"`
	ChartNote    string               `json:"chart_note"`
	Verified     bool                 `json:"verified"`
	WithoutModel string               `json:"without_model,omitempty"`
	Alternatives []domain.Alternative `json:"alternatives"`
	Plan         *domain.Plan         `json:"plan"`
	Params       any                  `json:"params,omitempty"`
	Title        string               `json:"title"`
	Source       string               `json:"source"`
	Conversation *string              `json:"conversation"`
	Effort       string               `json:"effort"`
	Attachments  []domain.File        `json:"attachments"`
	Continues    *string              `json:"continues"`
	Replaces     *string              `json:"replaces"`
	Asked        string               `json:"asked"`
	EditedStep   string               `json:"edited_step"`
	Locale       string               `json:"locale,omitempty"`
	TimeZone     string               `json:"time_zone,omitempty"`
	Metrics      []string             `json:"metrics"`
	Notice       string               `json:"notice"`
	Feedback     string               `json:"feedback"`
	Promoted     bool                 `json:"promoted"`
	CreatedAt    time.Time            `json:"created_at"`
	StartedAt    *time.Time           `json:"started_at"`
	FinishedAt   *time.Time           `json:"finished_at"`
}

// Ended reports whether the run has its last status.
func (r Run) Ended() bool { return r.FinishedAt != nil }

func viewRun(run store.Run) Run {
	asked := run.Request
	view := Run{
		ID: run.ID, Status: run.Status, Answer: run.Answer, Clarify: run.Clarify, Error: run.Error, Warnings: orEmpty(run.Warnings),
		Figures: orEmpty(run.Figures), Steps: orEmpty(run.Steps), Turns: orEmpty(run.Turns),
		Claims: orEmpty(run.Claims), Ungrounded: orEmpty(run.Ungrounded), Blocks: orEmpty(run.Blocks), AnswerStepID: run.AnswerStepID,
		Chart: run.Chart, ChartStepID: run.ChartStepID, ChartNote: run.ChartNote,
		Verified: run.Verified, WithoutModel: run.WithoutModel, Metrics: orEmpty(run.Metrics), Alternatives: orEmpty(run.Alternatives), Plan: run.Plan,
		Question: asked.Question, Title: asked.Title, Source: asked.Source, Conversation: run.ConversationID,
		Effort: cmp.Or(asked.Effort, "normal"), Attachments: orEmpty(asked.Attachments), Continues: asked.Continues,
		Replaces: asked.Replaces, Asked: asked.Asked, EditedStep: asked.EditedStep, Locale: run.Locale, TimeZone: run.TimeZone, Notice: run.Notice,
		Feedback: run.Feedback, Promoted: run.Promoted, CreatedAt: run.CreatedAt, StartedAt: run.StartedAt, FinishedAt: run.FinishedAt,
	}
	if len(asked.Params) > 0 {
		view.Params = asked.Params
	}
	return view
}
