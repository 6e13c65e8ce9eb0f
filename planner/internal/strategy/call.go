package strategy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"quern/fault"
	"quern/planner/internal/llm"
	"quern/planner/internal/model"
)

// call is how to ask for one reply, and how to read it.
type call struct {
	messages func() ([]llm.Message, error)
	schema   json.RawMessage // nil for free text
	stop     string
	read     func(llm.Reply) model.Reply
	activity func(soFar string) string
	repair   bool
}

// complete takes one turn. If the server's context proves smaller than was configured, it shortens the prompt.
func (d *dialogue) complete(ctx context.Context, c call) (model.Reply, error) {
	began, request := time.Now(), llm.Request{Schema: c.schema, Stop: c.stop, Temperature: d.temperature}
	if d.inquiry.OnNotice != nil {
		running := commentary{notify: d.inquiry.OnNotice, activity: c.activity, looked: began}
		defer running.say("")
		request.OnText = running.hear
	}
	for {
		messages, err := c.messages()
		if err != nil {
			return model.Reply{}, fault.From(err, fault.ModelError)
		}
		request.Messages = messages
		got, err := d.inquiry.Model.Complete(ctx, request)
		if errors.Is(err, llm.ErrContextFull) && d.brief.Prompt.Shrink(messages) {
			continue
		}
		if err != nil && got.PromptTokens == 0 {
			return model.Reply{}, err
		}
		said, turn := c.read(got), model.TurnOf(got, began)
		if err != nil { // A reply that is of no use is paid for all the same.
			said = model.Reply{Problem: fault.From(err, fault.ModelError).Message}
		}
		turn.Repair, turn.Problem = c.repair, said.Problem
		return said, cmp.Or(d.inquiry.OnTurn(turn), err)
	}
}
