package strategy

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/answer"
	"quern/planner/internal/briefing"
	"quern/planner/internal/method"
	"quern/planner/internal/prompt"
)

// beyondSQL marks a question for Python that names none of the ready methods.
var beyondSQL = regexp.MustCompile(`(?i)regress|correlat|forecast|cluster(ing| analysis)|k-means|bootstrap|wilcoxon|shapiro|anova|chi.?square|` +
	`kolmogorov|\b(statistically|p-value|t-test|confidence interval|(in|with|using) python)\b`)

// statistic gives the errand's task and finish for a question that needs Python. For any other, finish is nil.
func (g *guide) statistic() (task string, finish func(context.Context, *domain.Step) (Result, error)) {
	question := g.x.Config().Question
	switch m := method.For(question); {
	case g.x.NoSandbox() != "":
	case m != nil:
		return prompt.RowsTask(m.Rows), func(ctx context.Context, rows *domain.Step) (Result, error) { return g.apply(ctx, m, rows) }
	case beyondSQL.MatchString(question):
		return prompt.RowsTask("the data that it needs"), g.askForPython
	}
	return "", nil
}

// apply runs a ready method. Its code is sound, so a failure is one of the rows.
func (g *guide) apply(ctx context.Context, m *method.Method, rows *domain.Step) (Result, error) {
	question, columns := g.x.Config().Question, slices.Clone(rows.Result.Columns)
	if flaw := method.QueryFlaw(question, rows.Code, columns, rows.Result.RowCount); flaw != "" {
		return Result{}, objection(flaw)
	}
	shown := g.x.ShownColumns(rows, columns)
	columns = slices.DeleteFunc(columns, func(column frame.Column) bool { return !slices.Contains(shown, column.Name) })
	cast, err := g.cast(ctx, m, m.Casts(question, columns), rows)
	if err != nil {
		return Result{}, err
	}
	if flaw := m.CastFlaw(rows.Code, columns, cast); flaw != "" {
		return Result{}, objection(flaw)
	}
	plan := m.Plan(question, columns, cast)
	ran, err := g.d.runSteps(ctx, plan.Steps)
	if hasClass(err, fault.CodeError) {
		cause, _, _ := strings.Cut(strings.TrimPrefix(g.x.ShownError(ran[0]), "ValueError: "), " (line ")
		return Result{}, objection(cause)
	}
	if err != nil {
		return Result{}, err
	}
	return g.conclude(ctx, answer.Draft{Plan: plan, Steps: ran})
}

// cast asks the model only if the question and the columns' types leave a choice.
func (g *guide) cast(ctx context.Context, m *method.Method, casts []method.Cast, rows *domain.Step) (method.Cast, error) {
	if len(casts) == 1 {
		return casts[0], nil
	}
	unfit := objection("the query must select " + m.Rows)
	if len(casts) == 0 {
		return nil, unfit
	}
	var choices prompt.Choices
	for i := range casts[0] {
		var columns []string
		for _, cast := range casts {
			columns = append(columns, cast[i])
		}
		choices = append(choices, prompt.Choice{Key: m.Roles[i].Name, Options: slices.Compact(slices.Sorted(slices.Values(columns)))})
	}
	asked := prompt.Round{Reply: prompt.Fenced(domain.KindSQL, rows.Code), Feedback: choices.Task("Name the columns for the question's statistic")}
	picked, _, err := g.choose(ctx, choices, prompt.RowsTask(m.Rows), []prompt.Round{asked})
	if err != nil {
		return nil, err
	}
	for _, cast := range casts {
		if slices.EqualFunc(cast, choices, func(column string, choice prompt.Choice) bool { return picked[choice.Key] == column }) {
			return cast, nil
		}
	}
	return nil, unfit
}

// askForPython comes after the query, so that the code is written for columns that the model has seen.
func (g *guide) askForPython(ctx context.Context, rows *domain.Step) (Result, error) {
	task := prompt.PythonTask(rows.Name, briefing.View(g.x, rows, sampleCost))
	g.d.rounds = []prompt.Round{{Reply: prompt.Fenced(domain.KindSQL, rows.Code), Feedback: task}}
	step := domain.PlanStep{Name: method.ResultStep, Kind: domain.KindPython, Purpose: "Compute the figures", Inputs: []string{rows.Name}}
	return g.pursue(ctx, errand{task: prompt.RowsTask("the data that it needs"), step: step, finish: g.wordTable})
}
