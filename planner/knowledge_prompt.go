package planner

import (
	"fmt"
	"strings"

	"quern/planner/internal/schema"
	"quern/planner/internal/words"
)

// annotations is a view with no tables yet, but with the notes and joins that belong beside them.
func annotations(k Knowledge) schema.View {
	view := schema.View{Notes: map[string]schema.Notes{}}
	for _, table := range k.Tables {
		notes := schema.Notes{Table: table.Description, Columns: map[string]string{}}
		for _, column := range table.Columns {
			notes.Columns[strings.ToLower(column.Name)] = column.Description
		}
		view.Notes[strings.ToLower(table.Name)] = notes
	}
	for _, join := range k.Joins {
		view.Joins = append(view.Joins, [2]string{join.Left, join.Right})
	}
	return view
}

// facts lists the definitions, a line each. code is the text of those that the question names, as it leads to their tables.
func factsOf(k Knowledge, question words.Terms) (facts []schema.Fact, code string) {
	if k.Description != "" {
		facts = append(facts, schema.Fact{Text: k.Description, Relevant: true})
	}
	add := func(name, text string) {
		relevant := question.In(name) != 0
		facts = append(facts, schema.Fact{Text: text, Relevant: relevant})
		if relevant {
			code += "\n" + text
		}
	}
	for _, term := range k.Glossary {
		add(term.Term, fmt.Sprintf("%q means: %s", term.Term, term.Meaning))
	}
	for _, metric := range k.Metrics {
		text := fmt.Sprintf("Metric %q: %s", metric.Name, metric.Description)
		if metric.SQL != "" {
			text += " SQL: " + metric.SQL
		}
		add(metric.Name, text)
	}
	for _, join := range k.Joins {
		add(join.Left+" "+join.Right, fmt.Sprintf("Join %s and %s on %s", join.Left, join.Right, join.On))
	}
	return facts, code
}
