package briefing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/schema"
	"quern/planner/internal/words"
)

// annotations is a view with no tables yet, but with the notes and joins that belong beside them.
func annotations(k domain.Knowledge) schema.View {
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

// definitions lists what the admins defined, a line each. code is the text of those that the question names, as it leads to their tables.
func definitions(k domain.Knowledge, question words.Terms) (facts []schema.Fact, code string) {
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
		if domain.IsCompiled(metric) {
			continue
		}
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

// DefinesFigures reports whether a query on the source could go wrong for want of its knowledge.
func DefinesFigures(k domain.Knowledge) bool {
	return len(k.Metrics) > 0 || len(k.Glossary) > 0 || k.FiscalYearStart > 1
}

// calendar says in which zone a source's queries run, when its fiscal year starts, and how its readers write numbers.
func calendar(ctx context.Context, x *executor.Executor, source *executor.Source) string {
	var text string
	if zone := x.Zone(ctx, source); zone != nil {
		text += fmt.Sprintf("Queries run in the time zone %s, where today is %s. ", zone, time.Now().In(zone).Format(time.DateOnly))
	}
	return text + fiscalYear(source.Knowledge) + fmt.Sprintf("Its locale is %s.", cmp.Or(source.Knowledge.Locale, "en-US"))
}

func fiscalYear(k domain.Knowledge) string {
	if k.FiscalYearStart <= 1 {
		return ""
	}
	return fmt.Sprintf("The fiscal year starts on 1 %s; name a fiscal period by its first day. ", time.Month(k.FiscalYearStart))
}
