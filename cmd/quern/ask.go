package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"quern/internal/demo"
	"quern/internal/domain"
	"quern/internal/eval"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

func runAsk(ctx context.Context, args []string) error {
	flags := newFlags(`ask "QUESTION" [FLAGS]`, "Answers one question. Steps go to standard error; the table and the answer to standard output.")
	from := addSourceFlags(flags)
	asJSON := flags.Bool("json", false, "print the whole run as JSON")
	chartFile := flags.String("chart", "", "write the chart to this `file`, as a Vega-Lite spec")
	ready := flags.String("ready", "", "run the demo's ready plan of this `name`, with no model: "+readyPlanNames())
	planFile := flags.String("plan", "", "run the plan in this JSON `file`, with no model")
	effort, useModel := effortFlag(flags), useModelFlag(flags)
	words, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	request, err := askedRequest(strings.TrimSpace(strings.Join(words, " ")), *ready, *planFile)
	if err != nil {
		return err
	}
	if *ready != "" && !from.isDemo() {
		return errors.New("ready plans are for the demo shop; leave out --source")
	}
	request.Effort, request.OnEvent, request.OnNotice = *effort, showEvent, showNotice
	request.TryWithoutModel = !*useModel
	if *chartFile != "" {
		request.Chart = new(true)
	}

	var bench workbench
	defer bench.close()
	if err := bench.equip(ctx, &request, from); err != nil {
		return err
	}
	outcome := planner.Run(ctx, request)
	if *asJSON {
		err = printRun(request, outcome)
	} else {
		showOutcome(outcome)
	}
	if outcome.Error != nil || outcome.Status == planner.Cancelled {
		return errReported
	}
	if err == nil && *chartFile != "" && outcome.Status == planner.Succeeded {
		err = writeChart(*chartFile, outcome)
	}
	return err
}

func effortFlag(flags *flag.FlagSet) *string {
	effort := new(string)
	flags.Func("effort", "`thorough` samples several plans and votes on their results", func(value string) error {
		if *effort = value; value != planner.EffortThorough {
			return errors.New("the only choice is thorough")
		}
		return nil
	})
	return effort
}

func useModelFlag(flags *flag.FlagSet) *bool {
	return flags.Bool("use-model", false, "ask the model even what metrics or a verified question could answer without it")
}

func readyPlanNames() string {
	var names []string
	for _, ready := range demo.Plans() {
		names = append(names, ready.Name)
	}
	return strings.Join(names, ", ")
}

func askedRequest(question, readyName, planFile string) (planner.Request, error) {
	switch {
	case question != "" && readyName == "" && planFile == "":
		return planner.Request{Question: question}, nil
	case question == "" && readyName == "" && planFile != "":
		plan, err := parseFile(planFile, planner.ParsePlan)
		return planner.Request{Plan: &plan}, err
	case question == "" && readyName != "" && planFile == "":
		for _, ready := range demo.Plans() {
			if ready.Name == readyName {
				show(os.Stderr, "Ready plan, written ahead and run with no model: %s\n", ready.Question)
				return planner.Request{Plan: &ready.Plan}, nil
			}
		}
		return planner.Request{}, fmt.Errorf("there is no ready plan %q; choose from %s", readyName, readyPlanNames())
	}
	return planner.Request{}, errors.New(`give one of a question, --ready and --plan, as in: quern ask "Which weekday has the most orders?"`)
}

// equip gives the request its source, its sandbox and, for a question, its model.
func (w *workbench) equip(ctx context.Context, request *planner.Request, from sourceFlags) error {
	source, err := w.source(ctx, from)
	if err != nil {
		return err
	}
	parts := w.runtimes(announceModel)
	sandbox := parts.Sandbox(pyexec.Analysis)
	w.atClose(sandbox.Close)
	request.Source, request.Sources = source.Name, []planner.Source{source}
	parts.Equip(request, store.DefaultLimits(), sandbox)
	if from.isDemo() {
		for _, ready := range demo.Plans() {
			request.ReadyPlans = append(request.ReadyPlans, planner.VerifiedPair{Question: ready.Question, Plan: &ready.Plan})
		}
	}
	return ctx.Err()
}

