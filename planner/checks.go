package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/figure"
)

const (
	warnUngrounded    = "UNGROUNDED_FIGURE"
	warnMislabelled   = "MISLABELLED_FIGURE"
	warnTruncated     = "TRUNCATED_RESULT"
	warnNoUncertainty = "UNCERTAINTY_NOT_STATED"
	warnDisagreement  = "PLANS_DISAGREE"
	warnMacros        = "FILE_HAS_MACROS"
)

func isUngrounded(w Warning) bool { return w.Code == warnUngrounded }

func isGuess(w Warning) bool { return isUngrounded(w) || w.Code == warnMislabelled }

// check lists the reasons to doubt a conclusion. A caller's own wording is not judged.
func (b *branch) check(c *conclusion) []Warning {
	var warnings []Warning
	for _, step := range c.working {
		for _, finding := range step.findings {
			warnings = append(warnings, Warning{Code: finding.Code, Message: finding.Message, StepID: step.ID})
		}
		if step.truncated() {
			warnings = append(warnings, Warning{Code: warnTruncated, StepID: step.ID,
				Message: fmt.Sprintf("The table of step %s was cut at the max_rows limit, so it is not the whole result.", step.Name)})
		}
	}
	if b.Plan != nil {
		return warnings
	}
	if typed := figure.Ungrounded(c.template, func() figure.Evidence { return b.evidence(c.working) }); len(typed) > 0 {
		warnings = append(warnings, Warning{Code: warnUngrounded,
			Message: fmt.Sprintf("The model wrote %s, which is in no result and not in the question.", strings.Join(typed[:min(len(typed), 20)], " and "))})
	}
	warnings = append(warnings, mislabelled(c)...)
	if step := last(c.working, infers); step != nil && !statesUncertainty(c.template) {
		warnings = append(warnings, Warning{Code: warnNoUncertainty, StepID: step.ID,
			Message: "The answer rests on a statistical estimate, but does not give both its sample size and an interval."})
	}
	return warnings
}

func mislabelled(c *conclusion) (warnings []Warning) {
	for _, step := range c.working {
		var cited []figure.Figure
		for _, f := range c.figures {
			if f.StepID == step.ID {
				cited = append(cited, figure.Figure(f))
			}
		}
		if len(cited) == 0 {
			continue
		}
		if f, typed, own, found := figure.Mislabelled(c.template, step.Table, cited); found {
			warnings = append(warnings, Warning{Code: warnMislabelled, StepID: step.ID,
				Message: fmt.Sprintf("The model wrote %.80q, but the figure %.80s is from the row of %.80q.", typed, f.Text, own)})
		}
	}
	return warnings
}

func (b *branch) evidence(working []*record) figure.Evidence {
	evidence := figure.Evidence{Texts: append([]string{b.Question, fmt.Sprint(b.Params), time.Now().UTC().Format("2006")}, b.filesRead...)}
	for _, exchange := range b.History {
		evidence.Texts = append(evidence.Texts, exchange.Question)
	}
	for _, step := range working {
		evidence.Code = append(evidence.Code, step.Code)
	}
	for _, step := range slices.Backward(b.steps) {
		evidence.Texts = append(evidence.Texts, step.Stdout)
		for _, file := range step.Files {
			evidence.Texts = append(evidence.Texts, file.Path)
		}
		if step.Table != nil {
			evidence.Frames = append(evidence.Frames, step.Table)
		} else if step.Result != nil {
			evidence.Texts = append(evidence.Texts, pageText(step.Result))
		}
	}
	return evidence
}

func pageText(page *frame.Page) string {
	lines := []string{fmt.Sprint(page.RowCount, page.Columns)}
	for _, row := range page.Rows {
		lines = append(lines, rowText(row))
	}
	return strings.Join(lines, "\n")
}

var (
	inference  = regexp.MustCompile(`\b(ttest_\w+|linregress|pearsonr|spearmanr|proportions_ztest|ols|OLS|logit|Logit|glm|GLM)\(`)
	sampleSize = regexp.MustCompile(`(?i)\bn\b|\bn_|_n\b|nobs|sample|observations|size|count|\brows\b`)
	interval   = regexp.MustCompile(`(?i)interval|\bci\b|\bci_|_ci\b|±|\+/-|margin|[._](low|lo|lower)(\b|_)`)
)

func infers(step *record) bool { return step.Kind == KindPython && inference.MatchString(step.Code) }

func statesUncertainty(template string) bool {
	return sampleSize.MatchString(template) && interval.MatchString(template)
}

// approved reports whether the steps are exactly those of a verified pair.
func (r *run) approved(steps []*record) bool {
	for _, source := range r.Sources {
		for _, pair := range source.Knowledge.Verified {
			plan, err := domain.VerifiedPlan(pair, source.Name)
			if err == nil && slices.EqualFunc(plan.Steps, steps, func(want PlanStep, got *record) bool {
				if want.Kind == KindSQL && want.Source == "" {
					want.Source = source.Name
				}
				// A name matters only where code can read the table by it.
				return (len(steps) == 1 || want.Name == got.Name) && sameCode(want, got.planStep())
			}) {
				return true
			}
		}
	}
	return false
}

func sameCode(a, b PlanStep) bool {
	trim := func(code string) string { return strings.TrimRight(strings.TrimSpace(code), "; \t\r\n") }
	return a.Kind == b.Kind && a.Source == b.Source && trim(a.Code) == trim(b.Code) &&
		slices.Equal(slices.Sorted(slices.Values(a.Inputs)), slices.Sorted(slices.Values(b.Inputs)))
}
