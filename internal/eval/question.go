// Package eval scores a model's answers against gold results, through Quern's planner and through
// a plain one-shot prompt to compare it with.
package eval

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Question is one line of a questions file. With neither Gold nor Expected, the right reply is to decline.
type Question struct {
	ID           string `json:"id"`
	DB           string `json:"db"`
	Category     string `json:"category"`
	Question     string `json:"question"`
	Instructions string `json:"instructions"`
	// Gold holds queries; an answer is right if it matches the result of any one.
	Gold    alternatives `json:"gold"`
	Ordered bool         `json:"ordered"`
	// Expected holds numbers and texts that must all be in the answer's tables.
	Expected []any `json:"expected"`
	// Tolerance is the relative error that a number may have; 0.00001 if zero.
	Tolerance float64 `json:"tolerance"`
}

// alternatives is a JSON string or a list of them.
type alternatives []string

func (a *alternatives) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*[]string)(a))
	}
	*a = make(alternatives, 1)
	return json.Unmarshal(data, &(*a)[0])
}

// ParseQuestions reads JSON lines. An error names the line.
func ParseQuestions(data []byte) ([]Question, error) {
	var questions []Question
	lineOf := map[string]int{}
	for i, line := range bytes.Split(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		question, err := parseQuestion(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		question.ID = cmp.Or(question.ID, fmt.Sprintf("line-%d", i+1))
		if first, taken := lineOf[question.ID]; taken {
			return nil, fmt.Errorf("line %d: line %d has the id %q too", i+1, first, question.ID)
		}
		lineOf[question.ID] = i + 1
		questions = append(questions, question)
	}
	if len(questions) == 0 {
		return nil, errors.New("there are no questions")
	}
	return questions, nil
}

func parseQuestion(line []byte) (q Question, err error) {
	if err := json.Unmarshal(line, &q); err != nil {
		return q, err
	}
	q.Category = cmp.Or(q.Category, "uncategorized")
	switch {
	case strings.TrimSpace(q.Question) == "":
		return q, errors.New(`"question" is missing`)
	case q.Tolerance < 0:
		return q, errors.New(`"tolerance" is negative`)
	case len(q.Gold) > 0 && len(q.Expected) > 0:
		return q, errors.New(`give "gold" or "expected", not both`)
	case slices.ContainsFunc(q.Expected, func(value any) bool { _, ok := cellOf(value); return !ok }):
		return q, errors.New(`"expected" may hold only numbers and texts`)
	case q.unanswerable():
		// Otherwise a misspelt "gold" would pass for a question that should be declined.
		strict := json.NewDecoder(bytes.NewReader(line))
		strict.DisallowUnknownFields()
		if err := strict.Decode(&Question{}); err != nil {
			return q, fmt.Errorf(`it has neither "gold" nor "expected": %w`, err)
		}
	}
	return q, nil
}

func (q Question) unanswerable() bool { return len(q.Gold) == 0 && len(q.Expected) == 0 }

// text is what the model is asked.
func (q Question) text() string { return strings.TrimSpace(q.Question + "\n" + q.Instructions) }

// Sample picks n questions by a hash of the seed and their ids, and keeps their order. So a sample
// is the same on every machine, and contains each smaller one with that seed.
func Sample(questions []Question, n int, seed uint64) []Question {
	if n <= 0 || n >= len(questions) {
		return questions
	}
	rank := func(q Question) string {
		digest := sha256.Sum256(fmt.Appendf(nil, "%d:%s", seed, q.ID))
		return string(digest[:])
	}
	ranks := make([]string, len(questions))
	for i, question := range questions {
		ranks[i] = rank(question)
	}
	slices.Sort(ranks)
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return rank(q) >= ranks[n] })
}
