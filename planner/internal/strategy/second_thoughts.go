package strategy

import (
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/prompt"
)

// reconsider gives the model a free turn to better an answer that could be given as it is. It reports whether there was
// a reason to. If that turn comes to nothing, the answer stands.
func (d *dialogue) reconsider(next *reaction, composed *answer.Answer, ran []*domain.Step) bool {
	var remarks []string
	if d.guessed(composed) && d.take(retractGuess) {
		d.report(&next.told, ran)
		remarks = append(remarks, prompt.Fence(composed.Warning(answer.WarnUngrounded, answer.WarnMislabelled)),
			`You guessed. Give the "answer" again, with placeholders for its names and figures. Leave out a figure that no step gives.`)
	}
	// Its message lists columns and quotes no cell, as a failed placeholder's does.
	if broken := composed.Warning(answer.WarnBrokenBranch); broken != "" && d.take(mendBranch) {
		remarks = append(remarks, prompt.Fence(broken), `Reply with that branch mended.`)
	}
	if len(composed.Objections) > 0 && d.take(mendHint) {
		remarks = append(remarks, "A chart could not be drawn as you asked.")
		for _, objection := range composed.Objections {
			remarks = append(remarks, prompt.Fence(objection))
		}
		remarks = append(remarks, `Reply with the "answer" and the mended chart.`)
	}
	if len(remarks) == 0 {
		return false
	}
	next.told.say(remarks...)
	next.told.say(`The steps are kept. A "show" is kept too, unless you give a whole new one.`)
	d.fallback, d.mustAnswer, next.free = composed, true, true
	return true
}

// guessed reports whether the model made a number up. Of private data, it must not learn whether its guess was right.
func (d *dialogue) guessed(composed *answer.Answer) bool {
	return composed.Warns(answer.WarnUngrounded) && !d.x.Private()
}
