package planner

import (
	"quern/internal/domain"
	"quern/internal/locale"
)

// What is planned.
type (
	// Plan is what a model replies with, and what a caller may send instead of a question.
	Plan = domain.Plan
	// PlanStep is one query or one piece of code.
	PlanStep = domain.PlanStep
	// Query asks for compiled metrics.
	Query = domain.Query
	// Condition is one filter of a Query.
	Condition = domain.Condition
	// ChartHint says which table to chart, and how.
	ChartHint = domain.ChartHint
	// PlanBlock is one item of what follows a plan's answer.
	PlanBlock = domain.PlanBlock
	// PlanTile asks for one figure in large type.
	PlanTile = domain.PlanTile
	// Skill is a folder with a SKILL.md and optional scripts.
	Skill = domain.Skill
)

// The kinds of step. Shell and JavaScript need a workspace sandbox.
const (
	KindSQL        = domain.KindSQL
	KindPython     = domain.KindPython
	KindShell      = domain.KindShell
	KindJavaScript = domain.KindJavaScript
	KindMetrics    = domain.KindMetrics
	KindExplain    = domain.KindExplain
)

// ParsePlan reads a caller's plan and fills in the names and kinds that it leaves out. The error names the cause.
func ParsePlan(data []byte) (Plan, error) { return domain.ParsePlan(data) }

// What came of it.
type (
	// Outcome is how a run ended. Its slices are never nil.
	Outcome = domain.Outcome
	// Status is the state of a run or of a step.
	Status = domain.Status
	// Step is one attempt to run a PlanStep.
	Step = domain.Step
	// Turn is one reply of the model.
	Turn = domain.Turn
	// Figure ties a piece of the answer to the cell that it came from.
	Figure = domain.Figure
	// Claim ties the words of a branch to the condition that chose them.
	Claim = domain.Claim
	// Span is a piece of an answer.
	Span = domain.Span
	// Block is a PlanBlock with its data.
	Block = domain.Block
	// Tile is a figure in large type.
	Tile = domain.Tile
	// Excerpt is the start of a table, written as an answer would write its cells.
	Excerpt = domain.Excerpt
	// WrittenFor ties the words that a model wrote after it saw results to those results.
	WrittenFor = domain.WrittenFor
	// Warning is a reason to look twice at an answer.
	Warning = domain.Warning
	// Alternative is a result that lost a thorough run's vote.
	Alternative = domain.Alternative
	// Event reports a step when it starts and when it ends, or a turn once the model has replied.
	Event = domain.Event
	// Exchange is an earlier run of the same conversation.
	Exchange = domain.Exchange
)

// Only a run is ever queued or in need of input, and only a step is ever timed out.
const (
	Queued     = domain.Queued
	Running    = domain.Running
	Succeeded  = domain.Succeeded
	Failed     = domain.Failed
	TimedOut   = domain.TimedOut
	Cancelled  = domain.Cancelled
	NeedsInput = domain.NeedsInput
)

// What is known of a source.
type (
	// Knowledge is what a source's admins have written down: its calendar and language, and notes for the model.
	Knowledge = domain.Knowledge
	// TableNote describes a table, named with or without its schema.
	TableNote = domain.TableNote
	// ColumnNote describes a column.
	ColumnNote = domain.ColumnNote
	// Term is a word of the business.
	Term = domain.Term
	// Metric is the agreed way to compute a figure.
	Metric = domain.Metric
	// Dimension is a named property of a table's rows, to group or filter metrics by.
	Dimension = domain.Dimension
	// Words is a list, written in Go as one item a line.
	Words = domain.Words
	// Join links two tables where the database declares no foreign key.
	Join = domain.Join
	// VerifiedPair is a question with approved code: either SQL or a Plan.
	VerifiedPair = domain.VerifiedPair
)

// ParseKnowledge reads and validates YAML. It refuses an empty text and unknown keys, which would lose knowledge without a word.
func ParseKnowledge(text []byte) (Knowledge, error) {
	knowledge, err := domain.ParseKnowledge(text)
	if err != nil {
		return Knowledge{}, err
	}
	if _, err := locale.Parse(knowledge.Locale); err != nil {
		return Knowledge{}, err
	}
	return knowledge, nil
}
