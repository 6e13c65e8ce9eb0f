package llm

import (
	"net/http"
	"regexp"
	"strconv"
)

// leastReply is the smallest cap that is worth asking with. Below it, the prompt must give way.
const leastReply = 1024

// allowance is the cap on one reply. What a server's refusal takes from it is about one prompt, so it is never remembered.
type allowance struct{ tokens, ceiling int }

// grow gives more room to a model that was cut off after thinking, and reports whether there was any to give.
func (a *allowance) grow() bool {
	before := a.tokens
	a.tokens = max(before, min(4*before, a.ceiling))
	return a.tokens > before
}

// lower fits the cap to a refusal of the request's size, and reports whether that leaves room for a reply.
func (a *allowance) lower(f *failure) bool {
	room := f.roomForReply(a.tokens)
	if room < leastReply || room >= a.tokens {
		return false
	}
	a.tokens, a.ceiling = room, room
	return true
}

var (
	// Groq and OpenAI count the cap against a limit on tokens per minute.
	minuteLimit = regexp.MustCompile(`(?i)request too large.*limit:? (\d+), requested:? (\d+)`)
	// vLLM, OpenAI and OpenRouter count it against the context.
	contextLimit = regexp.MustCompile(`(?i)context length (?:is|of) (?:only )?(\d+)`)
	promptSize   = regexp.MustCompile(`(?i)(\d+) (?:input tokens|in the messages|in your prompt|of text input|tokens from the input)`)
	capTooLarge  = regexp.MustCompile(`(?i)max_(?:completion_|output_)?tokens.*(?:too large|less than|at most|exceed|valid range|the maximum)`)
)

// roomForReply is the cap that would have been accepted in place of asked, or zero if the failure does not tell.
func (f *failure) roomForReply(asked int) int {
	const margin = 64 // Servers estimate.
	if limit := numbersIn(f.said, minuteLimit); limit != nil {
		room := asked - (limit[1] - limit[0]) - margin
		return min(room, max(room/2, leastReply)) // With all of it, each call would wait for an unused minute.
	}
	if !f.refused() {
		return 0
	}
	if context, prompt := numbersIn(f.said, contextLimit), numbersIn(f.said, promptSize); context != nil && prompt != nil {
		// Newer builds of vLLM stop counting at the limit, and say "at least".
		if !f.mentions("at least") {
			return context[0] - prompt[0] - margin
		}
		return asked / 2
	}
	if capTooLarge.MatchString(f.said) {
		return asked / 2
	}
	return 0
}

// contextFull reports whether the request is too large as a whole, so that a shorter prompt would pass.
func (f *failure) contextFull() bool {
	return f.status == http.StatusRequestEntityTooLarge || f.mentions("request too large") ||
		f.refused() && f.mentions("context length", "context size", "context window", "context limit", "prompt is too long", "too many tokens")
}

func numbersIn(text string, pattern *regexp.Regexp) (numbers []int) {
	if match := pattern.FindStringSubmatch(text); match != nil {
		for _, digits := range match[1:] {
			number, _ := strconv.Atoi(digits) // One that overflows leaves no room.
			numbers = append(numbers, number)
		}
	}
	return numbers
}