func showNotice(text string) {
	if text != "" {
		show(os.Stderr, "  … %s\n", text)
	}
}

func announceModel(ctx context.Context) (*planner.Model, func(), error) {
	model, stop, err := openModel(ctx, os.Stderr)
	if err != nil {
		return nil, stop, fmt.Errorf("%w. With no model, try: quern ask --ready revenue-trend", err)
	}
	show(os.Stderr, "Asking the model\n")
	return model, stop, nil
}

func showEvent(event planner.Event) error {
	if turn := event.Turn; turn != nil {
		show(os.Stderr, "%s replied in %s (%d tokens in, %d out)\n", turn.Model, duration(turn.DurationMS), turn.PromptTokens, turn.CompletionTokens)
		if turn.Problem != "" {
			show(os.Stderr, "  ✗ %s\n", turn.Problem)
		}
		return nil
	}
	step := event.Step
	if step.Status == planner.Running {
		show(os.Stderr, "▸ %s (%s) %s\n%s\n", step.Name, step.Kind, step.Purpose, indent(domain.Text(domain.Planned(*step))))
		return nil
	}
	if step.Query != nil && step.Code != "" {
		show(os.Stderr, "  compiled to:\n%s\n", indent(step.Code))
	}
	if printed := step.Stdout + step.Stderr; printed != "" {
		show(os.Stderr, "  printed:\n%s\n", indent(printed))
	}
	switch {
	case step.Error != nil:
		show(os.Stderr, "  ✗ %s: %s\n", step.Error.Class, step.Error.Message)
	case step.Result != nil:
		show(os.Stderr, "  ✓ %d × %d table in %s\n", step.Result.RowCount, len(step.Result.Columns), duration(step.DurationMS))
	default:
		show(os.Stderr, "  %s in %s\n", step.Status, duration(step.DurationMS))
	}
	return nil
}

func duration(milliseconds float64) time.Duration {
	if milliseconds >= 1000 {
		return time.Duration(milliseconds/100) * 100 * time.Millisecond
	}
	return time.Duration(milliseconds*10) * 100 * time.Microsecond
}

func showOutcome(outcome planner.Outcome) {
	if len(outcome.Blocks) == 0 { // Otherwise the plan has chosen what to show.
		for _, step := range eval.AnswerSteps(outcome) {
			show(os.Stdout, "\n%s\n", tableText(step.Table))
		}
	}
	if text := outcome.Answer + outcome.Clarify; text != "" {
		show(os.Stdout, "\n%s\n", text)
	}
	for _, block := range outcome.Blocks {
		show(os.Stdout, "\n%s\n", blockText(block))
	}
	if outcome.WithoutModel != "" {
		show(os.Stdout, "Answered without a model. --use-model asks one anyway.\n")
	}
	if outcome.Verified {
		show(os.Stdout, "Verified: approved code ran unchanged.\n")
	}
	for _, other := range outcome.Alternatives {
		show(os.Stdout, "Another result (votes: %d): %s\n", other.Votes, other.Answer)
	}
	for _, warning := range outcome.Warnings {
		show(os.Stdout, "Warning: %s\n", warning.Message)
	}
	if outcome.Error != nil {
		show(os.Stderr, "%s: %s\n", outcome.Error.Class, outcome.Error.Message)
	} else if outcome.Status == planner.Cancelled {
		show(os.Stderr, "Stopped.\n")
	}
}

func printRun(request planner.Request, outcome planner.Outcome) error {
	return json.NewEncoder(os.Stdout).Encode(struct {
		ID       string `json:"id"`
		Question string `json:"question"`
		Source   string `json:"source"`
		planner.Outcome
	}{uuid.NewString(), request.Question, request.Source, outcome})
}

func writeChart(path string, outcome planner.Outcome) error {
	if outcome.Chart == nil {
		show(os.Stderr, "There is no chart to write. %s\n", outcome.ChartNote)
		return nil
	}
	if err := os.WriteFile(path, outcome.Chart, 0o666); err != nil {
		return fmt.Errorf("write the chart: %w", err)
	}
	show(os.Stderr, "Wrote the chart to %s. %s\n", path, outcome.ChartNote)
	return nil
}
