package domain

import (
	"encoding/json"
	"time"

	"quern/fault"
	"quern/frame"
)

// Status is the state of a run or of a step.
type Status string

// Only a run is ever queued or in need of input, and only a step is ever timed out.
const (
	Queued     Status = "queued"
	Running    Status = "running"
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"
	TimedOut   Status = "timed_out"
	Cancelled  Status = "cancelled"
	NeedsInput Status = "needs_input"
)

// Outcome is how a run ended. Its slices are never nil.
type Outcome struct {
	Status       Status          `json:"status"`
	Answer       string          `json:"answer"`
	Clarify      string          `json:"clarify"`
	Figures      []Figure        `json:"figures"`
	Steps        []Step          `json:"steps"` // every attempt in order, failed ones too
	Turns        []Turn          `json:"turns"`
	Chart        json.RawMessage `json:"chart"` // a Vega-Lite spec, or nil
	ChartStepID  string          `json:"chart_step_id"`
	ChartNote    string          `json:"chart_note"` // what the chart leaves out, or why there is none
	Warnings     []Warning       `json:"warnings"`
	Error        *fault.Error    `json:"error"`
	Verified     bool            `json:"verified"` // the answer rests on approved code alone, run unchanged
	Alternatives []Alternative   `json:"alternatives"`
	// Plan gives the same answer again without a model: the steps that it rests on, with those of History that they
	// need, the chart hint and the answer's template. It is nil unless the run succeeded.
	Plan *Plan `json:"plan"`
	// Locale and TimeZone are how the answer and the chart write numbers and instants, for tables to do the same.
	Locale   string `json:"locale,omitempty"`
	TimeZone string `json:"time_zone,omitempty"`
	// Metrics names the compiled metrics that the answer rests on. Their steps hold the definitions.
	Metrics []string `json:"metrics,omitempty"`
	// WithoutModel says how a question was answered with no model. It is empty for a model's answer and a caller's plan.
	WithoutModel string `json:"without_model,omitempty"`

	Claims     []Claim `json:"claims"`
	Ungrounded []Span  `json:"ungrounded"` // the numbers in Answer that the model made up
	Blocks     []Block `json:"blocks"`     // one for each item of the Plan's Show
	// AnswerStepID is the step whose table the answer chiefly rests on. It may be of History, or empty.
	AnswerStepID string `json:"answer_step_id"`
	// WrittenFor goes with Plan into a later Request, which then warns if the results are no longer those.
	WrittenFor WrittenFor `json:"written_for,omitempty"`
	// Retelling is set if the request asked for one.
	Retelling *Retelling `json:"retelling,omitempty"`
}

// The values of Outcome.WithoutModel.
const (
	ByMetrics   = "metrics"
	ByVerified  = "verified"
	ByReadyPlan = "ready"
)

// Step is one attempt to run a PlanStep.
type Step struct {
	ID               string       `json:"id"`
	Name             string       `json:"name"`
	Kind             string       `json:"kind"`
	Purpose          string       `json:"purpose"`
	Code             string       `json:"code"`
	Source           string       `json:"source"`              // the source that a SQL step read
	SourceID         string       `json:"source_id,omitempty"` // its identity, which a later source of the same name lacks
	Inputs           []string     `json:"inputs"`
	Status           Status       `json:"status"`
	StartedAt        time.Time    `json:"started_at"`
	DurationMS       float64      `json:"duration_ms"`
	Stdout           string       `json:"stdout"`
	Stderr           string       `json:"stderr"`
	SandboxRestarted bool         `json:"sandbox_restarted"`
	Error            *fault.Error `json:"error"`
	Result           *frame.Page  `json:"result"` // the first 100 rows
	Files            []File       `json:"files"`  // made or changed
	PeakMemoryBytes  int64        `json:"peak_memory_bytes"`
	OutputBytes      int64        `json:"output_bytes"`
	CPUMS            float64      `json:"cpu_ms"` // processor time in the sandbox
	Table            *frame.Frame `json:"-"`      // the whole result
	// Stored takes the place of Table for a result that the run does not hold in memory. See Request.NewFile.
	Stored *frame.Stored `json:"-"`

	Query       *Query       `json:"query,omitempty"`       // what Code was compiled from
	Values      Values       `json:"values,omitempty"`      // bound to the :names in Code
	Definitions *Definitions `json:"definitions,omitempty"` // those that Query used
}

// Planned is the step as a plan would hold it.
func Planned(s Step) PlanStep {
	planned := PlanStep{Name: s.Name, Kind: s.Kind, Purpose: s.Purpose, Inputs: s.Inputs, Source: s.Source, Query: s.Query}
	if s.Query == nil {
		planned.Code, planned.Values = s.Code, s.Values
	}
	return planned
}

// File is one version of a stored file.
type File struct {
	ID     string `json:"id"` // the store's id of this version
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"` // in hexadecimal
}

// Turn is one reply of the model.
type Turn struct {
	Model            string  `json:"model"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	DurationMS       float64 `json:"duration_ms"`
	Repair           bool    `json:"repair"`  // this turn spent a repair
	Problem          string  `json:"problem"` // why the reply was not a valid plan, if so
	// Cost is in US dollars, at the prices that the model had then.
	Cost float64 `json:"cost,omitempty"`
}

// Figure ties a piece of the answer to the cell that it came from.
type Figure struct {
	Text   string `json:"text"`
	Step   string `json:"step"`
	StepID string `json:"step_id"`
	Column string `json:"column"`
	Row    int    `json:"row"`
	Offset int    `json:"offset"` // of Text in the answer, in code points
	// Count says that Text is the table's number of rows, so Column and Row mean nothing.
	Count bool `json:"count,omitempty"`
}

// Warning is a reason to look twice at an answer.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	StepID  string `json:"step_id,omitempty"`
}

// Alternative is a result that lost a thorough run's vote.
type Alternative struct {
	Answer string `json:"answer"`
	Votes  int    `json:"votes"`
	StepID string `json:"step_id"`
}
