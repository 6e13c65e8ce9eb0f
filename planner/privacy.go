package planner

import (
	"regexp"
	"slices"
	"strings"

	"quern/frame"
	"quern/planner/internal/figure"
	"quern/planner/internal/redact"
)

// private reports whether a private source's values may be in this conversation's sandbox, files or answers.
func (b *branch) private() bool {
	if source := b.source(b.defaultSource()); source != nil && source.Private {
		return true
	}
	// Branches share one sandbox, so what any of them has read counts.
	return slices.ContainsFunc(b.steps[:b.inherited], b.readsPrivate) || slices.ContainsFunc(b.trace, b.readsPrivate)
}

// readsPrivate takes a source that has since been removed for a private one.
func (r *run) readsPrivate(step *record) bool {
	if step.Kind != KindSQL {
		return false
	}
	source := r.source(r.sourceName(step.planStep()))
	return source == nil && step.Status == Succeeded || source != nil && source.Private
}

// hidden reports whether the model must not see what a step gave. Code can reach all that its sandbox has held.
func (b *branch) hidden(step *record) bool {
	if step.Kind == KindSQL {
		return b.readsPrivate(step)
	}
	return b.private()
}

var pivots = regexp.MustCompile(`(?i)pivot|unnest`)

// madeOfData reports whether a step could have named its columns after stored values.
func madeOfData(step *record) bool { return step.Kind != KindSQL || pivots.MatchString(step.Code) }

// vocabulary is what the model knows without having seen a row: the code, and the column names of plain queries.
func (b *branch) vocabulary() redact.Vocabulary {
	texts := []string{b.Question}
	for _, step := range b.steps {
		texts = append(texts, step.Name, step.Code)
		if step.Result != nil && !madeOfData(step) {
			for _, column := range step.Result.Columns {
				texts = append(texts, column.Name)
			}
		}
	}
	return redact.NewVocabulary(strings.Join(texts, "\n"))
}

func (b *branch) shownColumns(step *record, columns []frame.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	if b.hidden(step) && madeOfData(step) {
		known := b.vocabulary()
		for i, name := range names {
			if !known.HasColumn(name) {
				names[i] = figure.Alias(i)
			}
		}
	}
	return names
}

func (b *branch) shownError(step *record) string {
	switch {
	case !b.hidden(step):
		return step.Error.Message
	case step.privateError != "":
		return step.privateError
	}
	return b.vocabulary().Message(step.Error.Message)
}

// mayName reports whether the model may see a file's name, which code could have made from a stored value.
func (b *branch) mayName(path string) bool {
	return !b.private() || slices.Contains(b.Attachments, path) || strings.Contains(b.Question, path) ||
		slices.ContainsFunc(b.steps, func(step *record) bool { return strings.Contains(step.Code, path) })
}
