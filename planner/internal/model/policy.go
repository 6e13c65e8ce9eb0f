package model

import "cmp"

const (
	defaultContextChars = 100_000
	// roomForReports is the least context in which the rules for blocks leave room for the tables.
	roomForReports = 24_000
)

// Policy is every way in which one model is treated differently from another. No other code asks how large a model is.
type Policy struct {
	ContextChars   int  // the longest prompt
	ReplyTokens    int  // the longest reply
	ThinkingTokens int  // the longest reply of a model that proves to think first
	Vision         bool // it takes images; otherwise it gets their text by OCR

	// CodeAlone asks for one piece of fenced code at a time, not for a plan, wherever that can answer. Quern writes the rest.
	CodeAlone bool
	// TeachReports offers blocks and every key of a chart hint.
	TeachReports bool
}

// Traits are what is known of a model. A zero value means the default.
type Traits struct {
	ContextChars, ReplyTokens int
	Vision, Small             bool
}

// PolicyFor is the treatment that suits a model.
func PolicyFor(traits Traits) Policy {
	contextChars := cmp.Or(max(traits.ContextChars, 0), defaultContextChars)
	return Policy{
		ContextChars:   contextChars,
		ReplyTokens:    cmp.Or(traits.ReplyTokens, replyTokens(contextChars)),
		ThinkingTokens: cmp.Or(traits.ReplyTokens, min(contextChars/3, 32_768)),
		Vision:         traits.Vision,
		CodeAlone:      traits.Small,
		TeachReports:   !traits.Small && contextChars >= roomForReports,
	}
}

// replyTokens stops a small model that rambles, and leaves a large one room to reason.
func replyTokens(contextChars int) int {
	if contextChars >= defaultContextChars {
		return 8192
	}
	return min(max(contextChars/16, 1024), 2048)
}
