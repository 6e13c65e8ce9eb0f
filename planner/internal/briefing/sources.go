package briefing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
)

const (
	maxShownSources = 4
	maxExamples     = 3
	// exampleSimilarity is how close a verified question must be, from 0 to 1, to be shown.
	exampleSimilarity = 0.25
)

// addSources shows the tables of the sources that the question concerns, and lists the others by name.
func (b *Briefing) addSources(ctx context.Context, x *executor.Executor) error {
	config, silent := x.Config(), silentSources(ctx, x, "")
	for i := range config.Sources {
		source := &config.Sources[i]
		isOwn := source.Name == config.Source
		if !isOwn && (!concerns(x, source) || len(b.Prompt.Sources) >= maxShownSources) {
			b.listSource(source, source.Knowledge.Description)
			continue
		}
		if silent[i] {
			b.listSource(source, "unavailable now")
			continue
		}
		err := b.addSource(ctx, x, source)
		if err != nil && (isOwn || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			b.listSource(source, "unavailable now")
		}
	}
	return nil
}

// silentSources marks, by their places, the sources that the question concerns but that would keep it waiting. The default
// source and the one that is named are waited for.
func silentSources(ctx context.Context, x *executor.Executor, named string) []bool {
	sources := x.Config().Sources
	silent := make([]bool, len(sources))
	var trials sync.WaitGroup
	for i := range sources {
		if source := &sources[i]; source.Name != x.DefaultSource() && source.Name != named && source.DB != nil && concerns(x, source) {
			trials.Go(func() { silent[i] = !source.DB.Answers(ctx) })
		}
	}
	trials.Wait()
	return silent
}

// concerns reports whether a source's tables belong in the first prompt. The model can ask for the others.
func concerns(x *executor.Executor, source *executor.Source) bool {
	config := x.Config()
	return source.Name == config.Source || config.Source == "" && len(config.Sources) <= maxShownSources ||
		words.Mentions(strings.ToLower(config.Question), strings.ToLower(source.Name)) ||
		slices.ContainsFunc(x.Steps(), func(step *domain.Step) bool { return step.Source == source.Name })
}

func (b *Briefing) listSource(source *executor.Source, remark string) {
	entry := source.Name
	if remark != "" {
		entry += " (" + clip.Line(remark, 150) + ")"
	}
	b.Prompt.OtherSources = append(b.Prompt.OtherSources, entry)
}

func (b *Briefing) addSource(ctx context.Context, x *executor.Executor, source *executor.Source) error {
	view, err := catalogView(ctx, source)
	if err != nil {
		return err
	}
	facts, code := definitions(source.Knowledge, words.Of(b.Prompt.Focus.Question))
	offer, metricsCode := offeredMetrics(source.Knowledge, words.Of(b.Prompt.Focus.Question))
	b.Prompt.Sources = append(b.Prompt.Sources, prompt.Source{
		Name: source.Name, Default: source.Name == x.DefaultSource(), Dialect: source.DB.Dialect(),
		Calendar: calendar(ctx, x, source), FiscalYear: fiscalYear(source.Knowledge), View: view, Facts: facts, Metrics: offer,
	})
	b.Prompt.Focus.Code += "\n" + code + metricsCode
	b.addExamples(x, source)
	if !source.Private {
		b.addMatches(ctx, source)
	}
	return nil
}

// Shows reports whether the first prompt has a source's tables and definitions.
func (b *Briefing) Shows(name string) bool {
	return slices.ContainsFunc(b.Prompt.Sources, func(source prompt.Source) bool { return source.Name == name })
}

