package answer

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/figure"
)

// The warnings that a model can be asked to mend.
const (
	WarnUngrounded   = "UNGROUNDED_FIGURE"
	WarnMislabelled  = "MISLABELLED_FIGURE"
	WarnBrokenBranch = "BROKEN_BRANCH"
)

const (
	warnStale         = "STALE_WORDING"
	warnTruncated     = "TRUNCATED_RESULT"
	warnNoUncertainty = "UNCERTAINTY_NOT_STATED"

	maxListedNumbers = 20
)

// Warning is the messages of the answer's warnings with these codes, a line each.
func (a *Answer) Warning(codes ...string) string {
	var messages []string
	for _, w := range a.Warnings {
		if slices.Contains(codes, w.Code) {
			messages = append(messages, w.Message)
		}
	}
	return strings.Join(messages, "\n")
}

// Warns reports whether the answer has a warning with one of these codes.
func (a *Answer) Warns(codes ...string) bool { return a.Warning(codes...) != "" }

// PrivateWarnings are the warnings in words that quote no stored value. Those on typed names and numbers are left out, as
// each would confirm a guess.
func (a *Answer) PrivateWarnings(x *executor.Executor) (warnings []domain.Warning) {
	for _, step := range a.Working {
		for _, finding := range x.Findings(step) {
			warnings = append(warnings, domain.Warning{Code: finding.Code, Message: finding.PrivateMessage, StepID: step.ID})
		}
	}
	for _, warning := range a.Warnings {
		if slices.Contains([]string{warnTruncated, warnNoUncertainty, WarnBrokenBranch}, warning.Code) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// checkResults makes the checks that new data can fail, so they run every time, whoever wrote the plan.
func (a *Answer) checkResults(ctx context.Context, x *executor.Executor, draft Draft) (warnings []domain.Warning) {
	writer := "The answer says"
	if draft.ByModel {
		writer = "The model wrote"
	}
	for _, step := range a.Working {
		warn := func(code, format string, args ...any) {
			warnings = append(warnings, domain.Warning{Code: code, Message: fmt.Sprintf(format, args...), StepID: step.ID})
		}
		for _, finding := range x.Review(ctx, step) {
			warn(finding.Code, "%s", finding.Message)
		}
		if executor.Truncated(step) {
			warn(warnTruncated, "The table of step %s was cut at the row limit, so it is not the whole result.", step.Name)
		}
		for _, p := range a.passages {
			figures := p.CellsOf(step)
			if len(figures) == 0 {
				continue
			}
			// The figures have just been read from the table, so it can be read.
			_ = WithCited(ctx, x, step, figure.LabelRows, figures, func(table *frame.Frame, figures []domain.Figure) {
				if f, typed, own, found := figure.Mislabelled(p.Prose, table, figures); found {
					warn(WarnMislabelled, "%s %.80q, but the figure %.80s is from the row of %.80q.", writer, typed, f.Text, own)
				}
			})
		}
	}
	return warnings
}

// checkWording judges a model's words. A caller's own are not judged.
func (a *Answer) checkWording(x *executor.Executor, draft Draft) (warnings []domain.Warning) {
	if typed := a.markUngrounded(x, draft); len(typed) > 0 {
		warnings = append(warnings, domain.Warning{Code: WarnUngrounded,
			Message: fmt.Sprintf("The model wrote %s, which is in no result and not in the question.", strings.Join(typed, " and "))})
	}
	if step := executor.Last(a.Working, infers); step != nil && !statesUncertainty(strings.Join(domain.Templates(a.Plan), "\n")) {
		warnings = append(warnings, domain.Warning{Code: warnNoUncertainty, StepID: step.ID,
			Message: "The answer rests on a statistical estimate, but does not give both its sample size and an interval."})
	}
	return warnings
}

// markUngrounded marks the numbers that the model made up, and lists each once. The list also has those in captions, and
// in branches that another day may take.
func (a *Answer) markUngrounded(x *executor.Executor, draft Draft) (typed []string) {
	if draft.Grounded {
		return nil
	}
	evidence := sync.OnceValue(func() figure.Evidence { return a.evidence(x, draft) })
	find := func(prose string) []domain.Span {
		spans := figure.Ungrounded(prose, a.Locale, evidence)
		for _, span := range spans {
			if len(typed) < maxListedNumbers && !slices.Contains(typed, span.Text) {
				typed = append(typed, span.Text)
			}
		}
		return spans
	}
	unmarked := captions(a.Plan)
	for _, p := range a.passages {
		p.Ungrounded, unmarked = find(p.Prose), append(unmarked, p.Untaken)
		if p.block >= 0 {
			a.Blocks[p.block].Ungrounded = p.Ungrounded
		}
	}
	find(strings.Join(unmarked, "; "))
	return typed
}

func (a *Answer) evidence(x *executor.Executor, draft Draft) figure.Evidence {
	now := time.Now().UTC()
	if zone := x.KnownZone(x.Home(a.Working)); zone != nil {
		now = now.In(zone)
	}
	evidence := figure.Evidence{Texts: append([]string{fmt.Sprint(x.Config().Params), now.Format("2006")}, draft.Shown...)}
	for _, p := range a.passages {
		evidence.Texts = append(evidence.Texts, p.template.Thresholds())
	}
	for _, step := range a.Working {
		evidence.Code = append(evidence.Code, step.Code, domain.Text(domain.Planned(*step)))
	}
	for _, step := range slices.Backward(x.Steps()) {
		evidence.Texts = append(evidence.Texts, step.Stdout)
		for _, file := range step.Files {
			evidence.Texts = append(evidence.Texts, file.Path)
		}
		if table := x.TableInMemory(step); table != nil {
			evidence.Frames = append(evidence.Frames, table)
		} else if step.Result != nil {
			evidence.Texts = append(evidence.Texts, pageText(step.Result))
		}
	}
	return evidence
}

func pageText(page *frame.Page) string {
	lines := []string{fmt.Sprint(page.RowCount, page.Columns)}
	return strings.Join(append(lines, executor.RowTexts(page, len(page.Rows), len(page.Columns))...), "\n")
}

var (
	inference  = regexp.MustCompile(`\b(ttest_\w+|linregress|pearsonr|spearmanr|proportions_ztest|ols|OLS|logit|Logit|glm|GLM)\(`)
	sampleSize = regexp.MustCompile(`(?i)\bn\b|\bn_|_n\b|nobs|sample|observations|size|count|\brows\b`)
	interval   = regexp.MustCompile(`(?i)interval|\bci\b|\bci_|_ci\b|±|\+/-|margin|[._](low|lo|lower)(\b|_)`)
)

func infers(step *domain.Step) bool {
	return step.Kind == domain.KindPython && inference.MatchString(step.Code)
}

func statesUncertainty(template string) bool {
	return sampleSize.MatchString(template) && interval.MatchString(template)
}
