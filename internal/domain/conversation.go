package domain

import "quern/fault"

// Exchange is an earlier run of the same conversation.
type Exchange struct {
	Question string
	Answer   string
	// AnswerTemplate is the answer before its placeholders were filled in: the Answer of the Outcome's Plan.
	// It is optional, and the only form of the answer that the model sees when a source is private.
	AnswerTemplate string
	Show           []PlanBlock // of the same Plan; optional
	Chart          *ChartHint  // likewise
	Clarify        string
	Status         Status
	Error          *fault.Error
	Steps          []Step
}

// Event reports progress. One field is set: a step when it starts and when it ends, or a turn once the model has replied.
type Event struct {
	Step *Step
	Turn *Turn
}
