package answer

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"quern/internal/domain"
	"quern/internal/locale"
	"quern/planner/internal/executor"
)

// onlyHeadings matches a text that says nothing of results.
var onlyHeadings = regexp.MustCompile(`^(?:\s*#{1,6} [^\n{]*)*\s*$`)

// checkFreshness notes which results a model's unconditional words were written for, and warns if they are others now.
func (a *Answer) checkFreshness(ctx context.Context, x *executor.Executor, draft Draft) error {
	stale := false
	a.WrittenFor = domain.StillWrittenFor(a.Plan, draft.WrittenFor)
	for _, p := range a.passages {
		key := domain.Digest(p.template.Source)
		then, tracked := a.WrittenFor[key]
		isNew := draft.Informed[key] && !p.template.HasCondition() && !onlyHeadings.MatchString(p.template.Source)
		if !tracked && !isNew {
			continue
		}
		now, err := a.resultsOf(ctx, x, p)
		if err != nil {
			return err
		}
		if tracked {
			stale = stale || now != then
		} else {
			a.WrittenFor[key] = now
		}
	}
	if stale {
		a.Warnings = append(a.Warnings, domain.Warning{Code: warnStale,
			Message: "The figures are current, but the words around them were written for other results and may no longer be true."})
	}
	return nil
}

// resultsOf is a digest of a passage's figures as they read, whatever the locale. Words with no figure speak of the tables.
func (a *Answer) resultsOf(ctx context.Context, x *executor.Executor, p *Passage) (string, error) {
	if len(p.Figures) > 0 {
		plain, err := p.template.Fill(locale.Locale{}, Lookup(ctx, x))
		return domain.Digest(plain.Text), err
	}
	var tables strings.Builder
	for _, step := range a.Working {
		if !executor.HasTable(step) {
			continue
		}
		hash, err := TableHash(ctx, x, step)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&tables, hash)
	}
	return domain.Digest(tables.String()), nil
}
