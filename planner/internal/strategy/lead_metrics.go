package strategy

import (
	"context"
	"encoding/json"
	"strings"

	"quern/fault"
	"quern/internal/direct"
	"quern/internal/domain"
	"quern/planner/internal/llm"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
	"quern/planner/internal/reply"
)

// byMetrics has the model pick a metrics query from a menu, and answers that as a question that needs no model, with all
// the checks of one. Its result is empty if there is any doubt, which costs no repair.
func (g *guide) byMetrics(ctx context.Context) (Result, error) {
	menu := g.d.brief.Menu(g.x)
	if menu == nil {
		return Result{}, nil
	}
	choices := menu.Choices()
	picked, instead, err := g.choose(ctx, choices, choices.Task("This time write no SQL. Describe the question"), nil)
	if g.unasked = instead; err != nil || instead != nil {
		return Result{}, err
	}
	question := menu.Question(picked)
	match, doubt := direct.Find(ctx, g.x.Direct(g.source), question, nil)
	if doubt != nil || match.By != domain.ByMetrics || match.Caveat != "" || !menu.Keeps(question, *match.Plan.Steps[0].Query) {
		return Result{}, ctx.Err()
	}
	match.Plan.Steps[0].Source = g.source
	if mark := askedMark(g.x.Config().Question); mark != "" && match.Plan.Chart != nil {
		match.Plan.Chart.Mark = mark
	}
	result, err := Follow(ctx, g.x.Branch(), match.Plan, nil, g.d.inquiry.Chart)
	if err != nil && ctx.Err() == nil && fault.From(err, fault.Interrupted).Class.Repairable() {
		return Result{}, nil
	}
	return result, err
}

// choose asks the model to pick from closed lists. A server need not enforce them, so picked may hold anything, and
// instead is any plan or query that came in its place.
func (g *guide) choose(ctx context.Context, choices prompt.Choices, task string, rounds []prompt.Round) (picked map[string]string, instead *model.Reply, err error) {
	_, err = g.d.complete(ctx, call{
		messages: func() ([]llm.Message, error) { return g.d.brief.Prompt.PlainMessages(task, rounds) },
		schema:   choices.Schema(),
		activity: func(string) string { return "The model is reading the question." },
		read: func(got llm.Reply) model.Reply {
			if said := model.ReadCode(got, g.query(answering)); said.Problem == "" {
				instead = &said
			} else if _, object, found := strings.Cut(reply.Said(got.Text), "{"); found {
				_ = json.NewDecoder(strings.NewReader("{" + object)).Decode(&picked) // What cannot be read is not picked.
			}
			return model.Reply{}
		},
	})
	return picked, instead, err
}
