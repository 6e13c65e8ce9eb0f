package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
	"quern/pyexec"
)

const (
	maxShownSources = 4
	maxExamples     = 3
	minSimilarity   = 0.25
	smallSimilarity = 0.5 // a small model copies an example, whether or not it applies
	historyViewCost = 1200
)

// briefing is what the model is told before its first reply.
type briefing = prompt.Briefing

func (b *branch) brief(ctx context.Context) (*briefing, error) {
	brief := &briefing{Budget: b.Model.contextChars, Today: time.Now().UTC(), Question: b.Question, Focus: b.focus()}
	for i := range b.Sources {
		source := &b.Sources[i]
		if !b.concerns(source) || len(brief.Sources) >= maxShownSources && source.Name != b.Source {
			brief.OtherSources = append(brief.OtherSources, strings.TrimSpace(source.Name+" "+parenthesized(source.Knowledge.Description)))
		} else if err := b.addSource(ctx, brief, source); err != nil && (source.Name == b.Source || ctx.Err() != nil) {
			return nil, err
		} else if err != nil {
			brief.OtherSources = append(brief.OtherSources, source.Name+" (unavailable now)")
		}
	}
	for i := range b.History {
		brief.History = append(brief.History, b.recollect(i))
	}
	brief.Notes = append(b.notes(ctx), brief.Notes...)
	if b.Continues {
		brief.Question = strings.TrimSpace("Carry on from where that ended. " + b.Question)
	}
	return brief, nil
}

func parenthesized(text string) string {
	if text == "" {
		return ""
	}
	return "(" + clip.Line(text, 150) + ")"
}

// concerns reports whether a source's tables belong in the first prompt. The model can ask for the others.
func (b *branch) concerns(source *Source) bool {
	return source.Name == b.Source || b.Source == "" && len(b.Sources) <= maxShownSources ||
		words.Mentions(strings.ToLower(b.Question), strings.ToLower(source.Name)) ||
		slices.ContainsFunc(b.steps, func(step *record) bool { return step.Source == source.Name })
}

// focus lets a follow-up such as "and last year?" keep the tables of what came before it.
func (b *branch) focus() schema.Focus {
	focus := schema.Focus{Question: b.Question}
	for _, exchange := range slices.Backward(b.History[max(0, len(b.History)-3):]) {
		focus.Question += "\n" + exchange.Question
		for _, step := range exchange.Steps {
			if step.Kind == KindSQL {
				focus.Code += "\n" + step.Code
			}
		}
	}
	return focus
}

func catalogView(ctx context.Context, source *Source) (schema.View, error) {
	if source.DB == nil {
		return schema.View{}, fault.New(fault.SourceUnavailable, "source %q cannot be opened", source.Name)
	}
	catalog, err := source.DB.Catalog(ctx, source.Role)
	if err != nil {
		return schema.View{}, fault.New(fault.SourceUnavailable, "source %q: %s", source.Name, fault.From(err, fault.SourceUnavailable).Message)
	}
	view := annotations(source.Knowledge)
	view.Tables, view.Private = catalog.Tables, source.Private
	return view, nil
}

func (b *branch) addSource(ctx context.Context, brief *briefing, source *Source) error {
	view, err := catalogView(ctx, source)
	if err != nil {
		return err
	}
	facts, code := factsOf(source.Knowledge, words.Of(brief.Focus.Question))
	brief.Sources = append(brief.Sources, prompt.Source{
		Name: source.Name, Default: source.Name == b.defaultSource(), Dialect: source.DB.Dialect(), View: view, Facts: facts,
	})
	brief.Focus.Code += "\n" + code
	for _, pair := range b.similarPairs(source) {
		plan, err := domain.VerifiedPlan(pair, source.Name)
		if err != nil {
			continue
		}
		example := prompt.Round{Question: pair.Question, Reply: b.planText(plan, source.Name)}
		brief.Examples, brief.LongExample = append(brief.Examples, example), len(plan.Steps) > 1
		brief.Focus.Code += "\n" + strings.ReplaceAll(example.Reply, `\n`, " ")
	}
	if !source.Private {
		b.addMatches(ctx, brief, source)
	}
	return nil
}

// addMatches ignores a failure, as the matches are only a help.
func (b *branch) addMatches(ctx context.Context, brief *briefing, source *Source) {
	matches, _ := source.DB.MatchValues(ctx, source.Role, b.Question)
	var lines []string
	for _, match := range matches {
		lines = append(lines, fmt.Sprintf("%s.%s = %s", match.Table, match.Column, schema.Literal(clip.Line(match.Value, 300))))
		brief.Focus.Code += "\n" + match.Table
	}
	if text := clip.Lines(lines, brief.Budget/25); text != "" {
		brief.Notes = append(brief.Notes, "Stored values that resemble words of the question:\n"+prompt.Fence(text))
	}
}

