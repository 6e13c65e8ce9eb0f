package briefing

import (
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/prompt"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
)

func (b *Briefing) offersMetrics() bool {
	return slices.ContainsFunc(b.Prompt.Sources, func(source prompt.Source) bool { return len(source.Metrics.Definitions) > 0 })
}

// offeredMetrics lists the compiled metrics and the dimensions. code is the text of those that the question names.
func offeredMetrics(k domain.Knowledge, question words.Terms) (offer prompt.Metrics, code string) {
	names := map[string][]string{}
	add := func(what, name, description string, synonyms domain.Words, definition string) {
		names[what] = append(names[what], name)
		text := what + " " + name
		if synonyms != "" {
			text += " (" + strings.Join(synonyms.List(), ", ") + ")"
		}
		text = strings.TrimSpace(text + " = " + definition + ". " + description)
		relevant := question.In(name+" "+string(synonyms)) != 0
		offer.Definitions = append(offer.Definitions, schema.Fact{Text: text, Relevant: relevant})
		if relevant {
			code += "\n" + text
		}
	}
	var example domain.Query
	for _, metric := range k.Metrics {
		if !domain.IsCompiled(metric) || metric.Hidden {
			continue
		}
		add("Metric", metric.Name, metric.Description, metric.Synonyms, definitionOf(metric))
		if example.Metrics == nil {
			example.Metrics = []string{metric.Name}
		}
	}
	if example.Metrics == nil {
		return prompt.Metrics{}, ""
	}
	for _, dimension := range k.Dimensions {
		add("Dimension", dimension.Name, dimension.Description, dimension.Synonyms, dimension.SQL+" in "+dimension.Table)
	}
	offer.Names = "Metrics: " + strings.Join(names["Metric"], ", ") + "."
	if len(k.Dimensions) > 0 {
		offer.Names += " Dimensions: " + strings.Join(names["Dimension"], ", ") + "."
	}
	offer.Example = fmt.Sprintf(`{"name":"m","kind":"metrics","purpose":"The total","query":%s}`, prompt.JSON(example))
	return offer, code
}

func definitionOf(m domain.Metric) string {
	text := m.Formula + m.SQL
	for _, clause := range [][2]string{
		{" over ", m.Table}, {" where ", m.Filter}, {", dated by ", m.Time}, {", window ", m.Window}, {", earlier by ", m.Offset}, {", balance ", m.Balance},
	} {
		if clause[1] != "" {
			text += clause[0] + clause[1]
		}
	}
	return strings.Join(strings.Fields(text), " ")
}