func catalogView(ctx context.Context, source *executor.Source) (schema.View, error) {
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

type example struct {
	question   string
	plan       domain.Plan
	similarity float64
}

// similarPairs are the verified pairs that are closest to a question, the closest last.
func similarPairs(source *executor.Source, question string, leastSimilarity float64) (similar []example) {
	terms := words.Of(question)
	for _, pair := range source.Knowledge.Verified {
		similarity := terms.Similarity(words.Of(pair.Question))
		if similarity < leastSimilarity {
			continue
		}
		if plan, err := domain.VerifiedPlan(pair, source.Name); err == nil {
			similar = append(similar, example{pair.Question, plan, similarity})
		}
	}
	slices.SortStableFunc(similar, func(a, b example) int { return cmp.Compare(a.similarity, b.similarity) })
	return similar[max(0, len(similar)-maxExamples):]
}

func (b *Briefing) addExamples(x *executor.Executor, source *executor.Source) {
	for _, e := range similarPairs(source, b.Prompt.Question, exampleSimilarity) {
		reply := PlanText(x, e.plan)
		b.Prompt.Examples = append(b.Prompt.Examples, prompt.Round{Question: e.question, Reply: reply})
		b.Prompt.Focus.Code += "\n" + strings.ReplaceAll(reply, `\n`, " ")
	}
}

// addMatches ignores a failure, as the matches are only a help.
func (b *Briefing) addMatches(ctx context.Context, source *executor.Source) {
	matches, _ := source.DB.MatchValues(ctx, source.Role, b.Prompt.Question)
	if b.policy.CodeAlone {
		matches = withoutNearMisses(matches, b.Prompt.Question)
	}
	b.matches = append(b.matches, matches...)
	var lines []string
	for _, match := range matches {
		lines = append(lines, fmt.Sprintf("%s.%s = %s", match.Table, match.Column, schema.Literal(clip.Line(match.Value, 300))))
		b.Prompt.Focus.Code += "\n" + match.Table
	}
	if text := clip.Lines(lines, b.Prompt.Budget/25); text != "" {
		b.noteForQueries("Stored values that resemble words of the question:\n" + prompt.Fence(text))
	}
}

// Describe answers a request for tables: "source.table", a source's name, a table's name, or words to search for.
// It also returns the sources whose tables it shows.
func (b *Briefing) Describe(ctx context.Context, x *executor.Executor, request string, room int) (string, []*executor.Source) {
	var parts []string
	var shown []*executor.Source
	prefix, table, _ := strings.Cut(request, ".")
	silent := silentSources(ctx, x, prefix)
	for i := range x.Config().Sources {
		source := &x.Config().Sources[i]
		if source.Name != request && source.Name != prefix && !concerns(x, source) {
			continue
		}
		var view schema.View
		var err error
		if !silent[i] {
			view, err = catalogView(ctx, source)
		}
		if silent[i] || err != nil {
			parts = append(parts, fmt.Sprintf("Source %s is unavailable now.", source.Name))
			continue
		}
		var text string
		switch source.Name {
		case request:
			text, _ = view.Render(b.Prompt.Focus, room)
		case prefix:
			text = cmp.Or(view.Describe(table, room), view.Describe(request, room))
		default:
			text = view.Describe(request, room)
		}
		if text != "" {
			parts = append(parts, fmt.Sprintf("Source %s (%s):\n%s", source.Name, source.DB.Engine(), prompt.Fence(text)))
			shown = append(shown, source)
		}
		if offer, _ := offeredMetrics(source.Knowledge, words.Of(request)); len(offer.Relevant()) > 0 && source.Name != request {
			parts = append(parts, fmt.Sprintf("Source %s defines:\n%s", source.Name, schema.Facts(offer.Relevant(), room/2)))
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), fmt.Sprintf("No table matches %.80q.", request)), shown
}

// Introduce gives what must come with the tables of a source that the first prompt left out: its calendar and its definitions.
func (b *Briefing) Introduce(ctx context.Context, x *executor.Executor, source *executor.Source, room int) string {
	text := fmt.Sprintf("About source %s. %s", source.Name, calendar(ctx, x, source))
	facts, _ := definitions(source.Knowledge, words.Of(b.Prompt.Focus.Question))
	offer, _ := offeredMetrics(source.Knowledge, words.Of(b.Prompt.Focus.Question))
	if b.offersMetrics() {
		text += offer.Text(room / 2)
	} else { // The reply's schema has no step for them, so they are only to be followed.
		facts = append(facts, offer.Definitions...)
	}
	if lines := schema.Facts(facts, room); lines != "" {
		text += "\nDefinitions to follow:\n" + lines
	}
	return text
}
