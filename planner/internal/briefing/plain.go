package briefing

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
	"quern/sqlstep"
)

// closeExample is the similarity from which a model that writes code alone sees a verified query.
const closeExample = 0.5

var aboutFiles = regexp.MustCompile(`(?i)\b(files?|xlsx|excel|workbook|spreadsheet|docx|word document|pptx|powerpoint|slides?|deck|pdf|csv)\b`)

// CodeAlone reports whether the model is to write code alone. Work on files or on several sources needs a plan.
func (b *Briefing) CodeAlone() bool { return b.Prompt.Plain != nil }

func (b *Briefing) suitsCodeAlone(x *executor.Executor) bool {
	config := x.Config()
	namesSkill := func(skill domain.Skill) bool { return words.Mentions(strings.ToLower(config.Question), skill.Name) }
	wantsFile := b.Options(x).Workspace && aboutFiles.MatchString(config.Question)
	return len(b.Prompt.Sources) == 1 && len(config.Attachments) == 0 && !b.hasFiles && !wantsFile && !slices.ContainsFunc(config.Skills, namesSkill)
}

// addPlain retells the examples and the conversation as fenced code.
func (b *Briefing) addPlain(ctx context.Context, x *executor.Executor) {
	source := x.Source(b.Prompt.Sources[0].Name)
	k, asked := source.Knowledge, b.Prompt.Focus.Question
	plain := &prompt.Plain{Notes: b.forQueries, Description: k.Description}
	k.Description = ""
	k.Glossary = slices.DeleteFunc(slices.Clone(k.Glossary), func(term domain.Term) bool { return !words.Of(term.Term).AllIn(asked) })
	facts, _ := definitions(k, words.Of(asked))
	plain.Definitions = slices.DeleteFunc(facts, func(fact schema.Fact) bool { return !fact.Relevant })
	plain.Examples = b.metricExamples(ctx, x, source)
	for _, e := range similarPairs(source, b.Prompt.Question, closeExample) {
		if steps := e.plan.Steps; len(steps) == 1 && steps[0].Kind == domain.KindSQL {
			plain.Examples = append(plain.Examples, prompt.Round{Question: e.question, Reply: prompt.Fenced("sql", steps[0].Code)})
		}
	}
	for i, exchange := range x.Config().History {
		ranHere := func(step *domain.Step) bool { return executor.Succeeded(step) && step.Source == source.Name }
		round := prompt.Round{Question: cmp.Or(exchange.Question, "Run this query.")}
		if query := executor.Last(x.Past(i), ranHere); query != nil && standsAlone(x, query) {
			round.Reply = prompt.Fenced("sql", query.Code)
		}
		plain.History = append(plain.History, round)
	}
	b.Prompt.Plain = plain
}

// standsAlone reports whether a step's SQL would run if it were copied, and may be shown.
func standsAlone(x *executor.Executor, step *domain.Step) bool {
	return len(step.Values) == 0 && (step.Kind == domain.KindSQL || step.Kind == domain.KindMetrics && !x.Private())
}

// Rehearse gives a model that writes code alone a made-up table and a question on it, where there is no source.
func (b *Briefing) Rehearse() {
	if b.policy.CodeAlone {
		rides := sqlstep.Table{Name: "rides", SQLName: "rides", Columns: []sqlstep.Column{{Name: "km", Type: "numeric"}}}
		b.Prompt.Sources = []prompt.Source{{Dialect: "PostgreSQL.", View: schema.View{Tables: []sqlstep.Table{rides}}}}
		b.Prompt.Question, b.Prompt.Plain = "How long is the longest ride?", &prompt.Plain{}
	}
}

// withoutNearMisses drops the values that only share a word with one that the question has whole. A small model filters by
// every value that it is shown.
func withoutNearMisses(matches []sqlstep.ValueMatch, question string) []sqlstep.ValueMatch {
	var whole string
	for _, match := range matches {
		if words.HasPhrase(question, match.Value) {
			whole += " " + match.Value
		}
	}
	return slices.DeleteFunc(matches, func(match sqlstep.ValueMatch) bool {
		return !words.HasPhrase(question, match.Value) && words.Of(whole).In(match.Value) != 0
	})
}

// ColumnsNamed lists the columns of the one source that the question names, if these are two different words at least.
func (b *Briefing) ColumnsNamed() (columns []string) {
	terms, found := words.Of(b.Prompt.Question), words.Set(0)
	for _, table := range b.Prompt.Sources[0].View.Tables {
		for _, column := range table.Columns {
			if own := terms.In(column.Name); own != 0 && (terms.In(table.Name) != 0 || len(b.Prompt.Sources[0].View.Tables) == 1) {
				columns, found = append(columns, table.SQLName+"."+column.SQLName), found|own
			}
		}
	}
	if found.Len() < 2 {
		return nil
	}
	return columns
}

// metricExamples teach the metrics that the question names by their compiled SQL, which also shows their joins. One whose
// filter the question contradicts is left out: "cancelled orders" are not among the completed ones.
func (b *Briefing) metricExamples(ctx context.Context, x *executor.Executor, source *executor.Source) (examples []prompt.Round) {
	for _, m := range namedMetrics(source.Knowledge, b.Prompt.Focus.Question) {
		contradicts := func(match sqlstep.ValueMatch) bool {
			return words.Mentions(m.Filter, match.Column) && !strings.Contains(m.Filter, schema.Literal(match.Value))
		}
		if slices.ContainsFunc(b.matches, contradicts) {
			continue
		}
		if sql := x.MetricSQL(ctx, source, m.Name); sql != "" {
			question := "What is the metric " + strings.ReplaceAll(m.Name, "_", " ") + "?"
			examples = append(examples, prompt.Round{Question: question, Reply: prompt.Fenced("sql", sql)})
		}
	}
	return examples
}

// namedMetrics are the compiled metrics that a text names. One whose name is only a part of another's is left out, as
// "orders" is in "average order value".
func namedMetrics(k domain.Knowledge, text string) (named []domain.Metric) {
	all := slices.DeleteFunc(slices.Clone(k.Metrics), func(m domain.Metric) bool {
		return !domain.IsCompiled(m) || m.Hidden || !isNamed(m.Name, m.Synonyms, text) || meansTable(m, text)
	})
	for _, m := range all {
		holdsIt := func(other domain.Metric) bool {
			return words.Of(m.Name).AllIn(other.Name) && !words.Of(other.Name).AllIn(m.Name)
		}
		if !slices.ContainsFunc(all, holdsIt) {
			named = append(named, m)
		}
	}
	return named
}

// meansTable reports whether a metric has its table's name, and the text does not count it: "an order's rating" is not
// about the metric orders.
func meansTable(m domain.Metric, text string) bool {
	counted := regexp.MustCompile(`(?i)\b(many|number of|count of|most|fewest|by|and)( \w+){0,2} ` + regexp.QuoteMeta(m.Name) + `\b`)
	return strings.EqualFold(m.Name, m.Table) && !counted.MatchString(text)
}

func isNamed(name string, synonyms domain.Words, text string) bool {
	return slices.ContainsFunc(append(synonyms.List(), name), func(name string) bool { return words.HasPhrase(text, name) })
}
