// Package briefing decides what a model is told: before its first reply, of each step, and when it asks for tables. It
// applies the executor's rules of privacy to all of it. Package prompt then fits that to the model's context.
package briefing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/pyexec"
	"quern/sqlstep"
)

const (
	historyViewCost = 1200
	focusExchanges  = 3
)

// Occasion is what the request says beyond its question.
type Occasion struct {
	Continues   bool // the last Exchange is this same question, stopped or failed
	SandboxLost bool // the variables of earlier runs are gone
	WantsChart  bool
}

// Briefing is what a model is told before its first reply. The branches of a run share one.
type Briefing struct {
	Prompt     *prompt.Briefing
	policy     model.Policy
	hasFiles   bool
	forQueries []string             // the notes that bear on writing a query
	matches    []sqlstep.ValueMatch // the stored values that the question resembles
}

// New reads the catalogs and the conversation. It fails only if the run's own source cannot be read.
func New(ctx context.Context, x *executor.Executor, policy model.Policy, occasion Occasion) (*Briefing, error) {
	config := x.Config()
	b := &Briefing{policy: policy, Prompt: &prompt.Briefing{Budget: policy.ContextChars, Question: config.Question, Focus: focus(config)}}
	b.addNotes(ctx, x, occasion)
	if err := b.addSources(ctx, x); err != nil {
		return nil, err
	}
	b.Prompt.Today = time.Now().In(cmp.Or(x.KnownZone(x.Home(x.Steps())), time.UTC))
	if policy.CodeAlone && b.suitsCodeAlone(x) {
		b.addPlain(ctx, x)
	}
	for i, exchange := range config.History {
		b.Prompt.History = append(b.Prompt.History, b.recollect(x, exchange, x.Past(i)))
	}
	if occasion.Continues && !b.CodeAlone() {
		b.Prompt.Question = strings.TrimSpace("Carry on from where that ended. " + config.Question)
	}
	return b, nil
}

// Options say what the model may use now. They change if the sandbox proves unavailable or a private source is read.
func (b *Briefing) Options(x *executor.Executor) prompt.Options {
	config, python := x.Config(), x.NoSandbox() == ""
	workspace := python && config.Profile == pyexec.Workspace
	return prompt.Options{
		Python: python, Workspace: workspace, Files: config.Files != nil && (workspace || b.hasFiles), Skills: len(config.Skills) > 0,
		Private: x.Private(), SeveralSources: len(config.Sources) > 1,
		TeachReports: b.policy.TeachReports, Metrics: b.offersMetrics(),
	}
}

// focus lets a follow-up such as "and last year?" keep the tables of what came before it.
func focus(config *executor.Config) schema.Focus {
	focus := schema.Focus{Question: config.Question}
	for _, exchange := range slices.Backward(config.History[max(0, len(config.History)-focusExchanges):]) {
		focus.Question += "\n" + exchange.Question
		for _, step := range exchange.Steps {
			if executor.ReadsSource(&step) {
				focus.Code += "\n" + step.Code
			}
		}
	}
	return focus
}

// addNotes gives the facts of the moment. They come last in the prompt, so that all before them can be cached.
func (b *Briefing) addNotes(ctx context.Context, x *executor.Executor, occasion Occasion) {
	config := x.Config()
	if names := x.TableNames(); len(names) > 0 {
		b.note("Earlier tables, for inputs, placeholders and charts: " + strings.Join(names, ", ") + ".")
	}
	if occasion.SandboxLost && slices.ContainsFunc(x.Steps(), executor.RunsCode) {
		b.note(SandboxRestarted)
	}
	if len(config.Params) > 0 {
		b.noteForQueries("Parameters, as :name in SQL and params['name'] in Python: " + clip.Line(prompt.JSON(config.Params), 1000))
	}
	if len(config.Attachments) > 0 {
		b.note("Attached to this question: " + clip.Line(prompt.JSON(config.Attachments), 2000))
	}
	if files := ListFiles(ctx, x, b.policy.ContextChars/40); files != "" {
		b.hasFiles = true
		b.note("Files in the working directory:\n" + files)
	}
	if len(config.Skills) > 0 {
		var lines []string
		for _, skill := range config.Skills {
			lines = append(lines, "- "+skill.Name+": "+clip.Line(skill.Description, 300))
		}
		b.note(`Skills. Before work that one covers, reply {"skills": ["NAME"]} to get its instructions:` + "\n" + clip.Lines(lines, b.policy.ContextChars/12))
	}
	if occasion.WantsChart {
		b.note("The analyst wants a chart.")
	}
}

func (b *Briefing) note(text string) { b.Prompt.Notes = append(b.Prompt.Notes, text) }

func (b *Briefing) noteForQueries(text string) {
	b.note(text)
	b.forQueries = append(b.forQueries, text)
}

// recollect retells an earlier run as one reply and what came of it. Failed attempts that were mended are left out.
func (b *Briefing) recollect(x *executor.Executor, exchange domain.Exchange, steps []*domain.Step) prompt.Round {
	plan := domain.Plan{Answer: exchange.AnswerTemplate, Show: exchange.Show, Chart: exchange.Chart, Clarify: exchange.Clarify}
	var told []string
	for i, step := range steps {
		endedTheRun := i == len(steps)-1 && exchange.Status != domain.Succeeded
		if executor.Succeeded(step) || endedTheRun {
			plan.Steps = append(plan.Steps, domain.Planned(*step))
			told = append(told, View(x, step, min(historyViewCost, b.policy.ContextChars/40)))
		}
	}
	switch {
	case exchange.Status == domain.Cancelled:
		told = append(told, "The analyst stopped that run.")
	case exchange.Error != nil:
		told = append(told, fmt.Sprintf("That run failed with %s.", exchange.Error.Class))
	case exchange.Answer != "" && exchange.Answer != plan.Answer && !x.Private():
		told = append(told, "The answer given was:\n"+prompt.Fence(clip.Middle(exchange.Answer, historyViewCost)))
	}
	return prompt.Round{Question: cmp.Or(exchange.Question, "Run this plan."), Reply: PlanText(x, plan), Feedback: strings.Join(told, "\n")}
}

// PlanText writes a plan as the model should: naming a source only where it is not the default.
func PlanText(x *executor.Executor, plan domain.Plan) string {
	plan.Steps = slices.Clone(plan.Steps)
	for i, step := range plan.Steps {
		if step.Source == x.DefaultSource() {
			plan.Steps[i].Source = ""
		}
	}
	if x.Private() {
		plan = withBareHints(plan)
	}
	return prompt.JSON(plan)
}

// withBareHints leaves the columns out of a plan's charts. The chart editor fills them in, and after a pivot their names
// are stored values.
func withBareHints(plan domain.Plan) domain.Plan {
	if plan.Chart != nil {
		plan.Chart = &domain.ChartHint{Step: plan.Chart.Step, Mark: plan.Chart.Mark}
	}
	plan.Show = slices.Clone(plan.Show)
	for i, block := range plan.Show {
		plan.Show[i].ChartHint = domain.ChartHint{Step: block.Step, Mark: block.Mark}
	}
	return plan
}
