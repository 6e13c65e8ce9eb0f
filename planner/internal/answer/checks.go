package answer

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/figure"
)

const (
	warnUngrounded    = "UNGROUNDED_FIGURE"
	warnMislabelled   = "MISLABELLED_FIGURE"
	warnTruncated     = "TRUNCATED_RESULT"
	warnNoUncertainty = "UNCERTAINTY_NOT_STATED"

	maxListedNumbers = 20
)

// IsUngrounded reports whether a warning is of a number that the model made up.
func IsUngrounded(w domain.Warning) bool { return w.Code == warnUngrounded }

// HasGuess reports whether the words hold a number or a name that the results do not bear out.
func (a *Answer) HasGuess() bool {
	return slices.ContainsFunc(a.Warnings, func(w domain.Warning) bool { return IsUngrounded(w) || w.Code == warnMislabelled })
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
		figures := a.FiguresOf(step)
		if len(figures) == 0 {
			continue
		}
		// The figures have just been read from the table, so it can be read.
		_ = WithCited(ctx, x, step, figure.LabelRows, figures, func(table *frame.Frame, figures []domain.Figure) {
			if f, typed, own, found := figure.Mislabelled(draft.Template, table, figures); found {
				warn(warnMislabelled, "%s %.80q, but the figure %.80s is from the row of %.80q.", writer, typed, f.Text, own)
			}
		})
	}
	return warnings
}

// checkWording judges a model's words. A caller's own are not judged.
func (a *Answer) checkWording(x *executor.Executor, draft Draft) (warnings []domain.Warning) {
	typed := figure.Ungrounded(draft.Template, a.Locale, func() figure.Evidence { return a.evidence(x, draft) })
	if len(typed) > 0 {
		listed := strings.Join(typed[:min(len(typed), maxListedNumbers)], " and ")
		warnings = append(warnings, domain.Warning{Code: warnUngrounded,
			Message: fmt.Sprintf("The model wrote %s, which is in no result and not in the question.", listed)})
	}
	if step := executor.Last(a.Working, infers); step != nil && !statesUncertainty(draft.Template) {
		warnings = append(warnings, domain.Warning{Code: warnNoUncertainty, StepID: step.ID,
			Message: "The answer rests on a statistical estimate, but does not give both its sample size and an interval."})
	}
	return warnings
}

func (a *Answer) evidence(x *executor.Executor, draft Draft) figure.Evidence {
	now := time.Now().UTC()
	if zone := x.KnownZone(x.Home(a.Working)); zone != nil {
		now = now.In(zone)
	}
	evidence := figure.Evidence{Texts: append([]string{fmt.Sprint(x.Config().Params), now.Format("2006")}, draft.Shown...)}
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
