package reply

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestActivityFollowsAReply(t *testing.T) {
	const whole = `<think>Perhaps {"purpose": "a draft"}</think> {"steps": [{"name": "a", "purpose": "Count \"big\"\norders",` +
		` "code": "SELECT '{\"answer\": \"x\"}'"}, {"purpose": "Rank them"}], "answer": "It is {{a.n}}."}`
	var heard []string
	for end := range len(whole) {
		heard = append(heard, Activity(whole[:end]))
	}
	assert.Equal(t, []string{
		"The model is thinking.", "The model is writing a plan.", `The model is writing step 1: Count "big" orders`,
		"The model is writing step 2: Rank them", "The model is writing the answer.",
	}, slices.Compact(heard))
}
