package schema

import (
	"strings"

	"quern/planner/internal/clip"
)

// Fact is a definition that an admin wrote.
type Fact struct {
	Text     string
	Relevant bool // to the question
}

// Facts writes all the facts in their own order if they fit budget, and otherwise the relevant ones first.
func Facts(facts []Fact, budget int) string {
	var all, relevant, others []string
	for _, fact := range facts {
		line := "- " + strings.TrimSpace(fact.Text)
		all = append(all, line)
		if fact.Relevant {
			relevant = append(relevant, clip.Middle(line, budget/2))
		} else {
			others = append(others, line)
		}
	}
	if text := strings.Join(all, "\n"); clip.Cost(text) <= budget {
		return text
	}
	return clip.Lines(append(relevant, others...), budget)
}
