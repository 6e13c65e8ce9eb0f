// Package reply finds the plan in what a model wrote.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	// firstKeyWithin bounds the work for each brace of a reply.
	firstKeyWithin = 1000
)

var (
	// ErrCutOff means that the reply ends before its plan does.
	ErrCutOff = errors.New("the reply was cut off before its JSON ended")
	// ErrNoPlan means that the reply is prose, or JSON of another shape.
	ErrNoPlan = errors.New(`the reply holds no JSON object with "steps", "answer" or "clarify"`)

	planKeys     = []string{"steps", "answer", "clarify", "chart", "show", "describe", "file_ops", "skills"}
	namesPlanKey = regexp.MustCompile(`"(` + strings.Join(planKeys, "|") + `)"\s*:`)
)

// Extract returns the plan as valid JSON. It skips prose, fences and all before </think>, and mends slips that have
// only one reading. It never completes JSON that was cut off, nor falls back to a draft that came before such JSON.
func Extract(text string) ([]byte, error) {
	var quoted string // Some servers encode the content twice.
	if json.Unmarshal([]byte(text), &quoted) == nil {
		text = quoted
	}
	s := search{problem: ErrNoPlan}
	for at := 0; at < len(text); {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, thinkClose):
			s = search{problem: ErrNoPlan}
			at += len(thinkClose)
		case strings.HasPrefix(rest, thinkOpen) && strings.TrimSpace(text[:at]) == "":
			s.thinking = true
			at += len(thinkOpen)
		case rest[0] == '{' && opensObject(rest):
			at += s.consider(rest, inFence(text[:at]))
		default:
			at++
		}
	}
	switch {
	case s.thinking:
		return nil, ErrCutOff
	case s.best == nil:
		return nil, s.problem
	}
	return s.best, nil
}

type search struct {
	best     []byte
	rank     int
	problem  error
	thinking bool
}

// consider weighs the object at the start of text and returns how much of text it used.
func (s *search) consider(text string, fenced bool) int {
	object, length, err := scanObject(text)
	var keys map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(object, &keys)
	}
	if err != nil {
		if end := strings.Index(text[:length], thinkClose); end >= 0 {
			return end // An unfinished draft swallowed the end of the thinking.
		}
		s.broken(text[:length], fenced, err)
		return length
	}
	if inner := keys["plan"]; !isPlan(keys) && inner != nil && json.Unmarshal(inner, &keys) == nil {
		object = inner
	}
	if rank := rankOf(fenced, hasSteps.Match(object)); isPlan(keys) && rank >= s.rank {
		s.best, s.rank = object, rank
	}
	return length
}

// broken notes JSON that cannot be read. If it was meant as the plan, what came before it was only a draft.
func (s *search) broken(text string, fenced bool, err error) {
	if !namesPlanKey.MatchString(text) {
		return
	}
	cutOff := errors.Is(err, ErrCutOff)
	if rank := rankOf(fenced, hasSteps.MatchString(text)); cutOff || rank >= s.rank {
		s.best, s.rank, s.problem = nil, rank, err
		if !cutOff {
			s.problem = fmt.Errorf("the reply is not valid JSON: %w", err)
		}
	}
}

var hasSteps = regexp.MustCompile(`"code"\s*:`)

// rankOf prefers a plan to a mention of one in the prose around it. The later of two equals wins.
func rankOf(fenced, withSteps bool) int {
	rank := 0
	if withSteps {
		rank += 2
	}
	if fenced {
		rank++
	}
	return rank
}

func isPlan(keys map[string]json.RawMessage) bool {
	for _, key := range planKeys {
		if keys[key] != nil {
			return true
		}
	}
	return false
}

// firstKey is what follows an object's opening brace, unless the text is cut off there. A brace in prose lacks it.
var firstKey = regexp.MustCompile(`^\{(?:\s|//[^\n]*\n|/\*(?s:.*?)\*/)*"(?:[^"\\]|\\.)*(?:"\s*(?::|$)|$)`)

func opensObject(text string) bool {
	return firstKey.MatchString(text[:min(len(text), firstKeyWithin)])
}

func inFence(before string) bool {
	before = strings.ToLower(strings.TrimSpace(before[max(0, len(before)-32):]))
	return strings.HasSuffix(before, "```json") || strings.HasSuffix(before, "```")
}
