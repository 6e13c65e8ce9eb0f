package planner

import (
	"context"
	"os"

	"quern/frame"
	"quern/planner/internal/executor"
	"quern/pyexec"
)

// EffortThorough asks for several plans and a vote on their results.
const EffortThorough = "thorough"

// Request is one question, or one caller's plan, with all that it may use.
type Request struct {
	Question string
	Plan     *Plan          // if set, it runs as it is: no model and no repair
	Params   map[string]any // bound as :name in SQL, and the dict `params` in Python
	Chart    *bool          // true charts the last table even with no hint; false never charts
	Effort   string         // empty or EffortThorough

	// WrittenFor is that of the Outcome which gave Plan. If it is set and the results differ, the run warns of STALE_WORDING.
	WrittenFor WrittenFor
	// Reword has the model write Plan's words anew, with conditions. Its steps run as they are.
	Reword bool
	// PlanByModel says that the caller is a model and wrote Plan, so its words are checked as any model's are.
	PlanByModel bool
	// Retell has the Outcome say what a model may learn of it.
	Retell bool

	Model            *Model
	ModelUnavailable string // why Model is nil: the message of the MODEL_ERROR
	// OpenModel is called if Model is nil and a model proves to be needed. Its error takes the place of ModelUnavailable.
	OpenModel func(context.Context) (*Model, error)

	// TryWithoutModel answers a verified question, or a plain one about compiled metrics, without the model.
	TryWithoutModel bool
	// ReadyPlans answer their own questions then too, but only if there is no model.
	ReadyPlans []VerifiedPair

	Source  string   // for SQL steps that name none; may be empty
	Sources []Source // all that steps may name

	Sandbox     Sandbox // nil if code cannot run here
	Profile     pyexec.Profile
	SandboxLost bool             // the variables of History are gone
	Files       pyexec.FileStore // the steps' working directory; may be nil
	Attachments []string         // paths in Files that came with this question
	Skills      []Skill          // the model is offered those that suit the Profile

	Limits Limits

	History   []Exchange // oldest first
	Continues bool       // the last Exchange is this same question, stopped or failed: carry on from it
	// LoadTable fetches the table of a step in History whose Table is nil.
	LoadTable func(ctx context.Context, stepID string) (parquet []byte, err error)
	// OpenTable takes the place of LoadTable, so that only the rows that are needed are read.
	OpenTable func(ctx context.Context, stepID string) (*frame.Stored, error)
	// NewFile, if set, gives empty temporary files for large tables, and may be called from any goroutine. A step with such a
	// table has Stored instead of Table, and any preview stops at a megabyte. Close the files when done with the Outcome.
	NewFile func() (*os.File, error)

	// OnEvent is called in order, from Run's goroutine. An error ends the run as INTERRUPTED.
	OnEvent func(Event) error
	// OnNotice is told, from Run's goroutine, what a slow model is writing, and then the empty text. If it is set, replies are streamed.
	OnNotice func(text string)
}

// Source is a database that SQL steps may read: its Name, its ID (which tells it from a removed source of the same name),
// the open DB, the Role that queries run as, whether it is Private, and its Knowledge.
type Source = executor.Source

// Sandbox runs code steps and keeps their variables. A *pyexec.Session is one.
type Sandbox = executor.Sandbox

// Limits bound a run: its Code, its RepairBudget (3 if nil), and each query's MaxRows and QueryTimeout. A zero value
// means the default.
type Limits = executor.Limits
