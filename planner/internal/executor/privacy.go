package executor

import (
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/figure"
	"quern/planner/internal/redact"
)

// Private reports whether a private source's values may be in this conversation's sandbox, files or answers.
func (x *Executor) Private() bool {
	if source := x.Source(x.DefaultSource()); source != nil && source.Private {
		return true
	}
	// Branches share one sandbox, so what any of them has read counts.
	return slices.ContainsFunc(x.steps[:x.inherited], x.readPrivate) || slices.ContainsFunc(x.ledger.trace, x.readPrivate)
}

// Attempts are the steps that this run has tried, on every branch and in order.
func (x *Executor) Attempts() []*domain.Step { return x.ledger.trace }

// readPrivate takes a source that has since been removed for a private one.
func (x *Executor) readPrivate(step *domain.Step) bool {
	if source := x.SourceOf(step); source != nil {
		return source.Private
	}
	return reachedSource(step)
}

// Hidden reports whether a model must not see what a step gave. Code can reach all that its sandbox has held.
func (x *Executor) Hidden(step *domain.Step) bool {
	if ReadsSource(step) {
		return x.readPrivate(step)
	}
	return x.Private()
}

func hasFixedColumns(step *domain.Step) bool {
	fixed := handlers[step.Kind].fixedColumns
	return fixed != nil && fixed(step)
}

// vocabulary is what a model knows without having seen a row: the code, and the column names of plain queries.
func (x *Executor) vocabulary() redact.Vocabulary {
	texts := []string{x.config.Question}
	for _, step := range x.steps {
		texts = append(texts, step.Name, step.Code)
		if step.Result != nil && hasFixedColumns(step) {
			for _, column := range step.Result.Columns {
				texts = append(texts, column.Name)
			}
		}
	}
	return redact.NewVocabulary(strings.Join(texts, "\n"))
}

// ShownColumns are a table's column names as a model may see them: one that may be a private value gets an alias.
func (x *Executor) ShownColumns(step *domain.Step, columns []frame.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	if x.Hidden(step) && !hasFixedColumns(step) {
		known := x.vocabulary()
		for i, name := range names {
			if !known.HasColumn(name) {
				names[i] = figure.Alias(i)
			}
		}
	}
	return names
}

// ShownError is a failed step's message as a model may see it.
func (x *Executor) ShownError(step *domain.Step) string {
	if !x.Hidden(step) {
		return step.Error.Message
	}
	if message := x.ledger.privateErrors[step]; message != "" {
		return message
	}
	return x.vocabulary().Message(step.Error.Message)
}

// MayName reports whether a model may see a file's name, which code could have made from a stored value.
func (x *Executor) MayName(path string) bool {
	return !x.Private() || slices.Contains(x.config.Attachments, path) || strings.Contains(x.config.Question, path) ||
		slices.ContainsFunc(x.steps, func(step *domain.Step) bool { return strings.Contains(step.Code, path) })
}
