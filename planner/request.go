package planner

import (
	"context"
	"time"

	"quern/pyexec"
	"quern/sqlstep"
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

	Model            *Model
	ModelUnavailable string // why Model is nil: the message of the MODEL_ERROR

	Source  string   // for SQL steps that name none; may be empty
	Sources []Source // all that steps may name

	Sandbox     Sandbox // nil if code cannot run here
	Profile     pyexec.Profile
	SandboxLost bool             // the variables of History are gone
	Files       pyexec.FileStore // the steps' working directory; may be nil
	Attachments []string         // paths in Files that came with this question
	Skills      []Skill          // offered in a workspace

	Limits Limits

	History   []Exchange // oldest first
	Continues bool       // the last Exchange is this same question, stopped or failed: carry on from it
	// LoadTable fetches the table of a step in History whose Table is nil.
	LoadTable func(ctx context.Context, stepID string) (parquet []byte, err error)

	// OnEvent is called in order, from Run's goroutine. An error ends the run as INTERRUPTED.
	OnEvent func(Event) error
}

// Source is a database that SQL steps may read.
type Source struct {
	Name      string
	ID        string // tells it from a removed source that had the same name; may be empty
	DB        *sqlstep.Source
	Role      string // the database role that queries run as; may be empty
	Private   bool   // no stored value or result row reaches the model
	Knowledge Knowledge
}

// Sandbox runs code steps and keeps their variables. A *pyexec.Session is one.
type Sandbox interface {
	Run(ctx context.Context, step pyexec.Step) (pyexec.Outcome, error)
}

// Limits bound a run. A zero value means the default.
type Limits struct {
	Code         pyexec.Limits
	RepairBudget *int // attempts after the first; 3 if nil
	MaxRows      int
	QueryTimeout time.Duration
}
