package eval

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/planner"
	"quern/sqlstep"
)

const cannotAnswer = "CANNOT ANSWER"

var (
	fencedCode = regexp.MustCompile("(?s)```(?:[a-zA-Z]*\n)?(.*?)(?:```|$)")
	// firstQuery runs to the end of the statement, or to a paragraph of prose.
	firstQuery = regexp.MustCompile(`(?s)(?:(?im:^\s*(?:select|with))|\b(?:SELECT|WITH))\b(?:'[^']*'|.)*?(;\s|\n\s*\n[A-Z][a-z]+ [a-z]|$)`)
)

// askBaseline is what one would try without Quern: the DDL, the question, and one query.
func (o Options) askBaseline(ctx context.Context, source planner.Source, question Question) attempt {
	catalog, err := source.DB.Catalog(ctx, source.Role)
	if err != nil {
		return attempt{failure: fault.From(err, fault.SourceUnavailable)}
	}
	zone, err := zoneOf(ctx, source)
	if err != nil {
		return attempt{failure: fault.From(err, fault.SourceUnavailable)}
	}
	system := fmt.Sprintf("You write SQL for %s. Today is %s. Reply with one SELECT query that answers the question, "+
		"in a ```sql block. If the database cannot answer it, reply %s.", source.DB.Engine(), time.Now().In(zone).Format(time.DateOnly), cannotAnswer)
	user := ddl(catalog) + notes(source.Knowledge) + "\nQuestion: " + question.text()
	reply, turn, err := o.Model.Complete(ctx, system, user)
	tried := attempt{code: extractSQL(reply), turns: []planner.Turn{turn}}
	if err != nil {
		tried.failure = fault.From(err, fault.ModelError)
		return tried
	}
	if tried.declined = strings.Contains(reply, cannotAnswer); tried.declined {
		return tried
	}
	table, err := query(ctx, source, tried.code)
	if err != nil {
		tried.failure = fault.From(err, fault.SQLError)
		return tried
	}
	tried.tables = []*frame.Frame{table}
	return tried
}

func zoneOf(ctx context.Context, source planner.Source) (*time.Location, error) {
	if name := source.Knowledge.TimeZone; name != "" {
		return time.LoadLocation(name)
	}
	return source.DB.TimeZone(ctx, source.Role)
}

func query(ctx context.Context, source planner.Source, sql string) (*frame.Frame, error) {
	return source.DB.Query(ctx, sqlstep.Query{SQL: sql, Role: source.Role, TimeZone: source.Knowledge.TimeZone})
}

// extractSQL is lenient, so that the baseline loses no points for how it wraps its query.
func extractSQL(reply string) string {
	if _, after, thought := strings.Cut(reply, "</think>"); thought {
		reply = after
	}
	if match := fencedCode.FindStringSubmatch(reply); match != nil {
		reply = match[1]
	}
	if at := firstQuery.FindStringSubmatchIndex(reply); at != nil {
		reply = reply[at[0]:at[2]]
	}
	return strings.TrimSpace(reply)
}

func ddl(catalog *sqlstep.Catalog) string {
	var text strings.Builder
	for _, table := range catalog.Tables {
		var parts []string
		for _, column := range table.Columns {
			parts = append(parts, column.SQLName+" "+column.Type+comment(column.Comment))
		}
		if len(table.PrimaryKey) > 0 {
			parts = append(parts, "PRIMARY KEY ("+strings.Join(table.PrimaryKey, ", ")+")")
		}
		for _, key := range table.ForeignKeys {
			parts = append(parts, fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s)",
				strings.Join(key.Columns, ", "), key.Table, strings.Join(key.References, ", ")))
		}
		fmt.Fprintf(&text, "CREATE TABLE %s%s (\n  %s\n);\n", table.SQLName, comment(table.Comment), strings.Join(parts, ",\n  "))
	}
	return text.String()
}

func comment(text string) string {
	if text == "" {
		return ""
	}
	return " /* " + text + " */"
}

// notes gives the baseline the definitions that Quern has, without which some questions have no one answer.
func notes(knowledge planner.Knowledge) string {
	lines := []string{"", knowledge.Description}
	if month := knowledge.FiscalYearStart; month > 1 {
		lines = append(lines, fmt.Sprintf("The fiscal year starts on 1 %s.", time.Month(month)))
	}
	for _, table := range knowledge.Tables {
		if table.Description != "" {
			lines = append(lines, table.Name+": "+table.Description)
		}
		for _, column := range table.Columns {
			lines = append(lines, table.Name+"."+column.Name+": "+column.Description)
		}
	}
	for _, term := range knowledge.Glossary {
		lines = append(lines, term.Term+": "+term.Meaning)
	}
	for _, metric := range knowledge.Metrics {
		definition := metric.Name + ": " + metric.Description + " " + metric.SQL + metric.Formula
		if metric.Filter != "" {
			definition += " WHERE " + metric.Filter
		}
		lines = append(lines, definition)
	}
	for _, join := range knowledge.Joins {
		lines = append(lines, join.Left+" joins "+join.Right+" on "+join.On)
	}
	return strings.Join(lines, "\n") + "\n"
}
