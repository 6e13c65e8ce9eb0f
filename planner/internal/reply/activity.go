package reply

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

const thinking = "The model is thinking."

// landmark matches the keys that show how far a plan has come. A quote inside a JSON string has a backslash before it.
var landmark = regexp.MustCompile(`[{,]\s*"(?:purpose"\s*:\s*("(?:[^"\\]|\\.)*")|(answer"\s*:\s*"|show"\s*:|chart"\s*:\s*\{))`)

// Activity says in a line what a model is doing, from the start of its reply.
func Activity(soFar string) string {
	if at := strings.LastIndex(soFar, thinkClose); at >= 0 {
		soFar = soFar[at:]
	} else if strings.Contains(soFar, thinkOpen) {
		return thinking
	}
	if !strings.Contains(soFar, "{") {
		return thinking
	}
	activity, steps := "The model is writing a plan.", 0
	for _, match := range landmark.FindAllStringSubmatch(soFar, -1) {
		var purpose string
		if match[2] != "" {
			activity = "The model is writing the answer."
		} else if json.Unmarshal([]byte(match[1]), &purpose) == nil {
			steps++
			activity = fmt.Sprintf("The model is writing step %d: %.120s", steps, strings.Join(strings.Fields(purpose), " "))
		}
	}
	return activity
}

// CodeActivity is Activity for a model that writes code alone.
func CodeActivity(soFar string) string {
	switch said := Said(soFar); {
	case strings.Contains(said, "```py"):
		return "The model is writing Python."
	case strings.Contains(said, "```"):
		return "The model is writing a query."
	}
	return thinking
}
