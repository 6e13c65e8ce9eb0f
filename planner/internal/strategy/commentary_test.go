package strategy

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"quern/planner/internal/reply"
)

func TestCommentaryKeepsItsPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		c := commentary{notify: func(text string) { heard = append(heard, text) }, activity: reply.Activity, looked: time.Now()}
		c.hear(`{"steps": [`)
		c.say("")
		assert.Empty(t, heard, "a quick reply")

		for _, soFar := range []string{`{"purpose": "Count"`, `{"purpose": "Count", "code": "SELECT`, `{"answer": "It`} {
			time.Sleep(commentaryPace)
			c.hear(soFar)
		}
		c.say("")
		assert.Equal(t, []string{"The model is writing step 1: Count", "The model is writing the answer.", ""}, heard)
	})
}
