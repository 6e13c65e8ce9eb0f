package model

import "cmp"

const defaultContextChars = 100_000

// Policy is every way in which one model is treated differently from another. No other code asks how large a model is.
type Policy struct {
	ContextChars   int  // the longest prompt
	ReplyTokens    int  // the longest reply
	ThinkingTokens int  // the longest reply of a model that proves to think first
	Vision         bool // it takes images; otherwise it gets their text by OCR

	// ExampleSimilarity is how close a verified question must be, from 0 to 1, to be shown as an example.
	ExampleSimilarity float64
	// TeachJudgement shows how to ask back, and says when to look at results first. A weak model would do both always.
	TeachJudgement bool
	// TeachReports offers blocks and every key of a chart hint. A weak model would fill them all in, and has little room.
	TeachReports bool
	// OneStepAtATime bounds a reply to the steps that the question calls for. Given room, a weak model follows a right
	// query with needless code that fails.
	OneStepAtATime bool
	// MaxLooks is how many replies may run steps and give no answer, except in work on files. Zero is no limit.
	MaxLooks int
	// RestartWhenStuck hides the failed replies from a model that fails twice in the same way, as it would copy them.
	RestartWhenStuck bool
	// RetractNames gives one more turn to a model that typed a name beside another row's figure before it saw the results.
	RetractNames bool
}

// Traits are what is known of a model. A zero value means the default.
type Traits struct {
	ContextChars, ReplyTokens int
	Vision                    bool
	Small                     *bool // if nil, a model with little context counts as small
}

// PolicyFor is the treatment that suits a model.
func PolicyFor(traits Traits) Policy {
	contextChars := cmp.Or(max(traits.ContextChars, 0), defaultContextChars)
	policy := Policy{ExampleSimilarity: 0.25, TeachJudgement: true, TeachReports: true}
	if *cmp.Or(traits.Small, new(contextChars < defaultContextChars/2)) {
		policy = Policy{ExampleSimilarity: 0.5, OneStepAtATime: true, MaxLooks: 2, RestartWhenStuck: true, RetractNames: true}
	}
	policy.ContextChars, policy.Vision = contextChars, traits.Vision
	policy.ReplyTokens = cmp.Or(traits.ReplyTokens, replyTokens(contextChars))
	policy.ThinkingTokens = cmp.Or(traits.ReplyTokens, min(contextChars/3, 32_768))
	return policy
}

// replyTokens stops a small model that rambles, and leaves a large one room to reason.
func replyTokens(contextChars int) int {
	if contextChars >= defaultContextChars {
		return 8192
	}
	return min(max(contextChars/16, 1024), 2048)
}
