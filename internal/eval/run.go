package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/planner"
)

// Mode is a way to get an answer.
type Mode string

const (
	// Planner is Quern's own loop.
	Planner Mode = "quern"
	// Baseline is one query from a plain prompt with the DDL.
	Baseline Mode = "baseline"
)

// Options configure Run.
type Options struct {
	Model *planner.Model
	// Setup names the model and whatever else changes answers. A result is reused only under the same one.
	Setup  string
	Effort string
	Modes  []Mode
	// UseModel sends the model even the questions that could be answered without it.
	UseModel bool
	// Source returns the database that a question's "db" names.
	Source func(ctx context.Context, db string) (planner.Source, error)
	// Equip gives one question its limits and a fresh sandbox, and returns the function that ends that.
	Equip func(context.Context, *planner.Request) (end func())
	// Journal is a file that gets each result as it comes. Results that it already has are reused. May be empty.
	Journal  string
	Progress io.Writer
}

// Result is the verdict on one answer.
type Result struct {
	Key              string  `json:"key"`
	ID               string  `json:"id"`
	Mode             Mode    `json:"mode"`
	Category         string  `json:"category"`
	Question         string  `json:"question"`
	Correct          bool    `json:"correct"`
	Gold             string  `json:"gold"`
	GoldRows         string  `json:"gold_rows"`
	Code             string  `json:"code"`
	Rows             string  `json:"rows"`
	Answer           string  `json:"answer"`
	Error            string  `json:"error"`
	Repairs          int     `json:"repairs"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
	Seconds          float64 `json:"seconds"`
	WithoutModel     bool    `json:"without_model,omitempty"`
}

// attempt is what a mode made of a question.
type attempt struct {
	tables       []*frame.Frame // those that the answer rests on
	declined     bool
	code         string
	answer       string
	turns        []planner.Turn
	failure      *fault.Error
	invented     bool // the answer has a figure of the model's own
	withoutModel bool
}

// Run answers each question in each mode. With an error, it also returns the results so far.
func Run(ctx context.Context, questions []Question, options Options) ([]Result, error) {
	journal, err := openJournal(options.Journal)
	if err != nil {
		return nil, err
	}
	defer journal.close()
	var results []Result
	// One mode at a time, so that a model's server can reuse the start of the last prompt.
	for _, mode := range options.Modes {
		for _, question := range questions {
			key := resultKey(options.Setup, mode, question)
			result, reused := journal.results[key]
			if !reused {
				if result, err = options.score(ctx, mode, question, questions); err != nil {
					return results, fmt.Errorf("question %s: %w", question.ID, err)
				}
				result.Key = key
				if err := journal.add(result); err != nil {
					return results, err
				}
			}
			results = append(results, result)
			_, _ = fmt.Fprintf(options.Progress, "[%d/%d] %s\n", len(results), len(questions)*len(options.Modes), result.summary(reused))
		}
	}
	return results, nil
}

func (r Result) summary(reused bool) string {
	verdict, when := "miss", fmt.Sprintf("%.1f s", r.Seconds)
	if r.Correct {
		verdict = "right"
	}
	if r.WithoutModel {
		verdict += ", without a model"
	}
	if reused {
		when = "from an earlier run"
	}
	return fmt.Sprintf("%s %s: %s (%s)", r.Mode, r.ID, verdict, when)
}

func (o Options) score(ctx context.Context, mode Mode, question Question, all []Question) (Result, error) {
	source, err := o.Source(ctx, question.DB)
	if err != nil {
		return Result{}, err
	}
	source.Knowledge = withoutQuestions(source.Knowledge, all)
	golds, err := goldResults(ctx, source, question)
	if err != nil {
		return Result{}, err
	}
	ask, started := o.askPlanner, time.Now()
	if mode == Baseline {
		ask = o.askBaseline
	}
	tried := ask(ctx, source, question)
	result := Result{
		ID: question.ID, Mode: mode, Category: question.Category, Question: question.text(),
		Correct: question.accepts(tried, golds), Code: tried.code, Answer: tried.answer, Seconds: time.Since(started).Seconds(),
		WithoutModel: tried.withoutModel,
	}
	result.describe(question, golds, tried)
	return result, o.outage(ctx, tried.failure)
}

// outage tells a failure that says nothing about the answer, and must not be counted as a miss.
func (o Options) outage(ctx context.Context, failure *fault.Error) error {
	switch {
	case ctx.Err() != nil || failure == nil:
		return ctx.Err()
	case failure.Class == fault.SourceUnavailable:
		return failure
	case failure.Class == fault.ModelError:
		return o.Model.Check(ctx) // If the model answers now, this question was too much for it.
	}
	return nil
}

func goldResults(ctx context.Context, source planner.Source, question Question) (golds []gold, err error) {
	for _, sql := range question.Gold {
		table, err := query(ctx, source, sql)
		if err != nil {
			return nil, fmt.Errorf("its gold query fails: %w", err)
		}
		if question.Ordered {
			golds = append(golds, withTies(ctx, source, sql, table)...)
		} else {
			golds = append(golds, gold{table: table})
		}
	}
	return golds, nil
}

func (q Question) accepts(tried attempt, golds []gold) bool {
	switch {
	case tried.invented:
		return false
	case q.unanswerable():
		return tried.declined
	case len(q.Expected) > 0:
		return q.comparison().contains(tried.tables, q.Expected)
	}
	return slices.ContainsFunc(golds, func(want gold) bool {
		return slices.ContainsFunc(tried.tables, func(got *frame.Frame) bool { return q.comparison().matches(want, got) })
	})
}

func (r *Result) describe(question Question, golds []gold, tried attempt) {
	switch {
	case question.unanswerable():
		r.Gold = "the data cannot answer this"
	case len(question.Expected) > 0:
		r.Gold = fmt.Sprint(question.Expected)
	default:
		r.Gold, r.GoldRows = question.Gold[0], preview(golds[0].table)
	}
	if len(tried.tables) > 0 {
		r.Rows = preview(tried.tables[len(tried.tables)-1])
	}
	if tried.failure != nil {
		r.Error = fmt.Sprintf("%s: %s", tried.failure.Class, tried.failure.Message)
	} else if tried.invented {
		r.Error = "the answer has a figure that is in no result, or under another row's name"
	}
	for _, turn := range tried.turns {
		r.PromptTokens += turn.PromptTokens
		r.CompletionTokens += turn.CompletionTokens
		if turn.Repair {
			r.Repairs++
		}
	}
}

func preview(table *frame.Frame) string {
	rows, _ := json.Marshal(table.Head(3).Rows) // A page holds only JSON values.
	return fmt.Sprintf("%d in all: %s", table.NumRows(), rows)
}

func (o Options) askPlanner(ctx context.Context, source planner.Source, question Question) attempt {
	request := planner.Request{Question: question.text(), Effort: o.Effort, Model: o.Model, Source: source.Name, Sources: []planner.Source{source}}
	request.TryWithoutModel = !o.UseModel
	defer o.Equip(ctx, &request)()
	outcome := planner.Run(ctx, request)
	tried := attempt{answer: outcome.Answer + outcome.Clarify, turns: outcome.Turns, failure: outcome.Error, withoutModel: outcome.WithoutModel != ""}
	var code []string
	for _, step := range outcome.Steps {
		if step.Status == planner.Succeeded || step.ID == outcome.Steps[len(outcome.Steps)-1].ID {
			code = append(code, step.Code)
		}
	}
	tried.code = strings.Join(code, "\n")
	for _, step := range AnswerSteps(outcome) {
		tried.tables = append(tried.tables, step.Table)
	}
	tried.invented = slices.ContainsFunc(outcome.Warnings, func(w planner.Warning) bool {
		return w.Code == "UNGROUNDED_FIGURE" || w.Code == "MISLABELLED_FIGURE"
	})
	tried.declined = outcome.Status == planner.Succeeded && len(tried.tables) == 0 // To ask back is not to decline.
	return tried
}

// AnswerSteps returns the steps whose tables a successful answer presents: those that its figures
// cite, and the last.
func AnswerSteps(outcome planner.Outcome) []planner.Step {
	if outcome.Status != planner.Succeeded {
		return nil
	}
	var steps []planner.Step
	for _, step := range slices.Backward(outcome.Steps) {
		cited := slices.ContainsFunc(outcome.Figures, func(figure planner.Figure) bool { return figure.StepID == step.ID })
		lost := slices.ContainsFunc(outcome.Alternatives, func(other planner.Alternative) bool { return other.StepID == step.ID })
		if step.Status == planner.Succeeded && step.Table != nil && !lost && (cited || len(steps) == 0) {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}

// withoutQuestions drops the examples that would give away a question under test.
func withoutQuestions(knowledge planner.Knowledge, questions []Question) planner.Knowledge {
	underTest := map[string]bool{}
	for _, question := range questions {
		underTest[essence(question.Question)] = true
		for _, sql := range question.Gold {
			underTest[essence(sql)] = true
		}
	}
	knowledge.Suggestions = nil
	knowledge.Verified = slices.DeleteFunc(slices.Clone(knowledge.Verified), func(pair planner.VerifiedPair) bool {
		return underTest[essence(pair.Question)] || underTest[essence(pair.SQL)]
	})
	return knowledge
}

// essence is a text without case, spacing and closing punctuation.
func essence(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(text)), ""), "?.!;")
}