// similarPairs are the verified pairs that are closest to the question, the closest last.
func (b *branch) similarPairs(source *Source) (pairs []VerifiedPair) {
	type scored struct {
		pair       VerifiedPair
		similarity float64
	}
	var similar []scored
	terms, least := words.Of(b.Question), minSimilarity
	if b.Model.small() {
		least = smallSimilarity
	}
	for _, pair := range source.Knowledge.Verified {
		if similarity := terms.Similarity(words.Of(pair.Question)); similarity >= least {
			similar = append(similar, scored{pair, similarity})
		}
	}
	slices.SortStableFunc(similar, func(a, b scored) int { return cmp.Compare(a.similarity, b.similarity) })
	for _, s := range similar[max(0, len(similar)-maxExamples):] {
		pairs = append(pairs, s.pair)
	}
	return pairs
}

// planText writes a plan as the model should: naming a source only where it is not the default.
func (b *branch) planText(plan Plan, source string) string {
	plan.Steps = slices.Clone(plan.Steps)
	for i := range plan.Steps {
		if step := &plan.Steps[i]; step.Kind == KindSQL {
			if step.Source = cmp.Or(step.Source, source); step.Source == b.defaultSource() {
				step.Source = ""
			}
		}
	}
	return prompt.JSON(plan)
}

// recollect retells an earlier run as one reply and what came of it. Failed attempts that were mended are left out.
func (b *branch) recollect(index int) prompt.Round {
	exchange, steps := b.History[index], b.past[index]
	plan := Plan{Answer: exchange.AnswerTemplate, Clarify: exchange.Clarify}
	var told feedback
	for i, step := range steps {
		if step.succeeded() || i == len(steps)-1 && exchange.Status != Succeeded {
			plan.Steps = append(plan.Steps, step.planStep())
			told.say(b.view(step, min(historyViewCost, b.Model.contextChars/40)))
		}
	}
	switch {
	case exchange.Status == Cancelled:
		told.say("The analyst stopped that run.")
	case exchange.Error != nil:
		told.say(fmt.Sprintf("That run failed with %s.", exchange.Error.Class))
	case exchange.Answer != "" && exchange.Answer != plan.Answer && !b.private():
		told.say("The answer given was:\n" + prompt.Fence(clip.Middle(exchange.Answer, historyViewCost)))
	}
	return prompt.Round{Question: cmp.Or(exchange.Question, "Run this plan."), Reply: b.planText(plan, ""), Feedback: told.text()}
}

// notes are the facts of the moment. They come last, so that all before them can be cached.
func (b *branch) notes(ctx context.Context) []string {
	var notes []string
	if names := b.tableNames(); len(names) > 0 {
		notes = append(notes, "Earlier tables, for inputs, placeholders and charts: "+strings.Join(names, ", ")+".")
	}
	if b.SandboxLost && last(b.steps, func(step *record) bool { return step.Kind != KindSQL }) != nil {
		notes = append(notes, sandboxRestarted)
	}
	if len(b.Params) > 0 {
		notes = append(notes, "Parameters, as :name in SQL and params['name'] in Python: "+clip.Line(prompt.JSON(b.Params), 1000))
	}
	if len(b.Attachments) > 0 {
		notes = append(notes, "Attached to this question: "+clip.Line(prompt.JSON(b.Attachments), 2000))
	}
	if files := b.listFiles(ctx, b.Model.contextChars/40); files != "" {
		b.hasFiles = true
		notes = append(notes, "Files in the working directory:\n"+files)
	}
	if skills := b.skillList(); skills != "" {
		notes = append(notes, "Skills:\n"+skills)
	}
	if b.Chart != nil && *b.Chart {
		notes = append(notes, "The analyst wants a chart.")
	}
	return notes
}

func (b *branch) promptOptions() prompt.Options {
	workspace := b.Profile == pyexec.Workspace && b.noSandbox == ""
	return prompt.Options{
		Python: b.noSandbox == "", Workspace: workspace, Files: b.Files != nil && (workspace || b.hasFiles),
		Private: b.private(), SeveralSources: len(b.Sources) > 1, Small: b.Model.small(),
	}
}

// describe answers the model's request for tables: "source.table", a source's name, a table's name, or words to search for.
func (d *dialogue) describe(ctx context.Context, request string, room int) string {
	var parts []string
	prefix, rest, _ := strings.Cut(request, ".")
	for i := range d.Sources {
		source := &d.Sources[i]
		if source.Name != request && source.Name != prefix && !d.concerns(source) {
			continue
		}
		view, err := catalogView(ctx, source)
		if err != nil {
			parts = append(parts, fmt.Sprintf("Source %s is unavailable now.", source.Name))
			continue
		}
		var text string
		switch source.Name {
		case request:
			text, _ = view.Render(d.brief.Focus, room)
		case prefix:
			text = cmp.Or(view.Describe(rest, room), view.Describe(request, room))
		default:
			text = view.Describe(request, room)
		}
		if text != "" {
			parts = append(parts, fmt.Sprintf("Source %s (%s):\n%s", source.Name, source.DB.Engine(), prompt.Fence(text)))
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), fmt.Sprintf("No table matches %.80q.", request))
}
